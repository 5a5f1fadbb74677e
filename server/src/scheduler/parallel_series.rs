//! Series whose tests are all active at once, such as races and gauntlets.

use std::{collections::HashMap, num::NonZeroU64};

use elomill_model::{Schedule, State};
use elomill_proto::{FailureKind, TestId, WorkerId};

use super::fair_share::Candidate;
use super::live_test::LiveTest;
use super::{Membership, Scheduler};

/// Few enough for a worker to keep them all prepared, beside other tests.
const MEMBERS_PER_WORKER: usize = 8;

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

    /// Keeps a worker to the members of a large series that it has prepared, until one of them has no
    /// more pairs. Taking turns among all would cost a preparation for each batch.
    pub(super) fn keep_to_few_members(&self, worker: WorkerId, candidates: &mut Vec<Candidate>) {
        let member = |candidate: &Candidate| {
            let test = self
                .tests
                .get(&candidate.id)
                .filter(|it| !it.is_unprepared())?;
            let Membership { series, kind, .. } = test.submitted.membership?;
            let is_held = test.worker_states.contains_key(&worker);
            (kind.rule().schedule == Schedule::Together).then_some((series, is_held))
        };
        let mut held = HashMap::<_, usize>::new();
        for (series, is_held) in candidates.iter().filter_map(member) {
            *held.entry(series).or_default() += usize::from(is_held);
        }
        candidates.retain(|it| {
            member(it).is_none_or(|(series, is_held)| is_held || held[&series] < MEMBERS_PER_WORKER)
        });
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
