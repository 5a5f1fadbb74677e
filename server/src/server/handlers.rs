//! The answers that the server gives itself, beside gRPC and the pages.

use axum::extract::State;
use axum::http::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use tonic::Status;

use crate::{Coordinator, Error, metrics};

pub(super) async fn scrape(
    State(coordinator): State<Coordinator>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Response> {
    let caller = coordinator.bearer(&headers).await;
    caller
        .and_then(|caller| coordinator.check_reader(caller.as_ref()))
        .map_err(|error| refusal(&error))?;
    let format = [(CONTENT_TYPE, metrics::CONTENT_TYPE)];
    Ok((format, coordinator.metrics_text()))
}

/// The answer to whoever speaks clear text to a port with TLS.
pub(super) async fn require_tls(headers: HeaderMap) -> Response {
    let why = "this coordinator uses TLS; write its address with https://";
    let format = headers.get(CONTENT_TYPE);
    if format.is_some_and(|format| format.as_bytes().starts_with(b"application/grpc")) {
        Status::invalid_argument(why).into_http()
    } else {
        (StatusCode::BAD_REQUEST, why).into_response()
    }
}

fn refusal(error: &Error) -> Response {
    let challenge = [(WWW_AUTHENTICATE, "Bearer")];
    (error.http_status(), challenge, error.to_string()).into_response()
}
