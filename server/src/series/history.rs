//! Histories: the commits of a branch against one reference, oldest first.

use super::{Course, Member, Part, Series};
use crate::State;

pub(super) fn course(history: &Series) -> Course {
    let tested = || {
        history
            .members
            .iter()
            .enumerate()
            .filter(|(_, it)| it.duty.part == Part::Tested)
    };
    let is_measured =
        |commit: &Member| matches!(commit.state(), Some(State::Finished | State::Inconclusive));
    let measured = tested().filter(|(_, commit)| is_measured(commit)).count();
    let open = tested().find(|(_, commit)| !is_measured(commit) && !commit.is_broken());
    // If no commit at all can be played, the first one's error is the news.
    if let Some((place, commit)) = open.or_else(|| tested().next().filter(|_| measured == 0)) {
        return history.waiting_on(place, &format!("commit {}", commit.duty.origin.label));
    }
    let commits = history
        .members
        .iter()
        .filter(|it| it.duty.part != Part::Reference)
        .count();
    Course::ended(
        State::Finished,
        format!("{measured} of {commits} commits have a result of their own"),
    )
}
