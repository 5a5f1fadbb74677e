//! What can go wrong in a coordinator.

use std::io;
use std::path::PathBuf;

use elomill_proto::{Invalid, PROTOCOL_VERSION, TestId, WorkerId};
use tonic::{Code, Status};

/// Why the coordinator did not do what was asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The test does not exist.
    #[error("there is no test {0}; `elomill list` shows the tests")]
    NoSuchTest(TestId),
    /// The worker has no pairs in the test.
    #[error("worker {0} has not played in test {1}; `elomill show {1}` lists those that have")]
    NotInTest(WorkerId, TestId),
    /// The request makes no sense.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The request came without a token.
    #[error("this needs a token: pass --token or set ELOMILL_TOKEN")]
    NoToken,
    /// The token is not one of this coordinator's.
    #[error("the coordinator does not know this token; `elomill token create` makes one")]
    UnknownToken,
    /// The caller may not do this.
    #[error("not allowed: {0}")]
    Forbidden(&'static str),
    /// The worker's connection is not, or no longer, known.
    #[error("this worker must join again")]
    NotJoined,
    /// The worker speaks another version of the protocol.
    #[error(
        "the worker speaks protocol version {0} and the coordinator version {PROTOCOL_VERSION}; \
         install the coordinator's release of elomill ({release}) on the worker",
        release = env!("CARGO_PKG_VERSION")
    )]
    Protocol(u32),
    /// Another process is the coordinator of the data directory.
    #[error("another coordinator is using {}; stop it, or choose another --data", .0.display())]
    Occupied(PathBuf),
    /// The database was written by a later release.
    #[error("{} was written by a newer release of elomill; upgrade to open it", .0.display())]
    NewerDatabase(PathBuf),
    /// Changes cannot be stored at the moment, so none are taken.
    #[error("the coordinator cannot write to its database at the moment: {0}")]
    Stalled(String),
    /// The database failed.
    #[error("the database failed: {0}")]
    Database(sqlx::Error),
    /// Something that was stored cannot be read back.
    #[error("stored data is damaged: {0}")]
    Damaged(String),
    /// A file or folder cannot be used.
    #[error("cannot use {}: {cause}", path.display())]
    File {
        /// Which one.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl Error {
    /// For `map_err` on an operation on `path`.
    pub(crate) fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::File {
            path: path.into(),
            cause,
        }
    }

    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged({ cause }.to_string())
    }

    /// The gRPC code of this error. Trouble with storage is one that callers retry.
    pub fn code(&self) -> Code {
        match self {
            Self::NoSuchTest(_) | Self::NotInTest(..) => Code::NotFound,
            Self::Invalid(_) => Code::InvalidArgument,
            Self::NoToken | Self::UnknownToken => Code::Unauthenticated,
            Self::Forbidden(_) => Code::PermissionDenied,
            Self::NotJoined => Code::Aborted,
            Self::Protocol(_) | Self::Occupied(_) | Self::NewerDatabase(_) => {
                Code::FailedPrecondition
            }
            Self::Stalled(_) | Self::Database(_) | Self::File { .. } => Code::Unavailable,
            Self::Damaged(_) => Code::DataLoss,
        }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        Self::new(error.code(), error.to_string())
    }
}
