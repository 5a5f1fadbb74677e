//! What a preparation works with.

use std::path::{Path, PathBuf};
use std::{io, sync::Arc};

use elomill_arena::{Book, Tablebases};
use elomill_proto::{Connection, Digest, internal::Machine};
use tokio::{runtime::Handle, sync::mpsc};
use tokio_util::sync::CancellationToken;

use super::{cache::Cache, weak_cache::WeakCache};
use crate::machine::{MEGABYTE, Syzygy, ToolFinder};
use crate::{Config, sandbox::Sandbox};

/// Enough for the benches of some hundred engines.
const BENCH_BYTES: u64 = 100_000;

/// What all preparations share.
pub struct Resources {
    pub connection: Connection,
    pub machine: Machine,
    pub tools: ToolFinder,
    pub sandbox: Option<Arc<Sandbox>>,
    pub cache: Cache,
    /// What benches have shown.
    pub benches: Cache,
    pub syzygy: Syzygy,
    pub engine_folders: PathBuf,
    pub books: WeakCache<Digest, Book>,
    pub tablebases: WeakCache<Vec<PathBuf>, Tablebases>,
}

impl Resources {
    /// Opens the cache in `data`, an absolute path.
    pub fn open(
        data: &Path,
        engine_folders: PathBuf,
        config: &Config,
        machine: Machine,
        tools: ToolFinder,
        sandbox: Option<Arc<Sandbox>>,
        syzygy: Syzygy,
    ) -> io::Result<Self> {
        let cache_bytes = config.cache_mb.saturating_mul(MEGABYTE);
        Ok(Self {
            connection: config.connection.clone(),
            machine,
            tools,
            sandbox,
            cache: Cache::open(data.join("cache"), cache_bytes)?,
            benches: Cache::open(data.join("benches"), BENCH_BYTES)?,
            syzygy,
            engine_folders,
            books: WeakCache::new(),
            tablebases: WeakCache::new(),
        })
    }
}

/// What the preparation of one test has besides its request.
pub struct Context {
    pub resources: Arc<Resources>,
    pub cancel: CancellationToken,
    /// Takes the name of each step as it begins.
    pub progress: mpsc::UnboundedSender<String>,
    /// Runs the downloads.
    pub runtime: Handle,
}

impl Context {
    pub fn announce(&self, step: impl Into<String>) {
        let _ = self.progress.send(step.into());
    }
}
