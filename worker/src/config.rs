//! What a worker is told when it starts, and how it is told to end.

use std::num::{NonZeroU8, NonZeroU32};
use std::{fs, path::PathBuf, time::Duration};

use elomill_proto::Connection;
use tokio_util::sync::CancellationToken;

use crate::WorkerError;

/// The size to which the cache is trimmed unless the user names another.
pub const DEFAULT_CACHE_MB: u64 = 4096;

/// A worker's settings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The coordinator.
    pub connection: Connection,
    /// The folder for its key, outbox and cache. Several workers may share one.
    pub data: PathBuf,
    /// What people call it; the host's name by default.
    pub name: Option<String>,
    /// The cores to lend; by default the physical ones that it may use, less one if there are over four.
    pub cores: Option<NonZeroU32>,
    /// Raises that default, as far as there are logical processors, for a test with wide games.
    #[doc(hidden)]
    pub min_cores: NonZeroU32,
    /// The memory to lend; by default all that this process may use.
    pub memory_mb: Option<u64>,
    /// The size to which the cache is trimmed. What is in use stays, whatever its size.
    pub cache_mb: u64,
    /// Whether each game keeps to cores of its own.
    pub pin: bool,
    /// Whether it runs beside the coordinator and may use that machine's files where they lie.
    pub local: bool,
    /// How other people's code is confined; `None` runs it with all this process's rights.
    /// Confinement needs `main` to call [`run_as_launcher`](crate::run_as_launcher).
    pub sandbox: Option<SandboxSettings>,
    /// Whether it takes builds that need the network, and gives it to them.
    pub allow_build_network: bool,
    /// Ends the worker after this long with nothing to do.
    pub exit_when_idle: Option<Duration>,
    /// The folders of the Syzygy tables that it lends.
    #[doc(hidden)]
    pub syzygy: Vec<PathBuf>,
    /// If there are any, it takes the tests of these engines alone.
    #[doc(hidden)]
    pub only_engines: Vec<String>,
    /// Among the tests of one priority, it takes those of these engines first.
    #[doc(hidden)]
    pub preferred_engines: Vec<String>,
}

impl Config {
    /// Lends the whole machine, in the sandbox.
    pub fn new(connection: Connection, data: PathBuf) -> Self {
        Self {
            connection,
            data,
            name: None,
            cores: None,
            min_cores: NonZeroU32::MIN,
            memory_mb: None,
            cache_mb: DEFAULT_CACHE_MB,
            pin: false,
            local: false,
            sandbox: Some(SandboxSettings::default()),
            allow_build_network: false,
            exit_when_idle: None,
            syzygy: Vec::new(),
            only_engines: Vec::new(),
            preferred_engines: Vec::new(),
        }
    }

    /// Creates the data folder if need be, and returns its absolute path.
    pub(crate) fn create_data(&self) -> Result<PathBuf, WorkerError> {
        let created = fs::create_dir_all(&self.data).and_then(|()| dunce::canonicalize(&self.data));
        created.map_err(WorkerError::data(&self.data))
    }
}

/// The settings of the sandbox.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SandboxSettings {
    /// What builds and engines may read and run besides the system and the toolchain.
    pub readable: Vec<PathBuf>,
    /// Uses no later version of Landlock than this, as on an older kernel.
    pub max_abi: Option<NonZeroU8>,
}

/// The two ways to end a worker. A stop may follow a drain.
#[derive(Clone, Debug, Default)]
pub struct Shutdown {
    /// Start no new pair, finish and report those in play, and leave.
    pub drain: CancellationToken,
    /// Abandon games and builds, try briefly to report, and leave.
    pub stop: CancellationToken,
}

impl Shutdown {
    /// Waits for either kind.
    pub(crate) async fn requested(&self) {
        self.stop.run_until_cancelled(self.drain.cancelled()).await;
    }
}
