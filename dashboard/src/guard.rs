//! What holds for every request and every response.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::Response;

use crate::App;
use crate::error::{Error, Result};

/// Each is sent unless the handler has set it.
const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "private, no-cache"),
];

pub async fn add_security_headers(mut response: Response) -> Response {
    for (name, value) in HEADERS {
        let entry = response.headers_mut().entry(name);
        entry.or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Keeps web sites from reading a loopback instance through a name of theirs that points to it.
pub async fn check_host(State(app): State<App>, request: Request, next: Next) -> Result<Response> {
    if app.coordinator.address().ip().to_canonical().is_loopback() {
        let asked = authority(request.uri(), request.headers());
        if !asked.is_some_and(|asked| is_loopback(asked.host())) {
            return Err(Error::new(
                StatusCode::MISDIRECTED_REQUEST,
                "this coordinator listens on loopback and answers only to localhost. \
                 Have a proxy in front of it send `Host: localhost`",
            ));
        }
    }
    Ok(next.run(request).await)
}

/// The host and port that a request was sent to. HTTP/2 has them in the URI.
pub fn authority(uri: &Uri, headers: &HeaderMap) -> Option<Authority> {
    let from_header = || headers.get(header::HOST)?.as_bytes().try_into().ok();
    uri.authority().cloned().or_else(from_header)
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    address.is_ok_and(|address| address.to_canonical().is_loopback())
        || host.eq_ignore_ascii_case("localhost")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_only_looks_like_loopback_is_not() {
        for host in ["localhost", "LocalHost", "127.0.0.1", "[::1]"] {
            assert!(is_loopback(host), "{host}");
        }
        for host in ["", "localhost.example", "127.0.0.1.example", "192.0.2.1"] {
            assert!(!is_loopback(host), "{host}");
        }
    }
}
