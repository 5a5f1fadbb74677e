//! Reading an operation's parameters and response from the types in its handler's signature.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde_json::{Value, json};

use super::schemas::Schemas;
use crate::error::Result;
use crate::fields::Posted;
use crate::query::Query;
use crate::server_url::ServerUrl;

/// An OpenAPI operation that is being described.
pub struct Operation<'a> {
    pub path: &'a str,
    pub schemas: &'a mut Schemas,
    pub parameters: Vec<Value>,
    pub json: Value,
}

/// An argument or the result of a handler. By default it adds nothing to the description.
trait Describe {
    fn describe(_: &mut Operation) {}
}

/// A handler that takes the arguments `A`.
pub trait Signature<A> {
    fn describe(operation: &mut Operation);
}

macro_rules! signatures {
    ($(($($argument:ident),*)),+) => {$(
        impl<H, F, $($argument: Describe),*> Signature<($($argument,)*)> for H
        where
            H: FnOnce($($argument),*) -> F,
            F: Future<Output: Describe>,
        {
            fn describe(operation: &mut Operation) {
                $($argument::describe(operation);)*
                F::Output::describe(operation);
            }
        }
    )+};
}

signatures! { (), (A), (A, B), (A, B, C), (A, B, C, D), (A, B, C, D, E) }

impl<T> Describe for State<T> {}
impl<T> Describe for Extension<T> {}
impl Describe for ServerUrl {}
impl Describe for Posted {}
impl Describe for Response {}

impl<T: Describe> Describe for Option<T> {
    fn describe(operation: &mut Operation) {
        T::describe(operation);
    }
}

impl<T: Describe> Describe for Result<T> {
    fn describe(operation: &mut Operation) {
        T::describe(operation);
    }
}

impl<T: JsonSchema> Describe for Path<T> {
    fn describe(operation: &mut Operation) {
        let whole = operation.schemas.of::<T>();
        let names = operation.path.split(['{', '}']).skip(1).step_by(2);
        for (place, name) in names.enumerate() {
            // A path with several parameters is extracted as a tuple.
            let schema = whole["prefixItems"].get(place).unwrap_or(&whole);
            let parameter = json!({"name": name, "in": "path", "required": true, "schema": schema});
            operation.parameters.push(parameter);
        }
    }
}

impl<T: JsonSchema> Describe for Query<T> {
    fn describe(operation: &mut Operation) {
        let whole = operation.schemas.of::<T>();
        for (name, schema) in whole["properties"].as_object().into_iter().flatten() {
            let help = schema["description"].as_str().unwrap_or_default();
            // A query has no null; an optional parameter is left out instead.
            let mut schema = schema["anyOf"].get(0).unwrap_or(schema).clone();
            if let Some(plain) = schema["type"].get(0).cloned() {
                schema["type"] = plain;
            }
            let parameter =
                json!({"name": name, "in": "query", "description": help, "schema": schema});
            operation.parameters.push(parameter);
        }
    }
}

impl Describe for Body {
    fn describe(operation: &mut Operation) {
        let content = json!({"application/octet-stream": {}});
        operation.json["requestBody"] = json!({"required": true, "content": content});
    }
}

impl<T: JsonSchema> Describe for Json<T> {
    fn describe(operation: &mut Operation) {
        let content = json_content(&operation.schemas.of::<T>());
        operation.json["responses"]["200"] = json!({"description": "OK", "content": content});
    }
}

/// The handlers that return only a status all return 204.
impl Describe for StatusCode {
    fn describe(operation: &mut Operation) {
        operation.json["responses"]["204"] = json!({"description": "Done"});
    }
}

pub fn json_content(schema: &Value) -> Value {
    json!({"application/json": {"schema": schema}})
}
