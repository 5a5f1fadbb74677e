//! Races: of a race's variants only the most promising is played and counted, and the first to pass
//! ends it.

use std::collections::HashMap;
use std::time::Instant;

use elomill_model::{Schedule, State};
use elomill_proto::TestId;

use super::Scheduler;
use super::fair_share::Candidate;
use super::live_test::LiveTest;

impl Scheduler {
    /// Keeps only the candidate with the highest LLR of each race. It is charged with the usage of
    /// all variants, so that a race gets the share of one test.
    pub(super) fn keep_race_leaders(&self, candidates: &mut Vec<Candidate>, now: Instant) {
        let race_of = |candidate: &Candidate| {
            let test = self.tests.get(&candidate.id)?;
            Some((test.race()?, test))
        };
        // While nobody plays the leader nothing can count, so the others get one batch at most.
        candidates.retain(|candidate| {
            race_of(candidate).is_none_or(|(_, test)| self.stalled_leader(test).is_none())
        });
        let mut leaders = HashMap::new();
        for (race, test) in candidates.iter().filter_map(race_of) {
            let leader = leaders.entry(race).or_insert(test);
            if test.is_ahead_of(leader) {
                *leader = test;
            }
        }
        candidates.retain_mut(|candidate| match race_of(candidate) {
            Some((race, test)) if leaders[&race].id() == test.id() => {
                candidate.usage = self.variants(race).map(|test| test.usage.sum(now)).sum();
                true
            }
            Some(_) => false,
            None => true,
        });
    }

    /// The test whose next pair counts next: this one, or the leader of its race. The other variants
    /// wait, so that the winner does not depend on whose pairs arrive first.
    pub(super) fn next_to_count(&self, id: TestId) -> Option<TestId> {
        let test = self.tests.get(&id)?;
        let Some(race) = test.race() else {
            return test.is_active().then_some(id);
        };
        let running =
            (self.variants(race)).filter(|it| it.is_active() && !it.progress.awaits_approval);
        let leader = running.reduce(|leader, it| if it.is_ahead_of(leader) { it } else { leader });
        leader.map(LiveTest::id)
    }

    /// The leader of this variant's race, if the variant's pairs wait for it and nobody plays it.
    pub(super) fn stalled_leader(&self, test: &LiveTest) -> Option<TestId> {
        let leader = (test.results.waiting() > 0).then(|| self.next_to_count(test.id()))??;
        (leader != test.id() && !self.tests.get(&leader)?.has_workers()).then_some(leader)
    }

    /// Whether another variant of this test's race is ahead, and so has the workers.
    pub(super) fn is_behind_in_race(&self, test: &LiveTest) -> bool {
        let mut rivals = test.race().into_iter().flat_map(|race| self.variants(race));
        rivals.any(|rival| {
            rival.id() != test.id()
                && rival.has_workers()
                && rival.results.llr() >= test.results.llr()
        })
    }

    /// Stops the other variants if this test has just won a race.
    pub(super) fn end_race_if_won(&mut self, id: TestId) {
        let winner = self
            .tests
            .get(&id)
            .filter(|test| test.progress.state == State::Passed);
        if let Some(race) = winner.and_then(LiveTest::race) {
            self.stop_series(race, &format!("stopped because test {id} won the race"));
        }
    }

    fn variants(&self, race: TestId) -> impl Iterator<Item = &LiveTest> {
        self.tests
            .values()
            .filter(move |test| test.race() == Some(race))
    }
}

impl LiveTest {
    pub(super) fn race(&self) -> Option<TestId> {
        let membership = self.submitted.membership?;
        match membership.kind.rule().schedule {
            Schedule::LeaderOnly => Some(membership.series),
            Schedule::InTurn | Schedule::Together => None,
        }
    }

    /// Of two that are level, the older is ahead.
    fn is_ahead_of(&self, rival: &Self) -> bool {
        let by_llr = self.results.llr().total_cmp(&rival.results.llr());
        by_llr.then(rival.id().cmp(&self.id())).is_gt()
    }
}
