//! Chains: each stage starts once the one before has passed or finished.

use super::rule::{Findings, all_tested};
use super::{Goals, Report, Rule, Schedule, Series, SeriesStatus};
use crate::{Spec, State, Test};

pub(super) const RULE: Rule = Rule {
    title: "Chain",
    member: "Stage",
    has_commits: false,
    schedule: Schedule::InTurn,
    goals: Goals::Any,
    report: Report::EachResult,
    verdicts: ["passed", "failed"],
    accepts: all_tested,
    status,
    adjust: carry_over,
    findings: |chain| Findings::Chain {
        params: chain.tests().find_map(Test::params),
    },
};

fn status(chain: &Series) -> SeriesStatus {
    let stages = chain.members.len();
    let is_done = |state| matches!(state, Some(State::Passed | State::Finished));
    if let Some(index) = chain
        .members
        .iter()
        .position(|stage| !is_done(stage.state()))
    {
        return chain.waiting_on(index, &format!("stage {} of {stages}", index + 1));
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
    SeriesStatus {
        focus: stages.checked_sub(1),
        ..SeriesStatus::ended(state, "every stage is through".to_owned())
    }
}

/// Gives dev the values that an earlier stage has tuned.
fn carry_over(chain: &Series, spec: &mut Spec) {
    for stage in chain.tests() {
        spec.setup.engines.dev.set_options(stage.tuned_options());
    }
}
