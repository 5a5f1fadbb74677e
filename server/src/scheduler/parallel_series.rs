//! Series whose tests are all active at once, such as races and gauntlets.

use std::num::NonZeroU64;

use elomill_model::{Schedule, State};
use elomill_proto::{FailureKind, TestId};

use super::Scheduler;
use super::fair_share::Candidate;
use super::live_test::LiveTest;

impl Scheduler {
    /// While a series has tests that no worker has prepared, drops its other tests from the
    /// candidates, so that a mistake in any of them shows before games are spent.
    pub(super) fn prefer_unprepared(&self, candidates: &mut Vec<Candidate>) {
        let test = |candidate: &Candidate| self.tests.get(&candidate.id);
        let unprepared = candidates
            .iter()
            .filter_map(test)
            .filter(|it| it.is_unprepared());
        let all_series: Vec<_> = unprepared.filter_map(LiveTest::parallel_series).collect();
        let must_wait = |it: &LiveTest| {
            !it.is_unprepared()
                && it
                    .parallel_series()
                    .is_some_and(|series| all_series.contains(&series))
        };
        candidates.retain(|candidate| !test(candidate).is_some_and(must_wait));
    }

    /// Stops the rest of its series if this test has ended over an option that its engine lacks.
    pub(super) fn end_series_if_bad_option(&mut self, id: TestId) {
        let failed = self.tests.get(&id).filter(|test| test.has_bad_option());
        if let Some(series) = failed.and_then(LiveTest::parallel_series) {
            let reason = format!("stopped because test {id} has a wrong option");
            self.stop_series(series, &reason);
        }
    }

    /// The speed to which another test of this one's series scales its clocks, if both measure the
    /// same engines.
    pub(super) fn speed_in_series(&self, id: TestId) -> Option<NonZeroU64> {
        let test = self.tests.get(&id)?;
        let series = test.parallel_series()?;
        let timed = test.submitted.spec.frozen.timed_engines(&test.spec().setup);
        let mut others = self.tests.values().filter(|other| {
            other.parallel_series() == Some(series)
                && other
                    .submitted
                    .spec
                    .frozen
                    .timed_engines(&other.spec().setup)
                    == timed
        });
        others.find_map(|other| other.progress.bench?.nps)
    }

    pub(super) fn stop_series(&mut self, series: TestId, reason: &str) {
        for test in self.tests.values_mut() {
            if test.parallel_series() == Some(series) && test.is_active() {
                test.stop(reason.to_owned(), &mut self.effects);
            }
        }
    }
}

impl LiveTest {
    fn parallel_series(&self) -> Option<TestId> {
        let membership = self.submitted.membership?;
        match membership.kind.rule().schedule {
            Schedule::Together | Schedule::LeaderOnly => Some(membership.series),
            Schedule::InTurn => None,
        }
    }

    fn is_unprepared(&self) -> bool {
        self.progress.bench.is_none() && !self.has_workers()
    }

    fn has_bad_option(&self) -> bool {
        self.progress.state == State::Error && self.progress.failure == Some(FailureKind::Option)
    }
}
