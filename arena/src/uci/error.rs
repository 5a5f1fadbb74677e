//! The ways in which an engine fails.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use super::options::OptionError;
use crate::Ending;

/// An engine that could not be made ready to play.
#[derive(Debug, thiserror::Error)]
#[error("{} {cause}{}", program.display(), stderr_note(stderr))]
pub struct StartError {
    pub(super) program: PathBuf,
    pub(super) cause: StartCause,
    pub(super) stderr: String,
}

impl StartError {
    /// Whether the test asks for an option, a value or a variant that the engine does not have.
    /// Trying again, here or on another machine, would not help.
    pub fn is_bad_option(&self) -> bool {
        matches!(self.cause, StartCause::Option(_))
    }

    /// The message with "it" for the program, whose path may mean nothing to the reader.
    pub fn without_path(&self) -> String {
        format!("it {}{}", self.cause, stderr_note(&self.stderr))
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum StartCause {
    #[error("cannot be started: {}; {}", .0, spawn_remedy(.0))]
    Spawn(io::Error),
    #[error("is a folder; name the engine's executable")]
    Folder,
    #[error("cannot run in {}, which is not a directory; create it or choose another", .0.display())]
    NoWorkingDir(PathBuf),
    #[error("ended ({0}) before it said {1}; {remedy}", remedy = exit_remedy(*.0))]
    Exited(ExitStatus, &'static str),
    #[error(
        "did not say {1} within {0:?}; check that it is a UCI engine and flushes its output, \
         or raise --startup-timeout"
    )]
    TimedOut(Duration, &'static str),
    #[error("was stopped before it was ready")]
    Aborted,
    #[error(transparent)]
    Option(#[from] Box<OptionError>),
}

/// An engine that failed to evaluate a position. Its process is gone.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SearchError {
    /// It did not get ready for a new game.
    #[error(transparent)]
    NotReady(#[from] StartError),
    /// It failed during the search.
    #[error(
        "the engine {summary}{}\nTo try it again: {replay}",
        stderr_note(stderr)
    )]
    Failed {
        /// What happened.
        summary: String,
        /// The end of its standard error.
        stderr: String,
        /// A shell command that repeats the search.
        replay: String,
    },
}

/// Why a search gave no move.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant has its message")]
pub enum Fault {
    #[error("had {had:.1?} for its move and {}", overrun_note(*answered_after, *had))]
    Overtime {
        had: Duration,
        answered_after: Option<Duration>,
    },
    #[error("sent \"bestmove\" with no move")]
    NoMove,
    #[error("played the illegal move {0:?}")]
    IllegalMove(String),
    #[error("ended ({0}) instead of moving")]
    Crash(ExitStatus),
    #[error("did not say {1} within {0:?}")]
    Stall(Duration, &'static str),
    #[error("was stopped")]
    Aborted,
}

impl Fault {
    /// How the game ends; an aborted game has no ending.
    pub fn ending(&self) -> Option<Ending> {
        match self {
            Self::Overtime { .. } => Some(Ending::TimeLoss),
            Self::NoMove | Self::IllegalMove(_) => Some(Ending::IllegalMove),
            Self::Crash(_) => Some(Ending::Crash),
            Self::Stall(..) => Some(Ending::Stall),
            Self::Aborted => None,
        }
    }
}

fn overrun_note(answered_after: Option<Duration>, had: Duration) -> String {
    match answered_after {
        Some(time) => format!("answered {:.1?} late", time.saturating_sub(had)),
        None => "was still silent well after that".to_owned(),
    }
}

fn exit_remedy(status: ExitStatus) -> &'static str {
    const MISSING_DLL: u32 = 0xc000_0135;
    if status.code() == Some(MISSING_DLL.cast_signed()) {
        "a DLL that it needs is missing; put that beside it or on PATH, or link it with -static"
    } else {
        "run it by hand to see that it works on this machine"
    }
}

fn spawn_remedy(error: &io::Error) -> &'static str {
    match error.kind() {
        ErrorKind::NotFound => "check the path, and for a script its #! line",
        ErrorKind::PermissionDenied => "check that it is a file and executable (chmod +x)",
        _ => "check that it is a program for this machine",
    }
}

fn stderr_note(stderr: &str) -> String {
    if stderr.is_empty() {
        String::new()
    } else {
        format!("\nThe end of its standard error:\n{stderr}")
    }
}
