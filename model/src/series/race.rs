//! Races: variants of a patch against one base, until the first passes. The scheduler decides which
//! variant is played.

use super::rule::{Findings, all_tested};
use super::{Goals, Report, Rule, Schedule, Series, SeriesStatus};
use crate::{State, Test};

pub(super) const RULE: Rule = Rule {
    title: "Race",
    member: "Variant",
    has_commits: false,
    schedule: Schedule::LeaderOnly,
    goals: Goals::Sprt,
    report: Report::Table,
    verdicts: ["passed", "failed"],
    accepts: all_tested,
    status,
    adjust: |_, _| {},
    findings: |race| Findings::Race {
        winner: race.winner().map(|test| test.id),
        false_pass_rate: race.false_pass_rate(),
    },
};

fn status(race: &Series) -> SeriesStatus {
    let tests = race
        .members
        .iter()
        .enumerate()
        .filter_map(|(index, it)| Some((index, it.test.as_ref()?)));
    let passed = tests.filter(|(_, test)| test.progress.state == State::Passed);
    if let Some((index, test)) = passed.min_by_key(|(_, test)| test.ended_at) {
        let summary = format!("{} (test {}) won", race.members[index].title(), test.id);
        return SeriesStatus {
            focus: Some(index),
            found: vec![index],
            ..SeriesStatus::ended(State::Passed, summary)
        };
    }
    let all_failed = || {
        SeriesStatus::ended(
            State::Failed,
            format!("all {} variants failed", race.members.len()),
        )
    };
    race.waiting_on_all(super::Member::title)
        .unwrap_or_else(all_failed)
}

impl Series {
    /// The test that has won a race.
    pub fn winner(&self) -> Option<&Test> {
        let first = self.status().found.first().copied();
        self.test_at(first.filter(|_| self.kind.rule().schedule == Schedule::LeaderOnly))
    }

    /// The chance that a race has a winner although every variant is only as good as the lower
    /// bound. The variants' games are independent.
    pub fn false_pass_rate(&self) -> Option<f64> {
        let sprts = self.tests().filter_map(|test| test.spec.goal.sprt());
        let none_passes: f64 = sprts.map(|sprt| 1.0 - sprt.alpha()).product();
        (self.kind.rule().schedule == Schedule::LeaderOnly).then_some(1.0 - none_passes)
    }
}
