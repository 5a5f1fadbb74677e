//! The reasons that a worker gives for leaving a test.

use std::fmt::Display;

use elomill_arena::{Side, StartError};
use elomill_proto::{Failure, FailureKind};

/// This machine could not do `what`, through no fault of the engines.
pub fn machine(what: impl Display, error: impl Display) -> Failure {
    unfit(format!(
        "the worker could not {what}: {error}\n\
         Check that machine's log, its free disk space and its data folder."
    ))
}

/// The test does not suit this machine, though it may suit others.
pub fn unfit(message: String) -> Failure {
    Failure {
        kind: FailureKind::Machine,
        side: None,
        message,
    }
}

/// One side's engine failed. The message is the side's name, then `detail`.
pub fn engine(kind: FailureKind, side: Side, detail: impl Display) -> Failure {
    Failure {
        kind,
        side: Some(side),
        message: format!("{side} {detail}"),
    }
}

/// One side's engine did not start, or did not take its options.
pub fn start(side: Side, error: &StartError) -> Failure {
    if error.is_bad_option() {
        let detail = format!("cannot play with these settings: {}", error.without_path());
        engine(FailureKind::Option, side, detail)
    } else {
        engine(FailureKind::Start, side, format!("did not start: {error}"))
    }
}
