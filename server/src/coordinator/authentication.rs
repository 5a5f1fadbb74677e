//! Finding out who is calling, and whether they may read.

use std::time::Duration;

use axum::http::{HeaderMap, header::AUTHORIZATION};

use super::Coordinator;
use crate::auth::{SecretKind, SlotKind};
use crate::{Caller, Error, Readers, Role, Site, Slot};

/// How often the database is asked whether anyone's rights have changed.
const REFRESH_INTERVAL: Duration = Duration::from_millis(250);

impl Coordinator {
    /// Finds out who holds a token.
    pub async fn authenticate(&self, token: &str) -> Result<Caller, Error> {
        let caller = self.0.callers.identify(SecretKind::Token, token).await?;
        caller.ok_or(Error::UnknownToken)
    }

    /// The holder of a request's `Authorization: Bearer` token. A wrong token is an error.
    pub async fn bearer(&self, headers: &HeaderMap) -> Result<Option<Caller>, Error> {
        let header = headers.get(AUTHORIZATION);
        match header.and_then(|value| value.to_str().ok()?.split_once(' ')) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                self.authenticate(token.trim()).await.map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Whose browser session this is, if it has not ended.
    pub async fn session(&self, secret: &str) -> Result<Option<Caller>, Error> {
        self.0.callers.identify(SecretKind::Session, secret).await
    }

    /// Checks that `caller`, or a stranger, may see tests, games, workers and metrics. It is asked
    /// before any method that takes no caller.
    pub fn check_reader(&self, caller: Option<&Caller>) -> Result<(), Error> {
        match self.site().readers {
            Readers::Anyone => Ok(()),
            Readers::Developers => caller.ok_or(Error::NoToken)?.require(Role::Developer),
        }
    }

    /// Like [`Self::check_reader`], for a stream: see [`Slot::guard_stream`].
    pub fn reader_slot(&self, caller: Option<&Caller>) -> Result<Slot, Error> {
        self.check_reader(caller)?;
        match caller {
            Some(caller) => caller.take_slot(SlotKind::Stream),
            None => self.0.callers.anonymous_slot(),
        }
    }

    /// How the coordinator faces the network.
    pub fn site(&self) -> &Site {
        &self.0.options.site
    }

    /// What links to the dashboard start with, such as `https://tests.example.org`.
    pub fn base_url(&self) -> String {
        if let Some(url) = &self.site().public_url {
            return url.to_string();
        }
        let address = crate::data_dir::reachable(self.address());
        format!("{}://{address}", self.site().scheme())
    }

    /// Whether this `Host` is one of the coordinator's. Pages must not be served under another.
    pub fn accepts_host(&self, host: &str) -> bool {
        self.site().accepts_host(self.address(), host)
    }

    /// Notices changes of rights, whichever process made them, for as long as it is polled.
    pub(crate) async fn watch_rights(&self) {
        loop {
            tokio::time::sleep(REFRESH_INTERVAL).await;
            self.apply_rights().await;
        }
    }

    /// Puts stored changes of rights into force. If that fails, [`Self::watch_rights`] will.
    pub(super) async fn apply_rights(&self) {
        if let Err(error) = self.0.callers.refresh().await {
            tracing::warn!(%error, "cannot look for revoked tokens");
        }
    }
}
