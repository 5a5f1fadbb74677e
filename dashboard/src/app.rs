//! The state that all handlers share.

use askama::Template;
use axum::response::Response;
use elomill_server::Coordinator;

use crate::diff::DiffCache;
use crate::error::{Error, Result};
use crate::live::{self, Feeds};

#[derive(Clone)]
pub struct App {
    pub coordinator: Coordinator,
    pub diffs: DiffCache,
    feeds: Feeds,
}

impl App {
    pub fn new(coordinator: Coordinator) -> Self {
        Self {
            coordinator,
            diffs: DiffCache::default(),
            feeds: Feeds::default(),
        }
    }

    /// The events of the feed at `address`. Unless it is open already, `load` gives its content.
    pub fn follow<L, F, T>(&self, address: String, load: L) -> Result<Response>
    where
        L: Fn(Coordinator) -> F + Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
        T: Template,
    {
        let coordinator = self.coordinator.clone();
        let revisions = self.feeds.subscribe(address, move || {
            let part = load(coordinator.clone());
            async move { part.await?.render().map_err(Error::internal) }
        })?;
        Ok(live::event_stream(revisions))
    }
}
