//! The middleware that gives every failure its final form.

use askama::Template;
use axum::Json;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::address::is_api;
use crate::error::FieldAtFault;
use crate::layout::{Layout, Section, render};
use crate::text::FormatText;

const MAX_MESSAGE_BYTES: usize = 16 * 1024;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Error")]
pub struct ErrorJson {
    error: String,
    /// The key that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    field: Option<String>,
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage {
    layout: Layout,
    message: String,
    needs_login: bool,
}

/// Turns a failure in plain text into JSON under the API, and into a page elsewhere.
pub async fn format_errors(request: Request, next: Next) -> Response {
    let wants_json = is_api(request.uri());
    let response = next.run(request).await;
    let kind = response.headers().get(CONTENT_TYPE);
    let is_plain = kind.is_none_or(|kind| kind.as_bytes().starts_with(b"text/plain"));
    if response.status() < StatusCode::BAD_REQUEST || !is_plain {
        return response;
    }
    let (mut head, body) = response.into_parts();
    head.headers.remove(CONTENT_TYPE);
    head.headers.remove(CONTENT_LENGTH);
    let reason = head.status.canonical_reason().unwrap_or("Error");
    let message = match to_bytes(body, MAX_MESSAGE_BYTES).await {
        Ok(text) if !text.is_empty() => String::from_utf8_lossy(&text).into_owned(),
        _ => reason.to_lowercase(),
    };
    if wants_json {
        let field = head.extensions.remove().and_then(|FieldAtFault(it)| it);
        let error = message;
        (head, Json(ErrorJson { error, field })).into_response()
    } else {
        let needs_login = head.status == StatusCode::UNAUTHORIZED;
        let layout = Layout::new(Section::Other, reason);
        let page = ErrorPage {
            layout,
            message,
            needs_login,
        };
        (head, render(&page)).into_response()
    }
}
