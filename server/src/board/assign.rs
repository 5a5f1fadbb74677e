//! Answering a worker that asks for work.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use elomill_proto::v1::assignment::Trial;
use elomill_proto::{BenchPlan, LeaseId, Location, Program, TestId, WorkerId};

use super::fit::{Misfit, games_at_once};
use super::pace::{Pace, guess_pair_time};
use super::share::{Candidate, choose};
use super::test::{LiveTest, Seat};
use super::vetting::machine_failure;
use super::{Board, Lease, Policy, WorkerRecord};
use crate::{Error, Spec, Standing, State};

/// An idle worker is woken when there is a new test, so it need hardly ask.
const IDLE_RETRY: Duration = Duration::from_secs(30);
/// At the end of a test it asks often, in case another worker is slow, but all idle workers
/// together ask no more than 500 times a second.
const ENDGAME_RETRY: Duration = Duration::from_millis(500);
const ENDGAME_RETRY_PER_WORKER: Duration = Duration::from_millis(2);
/// A worker with none of a test's last pairs takes them over from one that has been quiet for this
/// long, plus the time of two of its own pairs.
const TAKEOVER_DELAY: Duration = Duration::from_secs(1);

/// What a worker is to do next.
#[derive(Clone, Debug)]
pub(crate) enum Assignment {
    Prepare {
        test: TestId,
        spec: Arc<Spec>,
        games_at_once: NonZeroU32,
        bench: BenchPlan,
    },
    Batch {
        test: TestId,
        lease: LeaseId,
        pairs: Range<u64>,
        time_scale: f64,
        /// For a tune, one for each pair.
        trials: Vec<Trial>,
    },
    Idle {
        reason: String,
        retry: Duration,
    },
}

/// Why a worker is not given a test. A later one leaves it nearer to playing.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(super) enum Obstacle {
    #[error("waits for approval")]
    Unapproved,
    #[error("is not followed by any command")]
    Unfollowed,
    #[error("is someone else's, and this worker runs only its own user's")]
    Foreign,
    #[error("needs {0}")]
    Misfit(#[from] Misfit),
    #[error("has sent this worker away")]
    Barred,
    #[error("has handed out its last pairs")]
    AllLent,
}

impl Board {
    /// `held` are the leases that the worker still works on; `lease` names the new one, if any.
    pub fn assign(
        &mut self,
        worker: WorkerId,
        held: &[LeaseId],
        lease: LeaseId,
        now: Instant,
    ) -> Result<Assignment, Error> {
        self.reclaim_for(worker, held, now);
        self.fail_local_misfits(worker);

        let assignment = match self.choose_test(worker, now)? {
            Ok((id, games_at_once)) => self.assign_test(id, worker, games_at_once, lease, now)?,
            Err(obstacles) => idle(&obstacles, self.workers.len()),
        };
        self.charge(worker, &assignment, now);
        if let Some(online) = self.workers.get_mut(&worker) {
            online.idle = match &assignment {
                Assignment::Idle { reason, .. } => Some(reason.clone()),
                _ => None,
            };
        }
        Ok(assignment)
    }

    /// Frees what the worker has let go of, and the last pairs of a test that others are slow with.
    fn reclaim_for(&mut self, worker: WorkerId, held: &[LeaseId], now: Instant) {
        for test in self.tests.values_mut() {
            test.leases.close_complete(worker);
            test.leases.keep_only(worker, held);
            // A worker asks for nothing while it prepares, so that order never reached it.
            if let Some(Seat::Preparing { .. }) = test.seats.get(&worker) {
                test.seats.remove(&worker);
            }
            if !test.leases.is_holder(worker) && !test.has_free_pairs() && !test.bars(worker) {
                let pair_time = match test.seats.get(&worker) {
                    Some(Seat::Ready(pace)) => Some(pace.pair_time),
                    Some(Seat::Returned) => Some(guess_pair_time(&test.spec().setup, 1.0)),
                    // A worker that has not built the test is in no position to be quicker.
                    Some(Seat::Preparing { .. }) | None => None,
                };
                if let Some(pair_time) = pair_time {
                    let quiet = 2 * pair_time + TAKEOVER_DELAY;
                    test.leases.lapse_slowest(now, quiet);
                }
            }
            test.save_leases(&mut self.effects);
        }
    }

