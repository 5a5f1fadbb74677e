//! The cookie that holds a browser's session.

use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderName};
use elomill_server::{Coordinator, Login, SESSION_LIFETIME, Visitor};

/// Browsers share cookies between the ports of a host, so each coordinator has its own name. The
/// `__Host-` prefix keeps another subdomain from setting it.
fn name(coordinator: &Coordinator, visitor: Visitor) -> String {
    let prefix = if visitor.secure { "__Host-" } else { "" };
    format!("{prefix}elomill-{:.8}", coordinator.id())
}

/// The session's secret, if the request has one.
pub fn read<'a>(
    coordinator: &Coordinator,
    visitor: Visitor,
    headers: &'a HeaderMap,
) -> Option<&'a str> {
    let start = format!("{}=", name(coordinator, visitor));
    let lines = headers.get_all(COOKIE).into_iter();
    let mut cookies = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    cookies.find_map(|cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(&start))
}

/// The header that keeps `login` in the browser, or with none removes the cookie.
pub fn write(
    coordinator: &Coordinator,
    visitor: Visitor,
    login: Option<&Login>,
) -> [(HeaderName, String); 1] {
    let (secret, seconds) = login.map_or(("", 0), |it| (&it.secret, SESSION_LIFETIME.as_secs()));
    let (name, secure) = (
        name(coordinator, visitor),
        if visitor.secure { "; Secure" } else { "" },
    );
    let terms = format!("Max-Age={seconds}; Path=/; HttpOnly; SameSite=Strict{secure}");
    [(SET_COOKIE, format!("{name}={secret}; {terms}"))]
}
