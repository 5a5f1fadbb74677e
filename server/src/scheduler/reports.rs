//! Taking in pairs.

use std::time::{Duration, Instant};

use elomill_model::Severity;
use elomill_proto::{LeaseId, TestId, WorkerId};

use super::live_test::{LiveTest, WorkerState};
use super::pace::LONGEST_PAIR;
use super::{Effects, PairResult, RefereedPair, Scheduler, StoredPair};

/// Workers are compared at the end of a test, and whenever its pairs have doubled from this many.
/// Looking seldom keeps false alarms rare.
const FIRST_COMPARISON: usize = 512;

/// For each side. An engine with this fault has it in most games, which would flood the log.
const BAD_PVS_LOGGED: u64 = 5;

/// Which pair a worker reports, and under which lease.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairClaim {
    pub worker: WorkerId,
    pub test: TestId,
    pub lease: LeaseId,
    pub index: u64,
}

/// What becomes of a reported pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Admission {
    New,
    /// It is stored already, and was played again for an audit.
    Replay,
    /// It is stored already, so the report is acknowledged and changes nothing.
    Duplicate,
    /// It was never leased to this worker, or the worker has been blocked since.
    NotLeased,
}

impl Scheduler {
    pub fn admission(&self, claim: PairClaim) -> Admission {
        let (worker, lease, index) = (claim.worker, claim.lease, claim.index);
        match self.tests.get(&claim.test) {
            _ if self.blocked.contains(&worker) => Admission::NotLeased,
            Some(test) if test.audits.expects(worker, lease, index) => Admission::Replay,
            Some(test) if test.leases.is_stored(index) => Admission::Duplicate,
            Some(test) if test.leases.covering(worker, lease, index).is_some() => Admission::New,
            _ => Admission::NotLeased,
        }
    }

    /// Stores a pair that took the time `elapsed` to play, and counts those whose turn has come.
    pub fn record(
        &mut self,
        claim: PairClaim,
        pair: RefereedPair,
        elapsed: Duration,
        now: Instant,
    ) -> Admission {
        let (worker, id) = (claim.worker, claim.test);
        let admission = self.admission(claim);
        match admission {
            Admission::New => self.consider_audit(claim, &pair),
            Admission::Replay => self.record_replay(claim, &pair),
            Admission::Duplicate | Admission::NotLeased => {}
        }
        let (Admission::New, Some(test)) = (admission, self.tests.get_mut(&id)) else {
            return admission;
        };
        let has_fault = pair.score.has_fault();
        test.note_bad_pvs(claim.index, &pair, &mut self.effects);
        let is_first = test
            .results
            .contribution(worker)
            .is_none_or(|it| it.tally.pairs() == 0);
        test.store(claim, pair, elapsed, &mut self.effects, now);
        if !test.is_active() {
            return admission;
        }
        if let Some(WorkerState::Ready(pace)) = test.worker_states.get_mut(&worker) {
            pace.last_index = claim.index;
            if has_fault {
                pace.faults_in_a_row += 1;
            } else {
                pace.faults_in_a_row = 0;
                pace.observe(elapsed);
            }
        }
        // After that it changes only as the worker's pairs are counted.
        if is_first {
            test.save_contribution(worker, &mut self.effects);
        }
        let was_waiting = test.results.tune.is_some() && !test.has_free_pairs();
        self.count(id);
        if was_waiting && self.tests.get(&id).is_some_and(LiveTest::has_free_pairs) {
            self.wake_idle_workers();
        }
        admission
    }

    /// Counts the pairs whose turn has come, and tests the verdict after each.
    pub(super) fn count(&mut self, id: TestId) {
        while let Some(test) = self
            .next_to_count(id)
            .and_then(|id| self.tests.get_mut(&id))
        {
            let (id, Some(entry)) = (test.id(), test.results.count_next()) else {
                return;
            };
            test.save_progress(&mut self.effects);
            test.save_contribution(entry.worker, &mut self.effects);
            // Faults are reviewed first, so that a faulty machine's pairs cannot decide the
            // verdict.
            if entry.score.has_fault() && entry.index >= test.resumed_at {
                self.review_faults(entry.worker, id);
            }
            self.review_before_the_end(id);
            if let Some(test) = self.tests.get_mut(&id).filter(|test| test.is_active()) {
                test.settle(&mut self.effects);
            }
            self.end_race_if_won(id);
        }
    }
}

impl LiveTest {
    fn note_bad_pvs(&mut self, index: u64, pair: &RefereedPair, effects: &mut Effects) {
        for (side, flaw) in &pair.bad_pvs {
            self.results.caveats.bad_pv_games[*side] += 1;
            if self.results.caveats.bad_pv_games[*side] <= BAD_PVS_LOGGED {
                let label = &self.spec().origins[*side].label;
                let text = format!("{side} ({label}) in round {}: {flaw}", index + 1);
                self.log(Severity::Warning, text, effects);
            }
        }
    }

    fn store(
        &mut self,
        claim: PairClaim,
        pair: RefereedPair,
        elapsed: Duration,
        effects: &mut Effects,
        now: Instant,
    ) {
        let PairClaim {
            worker,
            test,
            lease,
            index,
        } = claim;
        let keys = pair.openings.iter().flatten();
        let is_repeat = keys
            .filter(|&&key| !self.generated_openings.insert(key))
            .count()
            > 0;
        let leased = self.leases.covering(worker, lease, index);
        let entry = PairResult {
            index,
            worker,
            score: pair.score,
            is_repeat,
            positions: pair.positions,
            fingerprint: Vec::from(pair.fingerprint)
                .first_chunk()
                .copied()
                .map(i64::from_le_bytes),
            time_scale: leased.and_then(|lease| lease.time_scale),
        };
        self.leases.mark_stored(index);
        let cores = f64::from(self.spec().setup.cores_per_game().get());
        effects.changes.pairs.push(StoredPair {
            test,
            entry,
            arrival: self.results.append(entry, self.leases.first_missing()),
            pair,
            core_seconds: cores * elapsed.min(LONGEST_PAIR).as_secs_f64(),
        });

        self.leases.renew(worker, lease, now);
        self.leases.close_complete(worker);
        self.save_leases(effects);
        if let Some(arrivals) = &mut self.arrivals {
            arrivals.add(1.0, now);
        }
    }

    /// Ends the test if its pairs say so.
    fn settle(&mut self, effects: &mut Effects) {
        let conclusion = self.results.conclusion();
        let pairs = self.results.cursor().pairs;
        if conclusion.is_some() || (pairs >= FIRST_COMPARISON && pairs.is_power_of_two()) {
            self.flag_outliers(effects);
        }
        if let Some(conclusion) = conclusion {
            self.conclude(conclusion, effects);
        }
    }
}