    /// On one person's machine no other worker will come, so a test that does not fit must fail.
    fn fail_local_misfits(&mut self, worker: WorkerId) {
        let Some(online) = self
            .workers
            .get(&worker)
            .filter(|_| self.policy.followed_only)
        else {
            return;
        };
        let record = online.record.clone();
        for id in self.tests.keys().copied().collect::<Vec<_>>() {
            let Some(test) = self.tests.get_mut(&id).filter(|test| test.is_active()) else {
                continue;
            };
            match test.admits(worker, &record, &self.policy) {
                Err(Obstacle::Misfit(misfit)) => {
                    let message = format!(
                        "the test needs {misfit}, which this machine does not offer. Provide it, \
                         or change the test's settings"
                    );
                    self.decline(worker, id, machine_failure(message));
                }
                Err(Obstacle::Barred) if test.ledger.standing(worker) == Standing::Excluded => {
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

    fn choose_test(&self, worker: WorkerId, now: Instant) -> Result<Choice, Error> {
        let record = &self.workers.get(&worker).ok_or(Error::NotJoined)?.record;
        let (mut candidates, mut sizes, mut obstacles) = (Vec::new(), Vec::new(), Vec::new());
        for test in self.tests.values().filter(|test| test.is_active()) {
            match test.admits(worker, record, &self.policy) {
                Ok(games_at_once) => {
                    let author_usage = self.author_usage(&test.submitted.author, now);
                    candidates.push(test.candidate(worker, author_usage, now));
                    sizes.push((test.id(), games_at_once));
                }
                Err(obstacle) => obstacles.push((test.id(), obstacle)),
            }
        }
        self.keep_untried_entrants(&mut candidates);
        self.keep_race_leaders(&mut candidates, now);
        let chosen = choose(&candidates);
        Ok(sizes
            .into_iter()
            .find(|&(id, _)| Some(id) == chosen)
            .ok_or(obstacles))
    }

    fn assign_test(
        &mut self,
        id: TestId,
        worker: WorkerId,
        games_at_once: NonZeroU32,
        lease: LeaseId,
        now: Instant,
    ) -> Result<Assignment, Error> {
        self.entrust(worker, id);
        // The new batch waits behind the worker's current one, which may be of a slower test.
        let current = self
            .tests
            .values()
            .filter(|test| test.leases.is_holder(worker));
        let wait = current
            .filter_map(|test| test.pace(worker))
            .map(|pace| pace.pair_time)
            .max();

        let test = self.tests.get_mut(&id).ok_or(Error::NoSuchTest(id))?;
        if test.progress.state == State::Pending {
            test.set_state(State::Running, None, &mut self.effects);
        }
        let Some(pace) = test.pace(worker) else {
            return Ok(test.prepare_on(worker, games_at_once));
        };
        let patience = self
            .policy
            .patience(pace.pair_time.max(wait.unwrap_or_default()));
        if let Some(audit) = self.assign_audit(id, worker, lease, patience, now) {
            return Ok(audit);
        }
        let test = self.tests.get_mut(&id).ok_or(Error::NoSuchTest(id))?;
        let batch = test.lend(worker, lease, pace, patience, now);
        test.save_leases(&mut self.effects);
        Ok(batch)
    }
}

/// A test and the games of it that fit at once, or else what stands in the way of each test.
type Choice = Result<(TestId, NonZeroU32), Vec<(TestId, Obstacle)>>;

impl LiveTest {
    /// The games at once that the worker could play now.
    pub(super) fn admits(
        &self,
        worker: WorkerId,
        record: &WorkerRecord,
        policy: &Policy,
    ) -> Result<NonZeroU32, Obstacle> {
        if self.progress.awaits_approval {
            return Err(Obstacle::Unapproved);
        }
        if policy.followed_only && self.followers == 0 {
            return Err(Obstacle::Unfollowed);
        }
        // A worker inside `elomill test` has no sandbox, so it must not be given a team's code.
        if record.machine.local && record.owner != self.submitted.author {
            return Err(Obstacle::Foreign);
        }
        if self.bars(worker) {
            return Err(Obstacle::Barred);
        }
        let games_at_once = games_at_once(self.spec(), &record.machine)?;
        self.has_free_pairs()
            .then_some(games_at_once)
            .ok_or(Obstacle::AllLent)
    }

    fn has_free_pairs(&self) -> bool {
        self.leases
            .free_below(self.ledger.index_limit())
            .next()
            .is_some()
    }

    fn candidate(&self, worker: WorkerId, author_usage: f64, now: Instant) -> Candidate<'_> {
        Candidate {
            id: self.id(),
            author: &self.submitted.author,
            priority: self.spec().priority,
            weight: self.spec().weight,
            usage: self.usage.sum(now),
            author_usage,
            needs_another_build: !self.seats.is_empty() && !self.seats.contains_key(&worker),
        }
    }

    fn prepare_on(&mut self, worker: WorkerId, games_at_once: NonZeroU32) -> Assignment {
        let step = "preparing".to_owned();
        self.seats.insert(worker, Seat::Preparing { step });
        Assignment::Prepare {
            test: self.id(),
            spec: Arc::clone(&self.submitted.spec),
            games_at_once,
            bench: bench_plan(self.spec()),
        }
    }

    fn lend(
        &mut self,
        worker: WorkerId,
        id: LeaseId,
        pace: Pace,
        patience: Duration,
        now: Instant,
    ) -> Assignment {
        let free = || self.leases.free_below(self.ledger.index_limit());
        let pairs_left: u64 = free().map(|range| range.end - range.start).sum();
        let size = pace.batch_size(pairs_left as f64 / self.pairs_per_second(now));
        let tuner = self.ledger.tuner.as_ref();
        let size = tuner.map_or(size, |tuner| {
            size.min(tuner.batch_limit(pace.games_at_once.get().into()))
        });
        let lowest = free().next().unwrap_or_default();
        let pairs = lowest.start..lowest.end.min(lowest.start + size);
        let trials = tuner
            .into_iter()
            .flat_map(|tuner| pairs.clone().map(|pair| tuner.trial(pair)));
        let trials = trials.collect();

        self.note_batch(now);
        let lease = Lease {
            id,
            worker,
            pairs: pairs.clone(),
            lapsed: false,
        };
        self.leases.grant(lease, now, patience);
        Assignment::Batch {
            test: self.id(),
            lease: id,
            pairs,
            time_scale: pace.time_scale,
            trials,
        }
    }
}

pub(super) fn bench_plan(spec: &Spec) -> BenchPlan {
    let lies_here = |program: &Program| matches!(program, Program::Executable(file) if matches!(file.location(), Location::Local(_)));
    let engines = &spec.setup.engines;
    let one_machine = lies_here(&engines.dev.program) && lies_here(&engines.base.program);
    let stated = spec.origins.dev.bench.or(spec.origins.base.bench).is_some();
    if one_machine && !stated && spec.reference_nps.is_none() {
        // There is nothing to compare the figures with.
        BenchPlan::Skip
    } else if spec.setup.is_timed() {
        BenchPlan::Speed
    } else {
        BenchPlan::Count
    }
}

fn idle(obstacles: &[(TestId, Obstacle)], workers: usize) -> Assignment {
    const REASONS_SHOWN: usize = 3;
    let shown = obstacles.iter().take(REASONS_SHOWN);
    let reasons: Vec<_> = shown
        .map(|(id, obstacle)| format!("test {id} {obstacle}"))
        .collect();
    let endgame = obstacles
        .iter()
        .any(|(_, obstacle)| matches!(obstacle, Obstacle::AllLent));
    let crowd = ENDGAME_RETRY_PER_WORKER.saturating_mul(workers.try_into().unwrap_or(u32::MAX));
    Assignment::Idle {
        reason: if reasons.is_empty() {
            "no test is running".to_owned()
        } else {
            reasons.join("; ")
        },
        retry: if endgame {
            ENDGAME_RETRY.max(crowd)
        } else {
            IDLE_RETRY
        },
    }
}
