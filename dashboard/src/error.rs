//! Why a request failed, told as a page or as JSON.

use askama::Template;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use elomill_server::Error as Refusal;
use elomill_submit::SubmitError;
use serde_json::json;

use crate::api;
use crate::pages::{Layout, Section, render};
use crate::text::Prose;

const MAX_MESSAGE_BYTES: usize = 16 * 1024;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A status, and a message for the user.
#[derive(Clone, Debug)]
pub struct Error {
    pub status: StatusCode,
    pub message: String,
    /// The field of the request that is at fault, if it is a single one.
    pub field: Option<String>,
}

impl Error {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        let message = { message }.to_string();
        Self {
            status,
            message,
            field: None,
        }
    }

    /// Blames a field, if the request is at fault and no field is blamed yet.
    pub fn at(mut self, field: &str) -> Self {
        if self.status.is_client_error() {
            self.field.get_or_insert_with(|| field.to_owned());
        }
        self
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

impl From<Refusal> for Error {
    fn from(error: Refusal) -> Self {
        let status = error.http_status();
        match error {
            Refusal::Invalid(invalid) => match field_named(invalid.what()) {
                Some(field) => Self::new(status, invalid.why()).at(field),
                None => Self::new(status, invalid),
            },
            Refusal::Submit(SubmitError::Setting(setting)) => {
                Self::new(status, setting.problem()).at(setting.key())
            }
            Refusal::NameTaken(_) => Self::new(status, error).at("name"),
            Refusal::SameFile(_) => Self::new(status, error).at("file"),
            Refusal::NotInCatalog(field, _) => Self::new(status, error).at(field),
            Refusal::NoToken => Self::new(
                status,
                "log in, or send a token as `Authorization: Bearer TOKEN`",
            ),
            Refusal::Crowded(_) | Refusal::Damaged(_) => Self::new(status, error),
            // It passes, so its status tells a client to try again.
            Refusal::Stalled(_) => Self {
                status,
                ..Self::internal(error)
            },
            _ if status.is_client_error() => Self::new(status, error),
            _ => Self::internal(error),
        }
    }
}

/// The field that holds what the coordinator calls `what`.
fn field_named(what: &'static str) -> Option<&'static str> {
    match what {
        "name" | "password" | "owner" | "url" | "file" => Some(what),
        "token name" => Some("name"),
        "webhook URL" => Some("url"),
        "lifetime" => Some("days"),
        _ => None,
    }
}

/// Plain text, like axum's own rejections. [`present`] gives both their final form.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        (self.status, Extension(Blamed(self.field)), self.message).into_response()
    }
}

#[derive(Clone)]
struct Blamed(Option<String>);

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage {
    layout: Layout,
    message: String,
    needs_login: bool,
}

/// Turns a failure in plain text into JSON under the API, and into a page elsewhere.
pub async fn present(request: Request, next: Next) -> Response {
    let wants_json = api::serves(request.uri());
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
        let mut answer = json!({ "error": message });
        if let Some(Blamed(Some(field))) = head.extensions.remove() {
            answer["field"] = field.into();
        }
        (head, Json(answer)).into_response()
    } else {
        let needs_login = head.status == StatusCode::UNAUTHORIZED;
        let layout = Layout::new(Section::Other, reason);
        (
            head,
            render(&ErrorPage {
                layout,
                message,
                needs_login,
            }),
        )
            .into_response()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stalled_database_is_worth_another_try_and_its_cause_stays_private() {
        let error = Error::from(Refusal::Stalled("/srv/elomill.db is full".into()));
        assert_eq!(error.status, StatusCode::SERVICE_UNAVAILABLE);
        assert!(!error.message.contains("/srv"));
    }
}
