//! The field of a race or a gauntlet, whose tests are all active at once.

use std::num::NonZeroU64;

use elomill_model::{Schedule, State};
use elomill_proto::{FailureKind, TestId};

use super::Board;
use super::share::Candidate;
use super::test::LiveTest;

impl Board {
    /// Leaves of each field the entrants that no worker has prepared yet, if there are any, so that
    /// a mistake in one shows before the games.
    pub(super) fn keep_untried_entrants(&self, candidates: &mut Vec<Candidate>) {
        let test = |candidate: &Candidate| self.tests.get(&candidate.id);
        let untried = candidates
            .iter()
            .filter_map(test)
            .filter(|it| it.is_untried());
        let fields: Vec<_> = untried.filter_map(LiveTest::field).collect();
        let must_wait = |it: &LiveTest| {
            !it.is_untried() && it.field().is_some_and(|field| fields.contains(&field))
        };
        candidates.retain(|candidate| !test(candidate).is_some_and(must_wait));
    }

    /// Stops the rest of its field if this test has ended over an option that its engine lacks.
    pub(super) fn end_field_if_mistyped(&mut self, id: TestId) {
        let mistyped = self.tests.get(&id).filter(|test| test.has_bad_option());
        if let Some(field) = mistyped.and_then(LiveTest::field) {
            self.stop_field(
                field,
                &format!("stopped because test {id} has a wrong option"),
            );
        }
    }

    /// The speed to which another test of this one's field scales its clocks, if both have one base.
    pub(super) fn speed_in_field(&self, id: TestId) -> Option<NonZeroU64> {
        let test = self.tests.get(&id)?;
        let (field, base) = (test.field()?, &test.spec().setup.engines.base.program);
        let mut others = self.tests.values().filter(|other| {
            other.field() == Some(field) && other.spec().setup.engines.base.program == *base
        });
        others.find_map(|other| other.progress.bench?.nps)
    }

    pub(super) fn stop_field(&mut self, field: TestId, reason: &str) {
        for test in self.tests.values_mut() {
            if test.field() == Some(field) && test.is_active() {
                test.stop(reason.to_owned(), &mut self.effects);
            }
        }
    }
}

impl LiveTest {
    fn field(&self) -> Option<TestId> {
        let membership = self.submitted.membership?;
        (membership.kind.rule().schedule != Schedule::InTurn).then_some(membership.series)
    }

    fn is_untried(&self) -> bool {
        self.progress.bench.is_none() && !self.is_attended()
    }

    fn has_bad_option(&self) -> bool {
        self.progress.state == State::Error && self.progress.failure == Some(FailureKind::Option)
    }
}
