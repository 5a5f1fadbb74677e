//! Why a request failed, told as a page or as JSON.

use askama::Template;
use axum::Json;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use crate::api;
use crate::pages::{Layout, Section, render};
use crate::text::Prose;

const MAX_MESSAGE_BYTES: usize = 16 * 1024;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A status, and a message for the user.
#[derive(Clone, Debug)]
pub struct Error {
    status: StatusCode,
    pub message: String,
}

impl Error {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        let message = { message }.to_string();
        Self { status, message }
    }

    pub fn not_found(message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// The cause goes to the log alone, since it may name the server's files.
    pub fn internal(cause: impl ToString) -> Self {
        tracing::error!(cause = { cause }.to_string(), "cannot answer a request");
        let message = "the coordinator could not answer; its log says why";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }
}

impl From<elomill_server::Error> for Error {
    fn from(error: elomill_server::Error) -> Self {
        match error.http_status() {
            status if status.is_client_error() => Self::new(status, error),
            status if matches!(error, elomill_server::Error::Crowded(_)) => {
                Self::new(status, error)
            }
            _ => Self::internal(error),
        }
    }
}

/// Plain text, like axum's own rejections. [`present`] gives both their final form.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        (self.status, self.message).into_response()
    }
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage {
    layout: Layout,
    message: String,
}

/// Turns a failure in plain text into JSON under the API, and into a page elsewhere.
pub async fn present(request: Request, next: Next) -> Response {
    let wants_json = request.uri().path().starts_with(api::ROOT);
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
        (head, Json(json!({ "error": message }))).into_response()
    } else {
        let layout = Layout::new(Section::Other, reason);
        (head, render(&ErrorPage { layout, message })).into_response()
    }
}
