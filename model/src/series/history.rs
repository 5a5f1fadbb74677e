//! Histories: the commits of a branch against one reference, oldest first.

use super::rule::{Findings, all_commits};
use super::{Goals, Member, Part, Report, Rule, Schedule, Series, SeriesStatus};
use crate::State;

pub(super) const RULE: Rule = Rule {
    title: "History",
    member: "Commit",
    has_commits: true,
    schedule: Schedule::InTurn,
    goals: Goals::Elo,
    report: Report::Timeline,
    verdicts: ["passed", "failed"],
    accepts: |parts| all_commits(parts.strip_prefix(&[Part::Reference]).unwrap_or(parts)),
    status,
    adjust: |_, _| {},
    findings: |history| Findings::History {
        timeline: history.timeline.as_ref(),
    },
};

fn status(history: &Series) -> SeriesStatus {
    let tested = || {
        history
            .members
            .iter()
            .enumerate()
            .filter(|(_, it)| it.info.part == Part::Tested)
    };
    let is_measured =
        |commit: &Member| matches!(commit.state(), Some(State::Finished | State::Inconclusive));
    let measured = tested().filter(|(_, commit)| is_measured(commit)).count();
    let open = tested().find(|(_, commit)| !is_measured(commit) && !commit.is_broken());
    // If no commit at all can be played, the series reports the first one's error.
    if let Some((index, commit)) = open.or_else(|| tested().next().filter(|_| measured == 0)) {
        return history.waiting_on(index, &format!("commit {}", commit.info.origin.label));
    }
    let commits = history
        .members
        .iter()
        .filter(|it| it.info.part != Part::Reference)
        .count();
    SeriesStatus::ended(
        State::Finished,
        format!("{measured} of {commits} commits have a result of their own"),
    )
}
