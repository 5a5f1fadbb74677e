//! The status that a revision has earned. No I/O.

use elomill_arena::fold;
use elomill_model::{Job, State, Test};
use elomill_submit::PullRequestRules;

use super::api::{Status, StatusState};
use super::record::{Hold, Record, Run};

/// Of equal engines, one hardly ever loses this many games more than twice its wins.
const CHANCE_LOSSES: u64 = 8;

/// A run with its test or series, unless that was deleted.
pub(super) struct Played {
    pub run: Run,
    pub job: Option<Job>,
}

impl Played {
    pub fn state(&self) -> Option<State> {
        self.job.as_ref().map(Job::state)
    }

    pub fn is_active(&self) -> bool {
        self.state().is_some_and(State::is_active)
    }

    /// Each preset whose test has been started.
    pub fn stages(&self) -> impl Iterator<Item = (&String, &Test)> {
        self.run
            .chain
            .iter()
            .zip(self.job.iter().flat_map(Job::tests))
    }

    /// The node count that a worker has measured on both sides. A commit's message could lie.
    pub fn same_bench(&self) -> Option<u64> {
        let nodes = self.stages().next()?.1.progress.bench?.nodes;
        nodes
            .dev
            .filter(|&count| count > 0 && nodes.dev == nodes.base)
    }

    /// Whether the benches are equal, and the first games agree: a bench does not run all the code
    /// that a game does.
    pub fn needs_no_games(&self) -> bool {
        let plays_alike = |(_, test): (_, &Test)| {
            let tally = test.progress.tally;
            tally.games() > 0
                && tally.faults() == 0
                && tally.losses <= 2 * tally.wins + CHANCE_LOSSES
        };
        self.run.may_skip
            && self.same_bench().is_some()
            && self
                .stages()
                .find(|it| it.1.spec.goal.compares())
                .is_some_and(plays_alike)
    }

    /// While the forge is down nothing stops the games, so they may have come to a verdict.
    pub fn is_skipped(&self) -> bool {
        self.needs_no_games() && !self.is_active() && self.state() != Some(State::Error)
    }
}

/// Whether any of these runs has failed, before the last.
pub(super) fn has_failed_before(played: &[Played]) -> bool {
    played
        .iter()
        .rev()
        .skip(1)
        .any(|it| it.state() == Some(State::Failed) && !it.is_skipped())
}

/// The status of an open request whose revision has had these runs; none if there is nothing to say.
pub(super) fn status(
    record: &Record,
    rules: Option<&PullRequestRules>,
    played: &[Played],
    site: &str,
) -> Option<Status> {
    let revision = record.pull.revision.clone();
    // What holds up the next chain matters more than that the last was cancelled.
    let last = played
        .last()
        .filter(|it| !it.run.is_cancelled || record.hold.is_none());
    let (state, description) = match (rules.zip(last), &record.hold) {
        (Some((rules, last)), _) => of_runs(last, played, record.required(rules)),
        (None, Some(Hold::Approval(_))) => (
            StatusState::Pending,
            "Waits for a maintainer's approval".to_owned(),
        ),
        (None, Some(Hold::Delay)) => (StatusState::Pending, "Waits to be started".to_owned()),
        (None, Some(Hold::Refusal { .. })) => (StatusState::Error, "Cannot be tested".to_owned()),
        (None, None) if record.has_status() => {
            (StatusState::Pending, "Waits for a command".to_owned())
        }
        (None, None) => return None,
    };
    let job = played.last().and_then(|it| it.job.as_ref());
    Some(Status {
        revision,
        state,
        description,
        link: job.map(|job| format!("{site}{}", job.path())),
    })
}

fn of_runs(last: &Played, played: &[Played], required: Option<&[String]>) -> (StatusState, String) {
    let required = required.unwrap_or(&last.run.chain);
    // The stages may have been played in separate runs. The latest result of each counts.
    let result = |preset: &String| {
        let stages = played
            .iter()
            .flat_map(Played::stages)
            .filter(|it| fold(it.0) == fold(preset));
        let states = stages.map(|it| it.1.progress.state);
        states.filter(|&state| state != State::Stopped).last()
    };
    let results: Vec<_> = required.iter().map(result).collect();
    let is_through = results
        .iter()
        .all(|it| matches!(it, Some(State::Passed | State::Finished)));
    let (chain, required) = (last.run.chain.join(","), required.join(","));
    // A recount can reopen an earlier stage.
    let open = last
        .stages()
        .find(|it| !matches!(it.1.progress.state, State::Passed | State::Finished));
    let stage = open.or(last.stages().last()).map_or(&chain, |it| it.0);
    match last.state() {
        None => (
            StatusState::Error,
            format!("The test of {chain} was deleted"),
        ),
        Some(State::Pending | State::Running) => {
            (StatusState::Pending, format!("Testing at {stage}"))
        }
        _ if last.is_skipped() => (
            StatusState::Success,
            "The search is unchanged, and needs no test".to_owned(),
        ),
        Some(State::Failed) => (StatusState::Failure, format!("Failed {stage}")),
        Some(State::Inconclusive) => (StatusState::Error, format!("Inconclusive at {stage}")),
        Some(State::Error) => (StatusState::Error, format!("Ended in an error at {stage}")),
        _ if is_through && results.contains(&Some(State::Passed)) => {
            let has_warnings = played.iter().any(|it| {
                !it.run.warnings.is_empty() || it.stages().any(|stage| !stage.1.warnings.is_empty())
            });
            let caveat = match (has_failed_before(played), has_warnings) {
                (true, _) => ", after a failure",
                (false, true) => ", with warnings",
                (false, false) => "",
            };
            (StatusState::Success, format!("Passed {required}{caveat}"))
        }
        Some(State::Stopped) => (StatusState::Error, format!("Stopped at {stage}")),
        _ if is_through => (
            StatusState::Pending,
            format!("No verdict, as {required} has no SPRT"),
        ),
        Some(state) => (
            StatusState::Pending,
            format!("The gate is {required}; only {chain} has {state}"),
        ),
    }
}
