//! The OpenAPI document.

use elomill_server::Role;
use serde_json::{Value, json};

use super::endpoint::{Endpoint, RequestBody};
use super::operation::{Operation, json_content};
use super::schemas::{Schemas, reference};
use super::settings;
use crate::access::Audience;
use crate::address::API_ROOT;
use crate::error_response::ErrorJson;

pub fn document(endpoints: &[Endpoint]) -> Value {
    let (mut schemas, mut paths) = (Schemas::new(), json!({}));
    for endpoint in endpoints {
        paths[&endpoint.path][endpoint.method] = operation(endpoint, &mut schemas);
    }
    let error = json_content(&schemas.of::<ErrorJson>());
    let mut named = schemas.named();
    named.extend(settings::schemas());
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Elomill",
            "version": "1",
            "description": "Results are from dev's side. A figure that does not exist yet is null.",
        },
        "servers": [{"url": API_ROOT}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {"Error": {"description": "Why the request failed", "content": error}},
            "schemas": named,
        },
    })
}

fn operation(endpoint: &Endpoint, schemas: &mut Schemas) -> Value {
    let mut json = json!({
        "summary": endpoint.summary,
        "responses": {"default": {"$ref": "#/components/responses/Error"}},
    });
    let audience = match endpoint.audience {
        Audience::Anyone | Audience::Readers => None,
        Audience::AtLeast(Role::Worker) => Some("any token"),
        Audience::AtLeast(Role::Developer) => Some("developers"),
        Audience::Approvers => Some("approvers and admins"),
        Audience::AtLeast(Role::Admin) => Some("admins"),
    };
    if let Some(callers) = endpoint.allowed.or(audience) {
        json["description"] = format!("For {callers}.").into();
        json["security"] = json!([{"token": []}]);
    }
    if let Some(body) = &endpoint.body {
        json["requestBody"]["content"] = json_content(&match body {
            RequestBody::Fields(fields) => schemas.of_fields(fields),
            RequestBody::Named(name) => reference(name),
        });
    }
    for media_type in endpoint.media_types {
        let response = &mut json["responses"]["200"];
        response["description"] = "OK".into();
        response["content"][media_type] = json!({"schema": {"type": "string"}});
    }
    let mut operation = Operation {
        path: &endpoint.path,
        schemas,
        parameters: Vec::new(),
        json,
    };
    (endpoint.signature)(&mut operation);
    operation.json["parameters"] = operation.parameters.into();
    operation.json
}
