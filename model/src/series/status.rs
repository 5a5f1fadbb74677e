//! Where a series stands, and what its rules have in common.

use elomill_proto::FailureKind;

use super::{Member, Series};
use crate::State;

/// Where a series stands. Members are named by their indices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SeriesStatus {
    /// Its stage.
    pub state: State,
    /// What it has found, or is doing, in a sentence without its full stop.
    pub summary: String,
    /// The member that is being played, or that has decided the state.
    pub focus: Option<usize>,
    /// A race's winner, or the commits among which a bisection has found the loss.
    pub found: Vec<usize>,
    /// The members whose turn has come.
    #[doc(hidden)]
    pub due: Vec<usize>,
}

impl SeriesStatus {
    pub(super) fn ended(state: State, summary: String) -> Self {
        Self {
            state,
            summary,
            ..Self::default()
        }
    }

    /// The status of a series that is about to start this member, which is `what`.
    pub(super) fn starting(index: usize, what: &str) -> Self {
        Self {
            state: State::Running,
            summary: format!("{what} is next"),
            due: vec![index],
            ..Self::default()
        }
    }
}

impl Series {
    /// The status of a series that cannot go on until this member, which is `what`, has a result.
    pub(super) fn waiting_on(&self, index: usize, what: &str) -> SeriesStatus {
        let Some(test) = self.test_at(Some(index)) else {
            return SeriesStatus::starting(index, what);
        };
        let (id, state) = (test.id, test.progress.state);
        let reason = test
            .progress
            .reason
            .as_deref()
            .and_then(|it| it.lines().next())
            .unwrap_or_default();
        let news = match state {
            _ if test.awaits_approval() => "waits for approval".to_owned(),
            State::Pending | State::Running => "is running".to_owned(),
            State::Stopped => format!("was {reason}"),
            State::Error => format!("ended in an error: {reason}"),
            State::Inconclusive => format!("is inconclusive: {reason}"),
            verdict => verdict.to_string(),
        };
        SeriesStatus {
            state: if state.is_active() {
                State::Running
            } else {
                state
            },
            summary: format!("{what} (test {id}) {news}"),
            focus: Some(index),
            ..SeriesStatus::default()
        }
    }

    /// The status of a series whose members all play at once, unless each has a result.
    pub(super) fn waiting_on_all(&self, what: impl Fn(&Member) -> String) -> Option<SeriesStatus> {
        let indices = |wanted: fn(Option<State>) -> bool| {
            (0..self.members.len()).filter(move |&index| wanted(self.members[index].state()))
        };
        let is_played = |&index: &usize| {
            self.test_at(Some(index))
                .is_some_and(|it| it.activity.workers > 0)
        };
        let active = || indices(|state| state.is_some_and(State::is_active));
        // A wrong option in one test stops the others, so it is the cause to report.
        let has_bad_option = |&index: &usize| {
            self.test_at(Some(index))
                .is_some_and(|it| it.progress.failure == Some(FailureKind::Option))
        };
        let mut unfinished = indices(|state| state.is_none())
            .chain(active().filter(is_played))
            .chain(active())
            .chain(indices(|state| state == Some(State::Error)).filter(has_bad_option))
            .chain(indices(|state| state == Some(State::Stopped)))
            .chain(indices(|state| state == Some(State::Error)))
            .chain(indices(|state| state == Some(State::Inconclusive)));
        let index = unfinished.next()?;
        Some(SeriesStatus {
            due: indices(|state| state.is_none()).collect(),
            ..self.waiting_on(index, &what(&self.members[index]))
        })
    }
}
