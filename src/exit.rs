//! Exit statuses.

use std::io::{self, ErrorKind};

use elomill_model::State;
use elomill_proto::FailureKind;
use elomill_submit::SubmitError;

use crate::call_error::CallError;
use crate::os;

pub const HELP: &str = "Exit status: 0 passed or finished, 1 failed (H0 accepted), \
                        2 bad usage or input, 3 no verdict (error, stopped, cap reached, \
                        or a warning under --strict).";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Failed = 1,
    BadInput = 2,
    NoVerdict = 3,
}

impl Exit {
    pub fn of(state: State, failure: Option<FailureKind>) -> Self {
        use FailureKind::{Bench, Build};
        match (state, failure) {
            (State::Passed | State::Finished, _) => Self::Success,
            (State::Failed, _) => Self::Failed,
            (State::Error, Some(Build | Bench | FailureKind::Option)) => Self::BadInput,
            _ => Self::NoVerdict,
        }
    }

    /// Whatever goes wrong outside a test is the input's fault, unless the coordinator is away
    /// or the user has interrupted the command or closed its terminal.
    pub fn of_error(error: &anyhow::Error) -> Self {
        let is_interruption = |cause: &io::Error| {
            cause.kind() == ErrorKind::Interrupted || os::is_closed_terminal(cause)
        };
        match (error.downcast_ref(), error.downcast_ref()) {
            _ if error.downcast_ref().is_some_and(is_interruption) => Self::NoVerdict,
            (Some(CallError::Unreachable { .. }), _) => Self::NoVerdict,
            (_, Some(SubmitError::Library(cause))) if cause.kind() == ErrorKind::NotConnected => {
                Self::NoVerdict
            }
            _ => Self::BadInput,
        }
    }
}
