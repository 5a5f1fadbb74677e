//! Pull requests that test themselves, on GitHub, Gitea and Forgejo.
//!
//! The whole interface is [`watch`] and the four methods of `Coordinator` here. This module submits
//! and stops work as any developer does, so the scheduler knows nothing of it.
//!
//! A delivery is only a signal to look. What is acted on is always read from the forge's API, so a
//! delivery that is repeated, late or lost can change when something happens, but not what.

mod api;
mod check;
mod client;
mod comment;
mod connection;
mod order;
mod publisher;
mod record;
mod runner;
mod status;
mod target;
mod watcher;

use std::time::Duration;

use axum::http::HeaderMap;
use jiff::{SignedDuration, Timestamp};
use tokio::task::JoinSet;

pub use self::check::ForgeReport;
pub(crate) use self::connection::{Connection, Health};
pub use self::connection::{ForgeChange, ForgeKind};
use crate::{Caller, Coordinator, Error, Role};

/// How soon a change to a connection takes effect.
const RELOAD_INTERVAL: Duration = Duration::from_secs(1);
/// The events that may bear on a pull request, by the start of their names.
const EVENTS: [&str; 3] = ["pull_request", "issue_comment", "push"];

impl Coordinator {
    /// Connects an engine to its forge, or changes that connection. For admins.
    #[doc(hidden)]
    pub async fn connect_forge(
        &self,
        caller: &Caller,
        engine: &str,
        change: ForgeChange<'_>,
    ) -> Result<(), Error> {
        caller.require(Role::Admin)?;
        let registration = self.engine(engine).await?.registration()?;
        let old = self.store().forge(engine).await?.map(|it| it.0);
        let connection = change.applied_to(old, &registration)?;
        self.store().connect_forge(&connection, caller.name()).await
    }

    /// Forgets the token and the secret. Running chains go on. For admins.
    #[doc(hidden)]
    pub async fn disconnect_forge(&self, caller: &Caller, engine: &str) -> Result<(), Error> {
        caller.require(Role::Admin)?;
        self.store().disconnect_forge(engine, caller.name()).await
    }

    /// Tries an engine's connection. For admins.
    #[doc(hidden)]
    pub async fn check_forge(&self, caller: &Caller, engine: &str) -> Result<ForgeReport, Error> {
        caller.require(Role::Admin)?;
        let found = self.store().forge(engine).await?;
        let (connection, health) = found.ok_or_else(|| Connection::missing(engine))?;
        check::report(self, connection, health).await
    }

    /// Takes a webhook's delivery, if it is signed with the secret of the engine's connection.
    #[doc(hidden)]
    pub async fn accept_delivery(
        &self,
        engine: &str,
        headers: &HeaderMap,
        body: &[u8],
    ) -> Result<(), Error> {
        // Gitea and Forgejo send GitHub's headers too.
        let header = |name| {
            headers
                .get(name)
                .and_then(|it| it.to_str().ok())
                .unwrap_or_default()
        };
        if let Some((connection, health)) = self.store().forge(engine).await? {
            if connection.has_signed(body, header("x-hub-signature-256")) {
                let is_news = EVENTS
                    .iter()
                    .any(|it| header("x-github-event").starts_with(it));
                return self.store().note_delivery(engine, is_news).await;
            }
            // Anyone can send these, so they must not each cost a write.
            if health.refused_at < Some(Timestamp::now() - SignedDuration::from_mins(1)) {
                self.store().note_refused_delivery(engine).await?;
            }
        }
        // The same for an unknown engine, since a private coordinator does not tell their names.
        Err(Error::Forbidden(
            "the delivery is not signed with the secret of this engine's connection",
        ))
    }
}

/// Keeps one watcher running for each connection, for as long as it is polled.
pub(crate) async fn watch(coordinator: Coordinator) {
    let (mut watched, mut tasks) = (Vec::new(), JoinSet::new());
    loop {
        match coordinator.store().forges().await {
            Ok(stored) if stored != watched || tasks.try_join_next().is_some() => {
                tasks.shutdown().await;
                for connection in &stored {
                    tasks.spawn(watcher::run(coordinator.clone(), connection.clone()));
                }
                watched = stored;
            }
            Ok(_) => {}
            Err(error) => tracing::warn!(%error, "cannot read the connections to forges"),
        }
        tokio::time::sleep(RELOAD_INTERVAL).await;
    }
}
