//! What holds for every request and every response.

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::Response;
use futures_util::StreamExt;

use crate::App;
use crate::error::{Error, Result};
use crate::routes::Audience;
use crate::viewer::Viewer;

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

/// Keeps web sites from reading an instance through a name of theirs that points to it.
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
    // Browsers send the first header only to HTTPS and loopback, and scripts send neither.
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

/// Lets a route's audience through. A handler that needs a role gets its `Caller` as an extension.
pub async fn admit(
    State((app, audience)): State<(App, Audience)>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let least = match audience {
        Audience::Anyone => return Ok(next.run(request).await),
        Audience::Readers => return admit_reader(&app, request, next).await,
        Audience::AtLeast(role) => role,
    };
    let caller = Viewer::current().into_identity()?;
    let caller = caller.ok_or(elomill_server::Error::NoToken)?;
    if caller.role() < least {
        let message = format!("this is for {least}s, and you act as a {}", caller.role());
        return Err(Error::new(StatusCode::FORBIDDEN, message));
    }
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

/// Keeps a private instance's data from strangers, and ends a feed when its reader's rights change.
async fn admit_reader(app: &App, request: Request, next: Next) -> Result<Response> {
    let caller = Viewer::current().into_identity()?;
    app.coordinator.check_reader(caller.as_ref())?;
    let response = next.run(request).await;
    if response.body().size_hint().exact().is_some() {
        return Ok(response);
    }
    let slot = app.coordinator.reader_slot(caller.as_ref())?;
    let guarded = |body: Body| {
        slot.guard_stream(body.into_data_stream())
            .map(|chunk| chunk.map_err(axum::Error::new)?)
    };
    Ok(response.map(guarded).map(Body::from_stream))
}

/// The host and port that a request was sent to. HTTP/2 has them in the URI.
pub fn authority(uri: &Uri, headers: &HeaderMap) -> Option<Authority> {
    let from_header = || headers.get(header::HOST)?.as_bytes().try_into().ok();
    uri.authority().cloned().or_else(from_header)
}
