//! What a coordinator holds, and the ways in which its other modules reach the scheduler.

use std::collections::{HashMap, HashSet};
use std::net::SocketAddr;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use elomill_proto::{BlobStore, TestId, WorkerId};
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::mpsc;

use super::backlog::Backlog;
use super::blocking_pool::BlockingPool;
use super::caller_cache::CallerCache;
use super::journal::Journal;
use super::lag::Lag;
use crate::auth::{AccountId, LoginThrottle, Passwords};
use crate::catalog::KnownPresets;
use crate::checker::CheckerCache;
use crate::metrics::Metrics;
use crate::scheduler::{Notice, Scheduler, SubmittedTest};
use crate::store::Store;
use crate::{DataDir, Error, Policy, Site};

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
pub struct Coordinator(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub id: String,
    pub address: SocketAddr,
    pub options: Options,
    pub store: Store,
    pub blobs: BlobStore,
    pub checkers: CheckerCache,
    pub live: Mutex<LiveState>,
    pub journal: Journal,
    pub metrics: Metrics,
    pub callers: CallerCache,
    pub passwords: Passwords,
    pub throttle: Mutex<LoginThrottle>,
    /// The accounts with a quota that are uploading now.
    pub uploading: Mutex<HashSet<AccountId>>,
    pub blocking: BlockingPool,
    pub last_test_id: AtomicU64,
    pub last_worker_id: AtomicU64,
    pub backlog: Backlog,
    pub lag: Lag,
    /// Held while a test is read into memory, so that a crowd of reports reads it once.
    pub loading: tokio::sync::Mutex<()>,
    /// Held while a series is changed, so that no member is started twice or after a stop.
    pub series_guard: tokio::sync::Mutex<()>,
    /// Held for writing while something is deleted or purged, and for reading by whatever makes a
    /// test active. So no deleted test plays, and no new one loses its files.
    pub deleting: tokio::sync::RwLock<()>,
    pub presets: Mutex<KnownPresets>,
}

/// Under one lock, so that notices and commit numbers always agree with the scheduler.
pub(super) struct LiveState {
    pub scheduler: Scheduler,
    pub connections: HashMap<WorkerId, Connection>,
    /// The number of the commit that will hold the scheduler's pending changes.
    pub next_commit: u64,
}

/// The coordinator's end of a worker's stream of notices.
pub(super) struct Connection {
    /// Tells this connection from a later one of the same worker.
    pub serial: u64,
    pub notices: mpsc::UnboundedSender<Notice>,
}

impl Coordinator {
    pub(crate) async fn open(
        dir: &DataDir,
        address: SocketAddr,
        options: Options,
    ) -> Result<Self, Error> {
        let store = Store::open(dir).await?;
        dir.ensure_local_token(&store).await?;
        let mut scheduler = Scheduler::new(options.policy, fastrand::Rng::new());
        scheduler.blocked = store.blocked_workers().await?;
        for id in store.active_test_ids().await? {
            match store.saved(id).await {
                Err(error @ Error::Damaged(_)) => {
                    tracing::error!(test = %id, %error, "a test cannot go on");
                    store.end_in_error(id, &error).await?;
                }
                saved => scheduler.load(saved?, Instant::now()),
            }
        }
        let blobs = dir.blobs()?;
        Ok(Self(Arc::new(Shared {
            id: store.coordinator_id().await?,
            address,
            options,
            checkers: CheckerCache::new(blobs.clone(), dir.tables_path()),
            blobs,
            live: Mutex::new(LiveState {
                scheduler,
                connections: HashMap::new(),
                next_commit: 1,
            }),
            journal: Journal::default(),
            metrics: Metrics::new(),
            callers: CallerCache::new(store.clone()),
            passwords: Passwords::new(),
            throttle: Mutex::new(LoginThrottle::new()),
            uploading: Mutex::default(),
            blocking: BlockingPool::new(),
            last_test_id: store.last_used_number().await?.into(),
            last_worker_id: store.last_worker_id().await?.into(),
            backlog: Backlog::default(),
            lag: Lag::new(Instant::now()),
            loading: tokio::sync::Mutex::default(),
            series_guard: tokio::sync::Mutex::default(),
            deleting: tokio::sync::RwLock::default(),
            presets: Mutex::default(),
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

    pub(crate) fn store(&self) -> &Store {
        &self.0.store
    }

    /// Runs git, or other slow work, on one of the few threads for that.
    pub(crate) async fn run_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.0.blocking.run(work).await
    }

    /// The figures in Prometheus's text format.
    pub(crate) fn metrics_text(&self) -> String {
        let load = self.scheduler().load_figures();
        let reports = self.0.backlog.reports();
        self.0.metrics.render(load, reports, self.0.lag.is_behind())
    }

    /// Locks the scheduler for a question. Changes go through [`Self::with_scheduler`].
    pub(super) fn scheduler(&self) -> impl Deref<Target = Scheduler> {
        MutexGuard::map(self.0.live.lock(), |live| &mut live.scheduler)
    }

    /// Works in the scheduler, and passes on what that leads to. Nothing is durable yet.
    pub(super) fn with_scheduler<T>(&self, act: impl FnOnce(&mut Scheduler) -> T) -> T {
        self.0.live.lock().with_scheduler(&self.0.journal, act)
    }

    /// Works in the scheduler, and answers once that and all before it is durable.
    pub(super) async fn commit<T>(
        &self,
        act: impl FnOnce(&mut Scheduler) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.0.journal.check_health()?;
        let value = self.with_scheduler(act)?;
        self.flush().await?;
        Ok(value)
    }

    /// Brings a test into memory if it is not there.
    pub(super) async fn load(&self, id: TestId) -> Result<SubmittedTest, Error> {
        let loaded =
            || self.with_scheduler(|scheduler| scheduler.touch(id, Instant::now()).cloned());
        if let Some(submitted) = loaded() {
            return Ok(submitted);
        }
        let _only_loader = self.0.loading.lock().await;
        if loaded().is_none() {
            let saved = self.0.store.saved(id).await?;
            self.with_scheduler(|scheduler| scheduler.load(saved, Instant::now()));
        }
        loaded().ok_or(Error::NoSuchTest(id))
    }
}

impl LiveState {
    pub fn with_scheduler<T>(
        &mut self,
        journal: &Journal,
        act: impl FnOnce(&mut Scheduler) -> T,
    ) -> T {
        let value = act(&mut self.scheduler);
        for (worker, notice) in self.scheduler.effects.notices.drain(..) {
            if let Some(connection) = self.connections.get(&worker) {
                // If the stream is closed, the worker is about to be taken offline anyway.
                _ = connection.notices.send(notice);
            }
        }
        if !self.scheduler.effects.changes.is_empty() {
            journal.wake();
        }
        value
    }
}
