//! Why a request failed.

use axum::Extension;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use elomill_server::Error as ServerError;
use elomill_submit::SubmitError;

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

    /// Names the field at fault, unless one is named already or the fault is the server's.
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

impl From<ServerError> for Error {
    fn from(error: ServerError) -> Self {
        let status = error.http_status();
        match error {
            ServerError::Invalid(invalid) => match field_named(invalid.what()) {
                Some(field) => Self::new(status, invalid.why()).at(field),
                None => Self::new(status, invalid),
            },
            ServerError::Submit(SubmitError::Setting(setting)) => {
                Self::new(status, setting.problem()).at(setting.key())
            }
            ServerError::NameTaken(_) => Self::new(status, error).at("name"),
            ServerError::SameFile(_) => Self::new(status, error).at("file"),
            ServerError::NotInCatalog(field, _) => Self::new(status, error).at(field),
            ServerError::NoToken => Self::new(
                status,
                "log in, or send a token as `Authorization: Bearer TOKEN`",
            ),
            ServerError::Crowded(_) | ServerError::Damaged(_) => Self::new(status, error),
            // A stall is temporary, so it keeps the 503 that tells a client to try again.
            ServerError::Stalled(_) => Self {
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
        "name" | "password" | "owner" | "url" | "file" | "notes" | "uses" | "games" => Some(what),
        "token name" => Some("name"),
        "webhook URL" => Some("url"),
        "lifetime" => Some("days"),
        _ => None,
    }
}

/// Plain text, like axum's own rejections. `format_errors` turns both into a page or JSON.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        (
            self.status,
            Extension(FieldAtFault(self.field)),
            self.message,
        )
            .into_response()
    }
}

/// Carries [`Error::field`] in a response, whose body is only the message.
#[derive(Clone)]
pub struct FieldAtFault(pub Option<String>);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stalled_database_is_worth_another_try_and_its_cause_stays_private() {
        let error = Error::from(ServerError::Stalled("/srv/elomill.db is full".into()));
        assert_eq!(error.status, StatusCode::SERVICE_UNAVAILABLE);
        assert!(!error.message.contains("/srv"));
    }
}
