//! What a preparation works with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use elomill_arena::{Book, Tablebases};
use elomill_proto::{Connection, Digest, internal::Machine};
use tokio::{runtime::Handle, sync::mpsc};
use tokio_util::sync::CancellationToken;

use super::{cache::Cache, weak_cache::WeakCache};
use crate::machine::{self, MEGABYTE, Syzygy, ToolFinder};
use crate::{Config, WorkerError, sandbox::Sandbox};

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
    /// Looks at the machine, and opens the sandbox and the cache in `data`, an absolute path.
    pub fn open(
        config: &Config,
        data: &Path,
        engine_folders: PathBuf,
        cancel: CancellationToken,
    ) -> Result<Self, WorkerError> {
        let syzygy = Syzygy::find(&config.syzygy);
        let syzygy = syzygy.map_err(|(folder, error)| WorkerError::Syzygy(folder, error))?;
        let tools = ToolFinder::new(data, cancel);
        let mut machine = machine::detect(config, &tools);
        let sandbox = config.sandbox.clone().map(|mut settings| {
            settings.readable.extend_from_slice(&syzygy.folders);
            Sandbox::open(&settings, &mut machine, data, &engine_folders)
        });
        let sandbox = sandbox.transpose()?;
        let lent = syzygy
            .pieces()
            .map(|pieces| ("syzygy".to_owned(), pieces.to_string()));
        machine.tools.extend(lent);
        let cache = |name, bytes| {
            Cache::open(data.join(name), bytes).map_err(WorkerError::data(&config.data))
        };
        Ok(Self {
            connection: config.connection.clone(),
            machine,
            tools,
            sandbox,
            cache: cache("cache", config.cache_mb.saturating_mul(MEGABYTE))?,
            benches: cache("benches", BENCH_BYTES)?,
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
