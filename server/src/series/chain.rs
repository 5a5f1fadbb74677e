//! Chains: each stage starts once the one before has passed or finished.

use super::{Course, Series};
use crate::{Spec, State, Test};

pub(super) fn course(chain: &Series) -> Course {
    let stages = chain.members.len();
    let is_done = |state| matches!(state, Some(State::Passed | State::Finished));
    if let Some(place) = chain
        .members
        .iter()
        .position(|stage| !is_done(stage.state()))
    {
        return chain.waiting_on(place, &format!("stage {} of {stages}", place + 1));
    }
    let has_verdict = chain
        .members
        .iter()
        .any(|stage| stage.state() == Some(State::Passed));
    let state = if has_verdict {
        State::Passed
    } else {
        State::Finished
    };
    Course {
        focus: stages.checked_sub(1),
        ..Course::ended(state, "every stage is through".to_owned())
    }
}

/// Gives dev the values that an earlier stage has tuned.
pub(super) fn carry_over(earlier: &[&Test], spec: &mut Spec) {
    for stage in earlier {
        spec.setup.engines.dev.set_options(stage.tuned_options());
    }
}
