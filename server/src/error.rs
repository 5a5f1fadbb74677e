//! What can go wrong in a coordinator.

use std::fmt::{self, Display};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use axum::http::StatusCode;
use elomill_proto::{Invalid, PROTOCOL_VERSION, TestId, WorkerId};
use elomill_submit::{SettingError, SubmitError};
use tonic::{Code, Status};

/// Why the coordinator did not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The test does not exist.
    #[error("there is no test {0}; `elomill list` shows the tests")]
    NoSuchTest(TestId),
    /// The worker has no pairs in the test.
    #[error("worker {0} has not played in test {1}; `elomill show {1}` lists those that have")]
    NotInTest(WorkerId, TestId),
    /// The worker has never joined.
    #[doc(hidden)]
    #[error("there is no worker {0}")]
    NoSuchWorker(WorkerId),
    /// The request does not suit the state of what it is about.
    #[doc(hidden)]
    #[error("{0}")]
    Conflict(String),
    /// The request makes no sense.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The request came without a token.
    #[error("this needs a token: pass --token or set ELOMILL_TOKEN")]
    NoToken,
    /// The token is not one of this coordinator's, or is no longer.
    #[error("the coordinator does not know this token, or it was revoked or its account disabled")]
    UnknownToken,
    /// The caller's rights changed while the request was open.
    #[error("the rights of this token or session have changed")]
    AccessChanged,
    /// The name and password are not those of an enabled account.
    #[error("the name or the password is wrong")]
    WrongPassword,
    /// Another attempt is allowed after this long.
    #[error("too many wrong attempts; try again in {} s", .0.as_secs() + 1)]
    TooManyGuesses(Duration),
    /// Too many of these are open at the moment.
    #[error("there are too many {0}; try again later")]
    Crowded(&'static str),
    /// The request goes beyond a size or a quota.
    #[error("{0}")]
    OverLimit(String),
    /// The account does not exist.
    #[error("there is no account {0:?}; `elomill account list` shows the accounts")]
    NoSuchAccount(String),
    /// The token does not exist, or is not the caller's to see.
    #[error("there is no token {0}; `elomill token list` shows the tokens")]
    NoSuchToken(i64),
    /// The webhook does not exist.
    #[error("there is no webhook {0}")]
    NoSuchWebhook(i64),
    /// No engine, book or network is registered under this name.
    #[error("there is no {0} {1:?}")]
    NotInCatalog(&'static str, String),
    /// A book or network with the same content is registered under this name.
    #[error("the same file is here already, as {0}")]
    SameFile(String),
    /// The settings of a form do not make a test.
    #[error(transparent)]
    Submit(SubmitError),
    /// The link of `elomill login` cannot be used.
    #[error("this link was used or has expired; `elomill login` prints another")]
    NoSuchTicket,
    /// The invitation cannot be used.
    #[error(
        "there is no such invitation, or it was used or has expired; an admin can make another"
    )]
    NoSuchInvitation,
    /// Another account has this name.
    #[error("the name {0} is taken; choose another")]
    NameTaken(String),
    /// The change would leave no admin.
    #[error("this is the last admin; make another admin first")]
    LastAdmin,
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
    /// An uploaded file cannot be written.
    #[error("the coordinator cannot store the file: {0}")]
    Unstorable(io::Error),
    /// The operating system or a library failed.
    #[error("the coordinator's system failed: {0}")]
    System(String),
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

    /// For `map_err`: says where the damage is, if the error is damage.
    pub(crate) fn within(place: impl Display) -> impl FnOnce(Self) -> Self {
        move |error| match error {
            Self::Damaged(why) => Self::Damaged(format!("{place}: {why}")),
            other => other,
        }
    }

    /// Like [`Self::within`], for damage that does not name its test yet.
    pub(crate) fn in_test(test: TestId) -> impl FnOnce(Self) -> Self {
        move |error| match &error {
            Self::Damaged(why) if why.starts_with("test ") => error,
            _ => Self::within(format!("test {test}"))(error),
        }
    }

    /// Like [`Self::within`]. The API names a pair by its index, and PGN and pages by its round.
    pub(crate) fn in_pair(test: TestId, index: u64) -> impl FnOnce(Self) -> Self {
        Self::within(fmt::from_fn(move |f| {
            write!(f, "test {test}, pair {index} (round {})", index + 1)
        }))
    }

    /// Adds damage to a list so that the caller can go on, and passes on any other error.
    pub(crate) fn note_damage<T>(
        outcome: Result<T, Self>,
        damage: &mut Vec<String>,
    ) -> Result<Option<T>, Self> {
        match outcome {
            Err(Self::Damaged(why)) => {
                damage.push(why);
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// Fails if the list names any damage.
    pub(crate) fn refuse_damage(damage: &[String]) -> Result<(), Self> {
        match damage {
            [] => Ok(()),
            _ => Err(Self::Damaged(damage.join("; "))),
        }
    }

    pub(crate) fn system(cause: impl ToString) -> Self {
        Self::System({ cause }.to_string())
    }

    /// The HTTP status of this error.
    pub fn http_status(&self) -> StatusCode {
        match (self, self.code()) {
            (Self::TooManyGuesses(_), _) => StatusCode::TOO_MANY_REQUESTS,
            (Self::Unstorable(_), _) => StatusCode::INSUFFICIENT_STORAGE,
            (_, Code::NotFound) => StatusCode::NOT_FOUND,
            (_, Code::InvalidArgument) => StatusCode::BAD_REQUEST,
            (_, Code::Unauthenticated) => StatusCode::UNAUTHORIZED,
            (_, Code::PermissionDenied) => StatusCode::FORBIDDEN,
            (_, Code::ResourceExhausted) => StatusCode::PAYLOAD_TOO_LARGE,
            (_, Code::Aborted | Code::AlreadyExists | Code::FailedPrecondition) => {
                StatusCode::CONFLICT
            }
            (_, Code::Unavailable) => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }

    /// The gRPC code of this error. Trouble with storage is one that callers retry.
    fn code(&self) -> Code {
        match self {
            Self::NoSuchTest(_)
            | Self::NotInTest(..)
            | Self::NoSuchWorker(_)
            | Self::NoSuchAccount(_)
            | Self::NoSuchToken(_)
            | Self::NoSuchWebhook(_)
            | Self::NotInCatalog(..)
            | Self::NoSuchTicket
            | Self::NoSuchInvitation => Code::NotFound,
            Self::Invalid(_) | Self::Submit(_) => Code::InvalidArgument,
            Self::NoToken | Self::UnknownToken | Self::WrongPassword => Code::Unauthenticated,
            Self::Forbidden(_) => Code::PermissionDenied,
            Self::NotJoined | Self::AccessChanged => Code::Aborted,
            Self::NameTaken(_) | Self::SameFile(_) => Code::AlreadyExists,
            Self::TooManyGuesses(_) | Self::OverLimit(_) | Self::Unstorable(_) => {
                Code::ResourceExhausted
            }
            Self::Conflict(_)
            | Self::LastAdmin
            | Self::Protocol(_)
            | Self::Occupied(_)
            | Self::NewerDatabase(_) => Code::FailedPrecondition,
            Self::Crowded(_)
            | Self::System(_)
            | Self::Stalled(_)
            | Self::Database(_)
            | Self::File { .. } => Code::Unavailable,
            Self::Damaged(_) => Code::DataLoss,
        }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        // SQLITE_CORRUPT, its extended code for an index, and SQLITE_NOTADB.
        let is_corrupt = |code: &str| ["11", "779", "26"].contains(&code);
        match &error {
            sqlx::Error::ColumnDecode { .. } => Self::damaged(error),
            sqlx::Error::Database(cause) if cause.code().is_some_and(|it| is_corrupt(&it)) => {
                Self::damaged(cause.message())
            }
            _ => Self::Database(error),
        }
    }
}

impl From<SubmitError> for Error {
    fn from(error: SubmitError) -> Self {
        match error {
            SubmitError::NoGit(_) | SubmitError::Library(_) | SubmitError::Scratch(_) => {
                Self::system(error)
            }
            other => Self::Submit(other),
        }
    }
}

impl From<SettingError> for Error {
    fn from(error: SettingError) -> Self {
        Self::Submit(error.into())
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        Self::new(error.code(), error.to_string())
    }
}
