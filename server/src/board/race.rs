//! Races: of a race's variants only the most promising is played, and the first to pass ends it.

use std::time::Instant;

use elomill_proto::TestId;

use super::Board;
use super::share::Candidate;
use super::test::LiveTest;
use crate::{SeriesKind, State};

impl Board {
    /// Leaves of each race the candidate with the highest LLR, which answers for the whole race's
    /// use of the workers.
    pub(super) fn keep_race_leaders(&self, candidates: &mut Vec<Candidate>, now: Instant) {
        let runners: Vec<_> = (candidates.iter())
            .filter_map(|candidate| self.tests.get(&candidate.id))
            .filter_map(|test| Some((test.race()?, test.llr(), test.id())))
            .collect();
        candidates.retain_mut(|candidate| {
            let Some(&(race, llr, id)) = runners.iter().find(|(.., id)| *id == candidate.id) else {
                return true;
            };
            let leads = !runners.iter().any(|&(other_race, other_llr, other)| {
                other_race == race && other_llr.total_cmp(&llr).then(id.cmp(&other)).is_gt()
            });
            if leads {
                candidate.usage = self.variants(race).map(|test| test.usage.sum(now)).sum();
            }
            leads
        });
    }

    /// Whether another variant of this test's race is ahead, and so has the workers.
    pub(super) fn trails_in_race(&self, test: &LiveTest) -> bool {
        let mut rivals = test.race().into_iter().flat_map(|race| self.variants(race));
        rivals.any(|rival| {
            rival.id() != test.id() && rival.is_attended() && rival.llr() >= test.llr()
        })
    }

    /// Stops the other variants if this test has just won a race.
    pub(super) fn end_race_if_won(&mut self, id: TestId) {
        let winner = self
            .tests
            .get(&id)
            .filter(|test| test.progress.state == State::Passed);
        if let Some(race) = winner.and_then(LiveTest::race) {
            self.stop_field(race, &format!("stopped because test {id} won the race"));
        }
    }

    fn variants(&self, race: TestId) -> impl Iterator<Item = &LiveTest> {
        self.tests
            .values()
            .filter(move |test| test.race() == Some(race))
    }
}

impl LiveTest {
    fn race(&self) -> Option<TestId> {
        let membership = self.submitted.membership?;
        (membership.kind == SeriesKind::Race).then_some(membership.series)
    }

    fn llr(&self) -> f64 {
        let sprt = self.spec().goal.sprt();
        sprt.map_or(0.0, |sprt| sprt.llr(self.ledger.total().pentanomial))
    }
}
