//! The errors that end a worker. After any other it goes on.

use std::io;
use std::path::{Path, PathBuf};

/// Why a worker cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WorkerError {
    /// The coordinator does not accept the token.
    #[error(
        "the coordinator refused this worker's token: {reason}\n\
         Get one at {url}/tokens, or ask an admin for an invitation."
    )]
    Token {
        /// The coordinator's address.
        url: String,
        /// What it said.
        reason: String,
    },
    /// The coordinator speaks another version of the protocol.
    #[error(
        "this worker and the coordinator cannot work together: {0}\n\
         Run the same release of Elomill on both."
    )]
    Protocol(String),
    /// What answers at the address will not have this worker, or is no coordinator.
    #[error(
        "{url} refused this worker: {reason}\n\
         Check the worker's settings, and that this is the address of `elomill serve`."
    )]
    Refused {
        /// The coordinator's address.
        url: String,
        /// What it said.
        reason: String,
    },
    /// The time for being idle ran out before the coordinator ever answered.
    #[error("no coordinator answered at {0}; check the address and that it is running")]
    Unreachable(String),
    /// The data folder cannot be used.
    #[error("cannot use {}: {error}\nName a folder that you can write to with --data.", path.display())]
    Data {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong there.
        error: io::Error,
    },
    /// A folder of tablebases cannot be lent.
    #[doc(hidden)]
    #[error("cannot lend the Syzygy tables in {}: {}", .0.display(), .1)]
    Syzygy(PathBuf, io::Error),
    /// This machine cannot confine programs.
    #[error(
        "this worker cannot confine the code that it is sent: {0}\n\
         If you trust all who may submit tests, or this machine has nothing to lose, pass \
         --no-sandbox."
    )]
    NoSandbox(String),
    /// A path that confined programs were to read cannot be found.
    #[error("cannot find {}: {}\nCorrect --allow-read.", .0.display(), .1)]
    NotReadable(PathBuf, io::Error),
    /// Confined programs could read the data folder.
    #[error(
        "the data folder is inside {}, which builds and engines may read\n\
         Name a folder elsewhere with --data.", .0.display()
    )]
    DataExposed(PathBuf),
    /// The system refused a thread.
    #[error("cannot start a thread: {0}\nLend fewer cores with --concurrency.")]
    Thread(io::Error),
}

impl WorkerError {
    pub(crate) fn data(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |error| Self::Data { path, error }
    }
}
