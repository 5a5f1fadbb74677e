//! Security headers, and the checks of `Host` and `Origin` on every request.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;

use crate::address::authority;
use crate::app::App;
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

/// Stops DNS rebinding, in which a web site reads these pages by pointing its own name here.
pub async fn check_host(State(app): State<App>, request: Request, next: Next) -> Result<Response> {
    let asked = authority(request.uri(), request.headers());
    if !asked.is_some_and(|asked| app.coordinator.accepts_host(asked.as_str())) {
        return Err(Error::new(
            StatusCode::MISDIRECTED_REQUEST,
            "this coordinator does not go by that host name; `elomill serve --public-url` gives it one",
        ));
    }
    Ok(next.run(request).await)
}

/// Refuses what another site has made a browser send. This is all that protects the forms that
/// come before a session, such as the login; the others also carry the session's CSRF secret.
pub async fn check_origin(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let headers = request.headers();
    let is_own = |origin: &HeaderValue| {
        let origin = origin.to_str().unwrap_or_default();
        let host = origin
            .split_once("://")
            .and_then(|(_, host)| host.parse().ok());
        let public = app.coordinator.site().public_url.as_ref();
        (host.is_some() && host == authority(request.uri(), headers))
            || public.is_some_and(|url| url.to_string() == origin)
    };
    // Browsers send `Sec-Fetch-Site` only to HTTPS and loopback, so `Origin` is the fallback. A
    // request with neither is from a script, which another site cannot make send anything.
    let is_from_here = match headers.get("sec-fetch-site") {
        Some(site) => site == "same-origin" || site == "none",
        None => headers.get(header::ORIGIN).is_none_or(is_own),
    };
    if !(is_from_here || request.method().is_safe()) {
        let message = "this request came from another site's page";
        return Err(Error::new(StatusCode::FORBIDDEN, message));
    }
    Ok(next.run(request).await)
}
