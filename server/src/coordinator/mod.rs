//! The coordinator: the board, joined to the database, the clock and the workers' connections.

mod access;
mod accounts;
mod backlog;
mod browse;
mod catalog;
mod checkup;
mod drafts;
mod errands;
mod export;
mod files;
mod followers;
mod housekeeping;
mod invitations;
mod journal;
mod library;
mod logins;
mod moderation;
mod reports;
#[cfg(test)]
mod scenarios;
mod series;
mod stages;
mod tests;
mod webhooks;
mod workers;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use elomill_proto::{BlobStore, TestId, WorkerId};
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use self::access::Door;
use self::backlog::Backlog;
pub use self::drafts::{Basis, Draft};
use self::errands::Errands;
pub use self::files::DEFAULT_UPLOAD_QUOTA_MB;
pub use self::invitations::InvitationLink;
use self::journal::Journal;
use self::library::Library;
pub use self::logins::{Login, SESSION_LIFETIME};
pub(crate) use self::reports::PlayedPair;
pub use self::series::SeriesList;
pub(crate) use self::workers::Session;
use crate::board::{Board, Submitted};
use crate::metrics::Metrics;
use crate::store::Store;
use crate::{DataDir, Error, Policy, Site};

/// Reports beyond these wait their turn, which slows their workers down and bounds a commit.
const REPORTS_IN_PROGRESS: usize = 1024;

/// How a coordinator behaves.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How it hands out work.
    pub policy: Policy,
    /// How long after a test's end its moves are kept; by default, for ever.
    pub keep_moves: Option<Duration>,
    /// How it faces the network.
    pub site: Site,
    /// What an untrusted developer may upload in all; by default, [`DEFAULT_UPLOAD_QUOTA_MB`].
    pub upload_quota_mb: Option<u64>,
}

/// The interface that the gRPC services and the dashboard share. Clones are handles to one
/// coordinator.
#[derive(Clone)]
pub struct Coordinator(Arc<Shared>);

struct Shared {
    id: String,
    address: SocketAddr,
    options: Options,
    store: Store,
    blobs: BlobStore,
    library: Library,
    live: Mutex<Live>,
    journal: Journal,
    metrics: Metrics,
    door: Door,
    errands: Errands,
    last_test_id: AtomicU64,
    last_worker_id: AtomicU64,
    backlog: Backlog,
    report_permits: Semaphore,
    /// Held while a test is read into memory, so that a crowd of reports reads it once.
    loading: tokio::sync::Mutex<()>,
    /// Held while a series is changed, so that no member is started twice or after a stop.
    staging: tokio::sync::Mutex<()>,
}

/// What changes together, under one lock.
struct Live {
    board: Board,
    links: HashMap<WorkerId, workers::Link>,
    /// The number of the commit that will hold the board's pending changes.
    next_commit: u64,
}

impl Coordinator {
    pub(crate) async fn open(
        dir: &DataDir,
        address: SocketAddr,
        options: Options,
    ) -> Result<Self, Error> {
        let store = Store::open(dir).await?;
        dir.ensure_local_token(&store).await?;
        let mut board = Board::new(options.policy, fastrand::Rng::new());
        for id in store.active_test_ids().await? {
            match store.saved(id).await {
                Err(error @ Error::Damaged(_)) => {
                    tracing::error!(test = %id, %error, "a test cannot go on");
                    store.end_in_error(id, &error).await?;
                }
                saved => board.load(saved?, Instant::now()),
            }
        }
        let blobs = dir.blobs()?;
        Ok(Self(Arc::new(Shared {
            id: store.coordinator_id().await?,
            address,
            options,
            library: Library::new(blobs.clone(), dir.tables_path()),
            blobs,
            live: Mutex::new(Live {
                board,
                links: HashMap::new(),
                next_commit: 1,
            }),
            journal: Journal::default(),
            metrics: Metrics::new(),
            door: Door::new(store.clone()),
            errands: Errands::new(),
            last_test_id: store.last_used_number().await?.into(),
            last_worker_id: store.last_worker_id().await?.into(),
            backlog: Backlog::new(),
            report_permits: Semaphore::new(REPORTS_IN_PROGRESS),
            loading: tokio::sync::Mutex::default(),
            staging: tokio::sync::Mutex::default(),
            store,
        })))
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.0.address
    }

    /// A random name that stays with its database.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    pub(crate) fn blobs(&self) -> &BlobStore {
        &self.0.blobs
    }

    /// The figures in Prometheus's text format.
    pub(crate) fn metrics_text(&self) -> String {
        let load = self.0.live.lock().board.load_figures();
        let reports = REPORTS_IN_PROGRESS - self.0.report_permits.available_permits();
        self.0.metrics.render(load, reports)
    }

    /// Works on the board, and passes on what that leads to. Nothing is durable yet.
    fn with_board<T>(&self, act: impl FnOnce(&mut Board) -> T) -> T {
        self.0.live.lock().with_board(&self.0.journal, act)
    }

    /// Works on the board, and answers once that and all before it is durable.
    async fn commit<T>(
        &self,
        act: impl FnOnce(&mut Board) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.0.journal.check_health()?;
        let value = self.with_board(act)?;
        self.flush().await?;
        Ok(value)
    }

    /// Brings a test into memory if it is not there.
    async fn load(&self, id: TestId) -> Result<Submitted, Error> {
        let loaded = || self.with_board(|board| board.touch(id, Instant::now()).cloned());
        if let Some(submitted) = loaded() {
            return Ok(submitted);
        }
        let _only_loader = self.0.loading.lock().await;
        if loaded().is_none() {
            let saved = self.0.store.saved(id).await?;
            self.with_board(|board| board.load(saved, Instant::now()));
        }
        loaded().ok_or(Error::NoSuchTest(id))
    }
}

impl Live {
    fn with_board<T>(&mut self, journal: &Journal, act: impl FnOnce(&mut Board) -> T) -> T {
        let value = act(&mut self.board);
        for (worker, notice) in self.board.effects.notices.drain(..) {
            if let Some(link) = self.links.get(&worker) {
                link.send(notice);
            }
        }
        if !self.board.effects.changes.is_empty() {
            journal.wake();
        }
        value
    }
}
