//! Races: variants of a patch against one base, until the first passes. The board decides which
//! variant is played.

use super::{Course, Series, SeriesKind};
use crate::State;

pub(super) fn course(race: &Series) -> Course {
    let tests = race
        .members
        .iter()
        .enumerate()
        .filter_map(|(place, it)| Some((place, it.test.as_ref()?)));
    let passed = tests.filter(|(_, test)| test.progress.state == State::Passed);
    if let Some((place, test)) = passed.min_by_key(|(_, test)| test.ended_at) {
        let summary = format!("{} (test {}) won", race.members[place].title(), test.id);
        return Course {
            focus: Some(place),
            found: vec![place],
            ..Course::ended(State::Passed, summary)
        };
    }
    let all_failed = || {
        Course::ended(
            State::Failed,
            format!("all {} variants failed", race.members.len()),
        )
    };
    race.waiting_on_all(super::Member::title)
        .unwrap_or_else(all_failed)
}

impl Series {
    /// The chance that a race has a winner although every variant is only as good as the lower
    /// bound. The variants' games are independent.
    pub fn false_pass_rate(&self) -> Option<f64> {
        let sprts = self.tests().filter_map(|test| test.spec.goal.sprt());
        let none_passes: f64 = sprts.map(|sprt| 1.0 - sprt.alpha()).product();
        (self.kind == SeriesKind::Race).then_some(1.0 - none_passes)
    }
}
