//! What keeps a worker from a test.

use std::{num::NonZeroU32, time::Duration};

use elomill_model::Standing;
use elomill_proto::WorkerId;

use super::capacity::{UnmetNeed, bearable_stall, games_at_once};
use super::faults::machine_failure;
use super::live_test::LiveTest;
use super::pace::Pace;
use super::{Policy, Scheduler, WorkerRecord};

/// After so many pairs in a row with a fault, a worker gets no more until those have been judged.
const FAULTS_TO_PAUSE: u32 = 10;

/// Why a worker is not given a test. They are sorted by how near the worker came to playing it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(super) enum Ineligible {
    #[error("waits for approval")]
    Unapproved,
    #[error("is not followed by any command")]
    Unwatched,
    #[error("is someone else's, and this worker runs only its own user's")]
    OtherOwner,
    #[error("needs {0}")]
    UnmetNeed(#[from] UnmetNeed),
    #[error(
        "has sent this worker away; if its build failed, the test's author can let it try again with `elomill resume`"
    )]
    Blocked,
    #[error(
        "has a clock that bears stalls of {bearable} ms, and this machine has lately had several \
         of {stall} ms; close other programs, or lend fewer cores"
    )]
    Unsteady { stall: u128, bearable: u128 },
    #[error("needs no second figure for this model of processor")]
    Timed,
    #[error("must count this worker's failed games first")]
    FaultsPending,
    #[error("has handed out its last pairs")]
    AllLeased,
}

impl Scheduler {
    pub fn note_stall(&mut self, worker: WorkerId, stall: Duration) {
        if let Some(online) = self.workers.get_mut(&worker) {
            online.record.stall = stall;
        }
    }

    /// On one person's machine no other worker will come, so a test that does not fit must fail.
    pub(super) fn fail_unplayable_local_tests(&mut self, worker: WorkerId) {
        let online = self.workers.get(&worker);
        let Some(online) = online.filter(|_| self.policy.followed_only) else {
            return;
        };
        let record = online.record.clone();
        for id in self.tests.keys().copied().collect::<Vec<_>>() {
            let Some(test) = self.tests.get_mut(&id).filter(|test| test.is_active()) else {
                continue;
            };
            match test.eligibility(worker, &record, &self.policy) {
                Err(Ineligible::UnmetNeed(need)) => {
                    let message = format!(
                        "the test needs {need}, which this machine does not offer. Provide it, \
                         or change the test's settings"
                    );
                    self.decline(worker, id, machine_failure(message));
                }
                Err(Ineligible::Blocked) if test.results.standing(worker) == Standing::Excluded => {
                    let reason = format!(
                        "this machine is excluded from the test; `elomill restore {id} {worker}` \
                         lets it play again"
                    );
                    test.fail(machine_failure(reason), &mut self.effects);
                }
                _ => {}
            }
        }
    }
}

impl LiveTest {
    /// The games at once that the worker could play now.
    pub(super) fn eligibility(
        &self,
        worker: WorkerId,
        record: &WorkerRecord,
        policy: &Policy,
    ) -> Result<NonZeroU32, Ineligible> {
        if self.progress.awaits_approval {
            return Err(Ineligible::Unapproved);
        }
        if policy.followed_only && self.watchers == 0 {
            return Err(Ineligible::Unwatched);
        }
        // A worker inside `elomill test` has no sandbox, so it must not be given a team's code.
        if record.machine.local && record.owner != self.submitted.author {
            return Err(Ineligible::OtherOwner);
        }
        if self.blocks(worker) {
            return Err(Ineligible::Blocked);
        }
        let games_at_once = games_at_once(&self.submitted.spec, record)?;
        if self.spec().goal.speed_seconds().is_some() {
            let is_timed = self.has_timer_for(&record.machine.cpu, worker);
            return (!is_timed)
                .then_some(games_at_once)
                .ok_or(Ineligible::Timed);
        }
        // A local test has no other machine to wait for.
        let time_scale = self.pace(worker).map_or(1.0, |pace| pace.time_scale);
        if let Some(bearable) = bearable_stall(&self.spec().setup, time_scale)
            && record.stall > bearable
            && !record.machine.local
        {
            let (stall, bearable) = (record.stall.as_millis(), bearable.as_millis());
            return Err(Ineligible::Unsteady { stall, bearable });
        }
        // Faults are judged as they are counted, and an engine that fails at once would use up the
        // book by then. So the worker pauses, unless the next pair to count is free, which it may
        // have to play itself.
        let missing = self.leases.first_missing();
        let must_pause =
            |it: Pace| it.faults_in_a_row >= FAULTS_TO_PAUSE && it.last_index > missing;
        if self.pace(worker).is_some_and(must_pause) && !self.leases.is_free(missing) {
            return Err(Ineligible::FaultsPending);
        }
        self.has_free_pairs()
            .then_some(games_at_once)
            .ok_or(Ineligible::AllLeased)
    }

    pub(super) fn has_free_pairs(&self) -> bool {
        self.leases
            .free_below(self.results.index_limit())
            .next()
            .is_some()
    }
}
