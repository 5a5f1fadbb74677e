//! Where a request was sent.

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri, header};

pub const API_ROOT: &str = "/api/v1";

/// Whether a request is for the JSON API, and not for a page.
pub fn is_api(uri: &Uri) -> bool {
    uri.path().starts_with(API_ROOT)
}

/// The host and port that a request was sent to. HTTP/2 has them in the URI.
pub fn authority(uri: &Uri, headers: &HeaderMap) -> Option<Authority> {
    let from_header = || headers.get(header::HOST)?.as_bytes().try_into().ok();
    uri.authority().cloned().or_else(from_header)
}
