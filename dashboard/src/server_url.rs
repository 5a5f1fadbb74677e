//! The coordinator's own address, for the links and commands that people copy.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use crate::address::authority;
use crate::app::App;
use crate::error::{Error, Result};

/// `--public-url`, or else the address that the request was sent to.
pub struct ServerUrl(String);

impl ServerUrl {
    /// The whole address of `path`.
    pub fn of(&self, path: &str) -> String {
        format!("{}{path}", self.0)
    }

    pub fn command(&self, words: &str) -> String {
        self.command_with(words, "TOKEN")
    }

    pub fn command_with(&self, words: &str, token: &str) -> String {
        format!("elomill {words} --server {} --token {token}", self.0)
    }
}

impl FromRequestParts<App> for ServerUrl {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self> {
        let site = app.coordinator.site();
        if let Some(url) = &site.public_url {
            return Ok(Self(url.to_string()));
        }
        // People paste the host into a shell, so one with special characters is not used.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
        let host = authority(&request.uri, &request.headers)
            .map(|host| host.to_string())
            .filter(|host| host.chars().all(is_plain))
            .unwrap_or_else(|| app.coordinator.address().to_string());
        Ok(Self(format!("{}://{host}", site.scheme())))
    }
}
