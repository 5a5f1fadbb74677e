//! Answering a worker that asks for work.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use elomill_model::State;
use elomill_proto::{LeaseId, TestId, WorkerId};

use super::eligibility::Ineligible;
use super::fair_share::{Candidate, choose};
use super::live_test::{LiveTest, WorkerState};
use super::pace::{guess_pair_time, request_interval};
use super::readiness::bench_plan;
use super::{Assignment, Scheduler};
use crate::Error;

/// An idle worker is woken when there is a new test, so it need hardly ask.
const IDLE_RETRY: Duration = Duration::from_secs(30);
/// At the end of a test it asks often, so that it can take over the pairs of a slow worker.
const LAST_PAIRS_RETRY: Duration = Duration::from_millis(500);
/// A worker with none of a test's last pairs takes them over from one that has been quiet for this
/// long, plus the time of two of its own pairs.
const TAKEOVER_DELAY: Duration = Duration::from_secs(1);

impl Scheduler {
    /// `held` are the leases that the worker still works on; `lease` names the new one, if any.
    pub fn assign(
        &mut self,
        worker: WorkerId,
        held: &[LeaseId],
        lease: LeaseId,
        now: Instant,
    ) -> Result<Assignment, Error> {
        if let Some(online) = self
            .workers
            .get_mut(&worker)
            .filter(|_| self.blocked.contains(&worker))
        {
            let reason = online
                .idle
                .insert("an admin has blocked this machine".to_owned())
                .clone();
            return Ok(Assignment::Idle {
                reason,
                retry: IDLE_RETRY,
            });
        }
        self.reclaim_for(worker, held, now);
        self.fail_unplayable_local_tests(worker);

        let assignment = match self.choose_test(worker, now)? {
            Ok((id, games_at_once)) => self.assign_test(id, worker, games_at_once, lease, now)?,
            Err(ineligible) => idle(&ineligible, self.workers.len()),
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
            // A worker does not ask for work while it prepares, so it never got that assignment.
            // One that has joined again while it timed a test of speed has ended that too.
            let state = test.worker_states.get(&worker);
            if matches!(state, Some(WorkerState::Preparing { .. }))
                || test.spec().goal.speed_seconds().is_some()
            {
                test.worker_states.remove(&worker);
            }
            if !test.leases.is_holder(worker) && !test.has_free_pairs() && !test.blocks(worker) {
                let pair_time = match test.worker_states.get(&worker) {
                    Some(WorkerState::Ready(pace)) => Some(pace.pair_time),
                    Some(WorkerState::Rejoined) => Some(guess_pair_time(&test.spec().setup, 1.0)),
                    // A worker that has not built the test would not finish its pairs sooner.
                    Some(WorkerState::Preparing { .. }) | None => None,
                };
                if let Some(pair_time) = pair_time {
                    let quiet = 2 * pair_time + TAKEOVER_DELAY;
                    // If two workers race for a pair, the shorter games count, which biases an Elo.
                    // That cannot happen if both play the same games.
                    let may_race =
                        test.submitted.spec.repeats_on_any_worker() || !test.spec().goal.compares();
                    let may_lose = |holder| may_race || !self.workers.contains_key(&holder);
                    test.leases.lapse_slowest(now, quiet, may_lose);
                }
            }
            test.save_leases(&mut self.effects);
        }
    }

    fn choose_test(&self, worker: WorkerId, now: Instant) -> Result<Choice, Error> {
        let record = &self.workers.get(&worker).ok_or(Error::NotJoined)?.record;
        let (mut candidates, mut sizes, mut ineligible) = (Vec::new(), Vec::new(), Vec::new());
        for test in self.tests.values().filter(|test| test.is_active()) {
            match test.eligibility(worker, record, &self.policy) {
                Ok(games_at_once) => {
                    let author_usage = self.author_usage(&test.submitted.author, now);
                    candidates.push(test.candidate(worker, author_usage, now));
                    sizes.push((test.id(), games_at_once));
                }
                Err(reason) => ineligible.push((test.id(), reason)),
            }
        }
        self.prefer_unprepared(&mut candidates);
        self.keep_to_few_members(worker, &mut candidates);
        self.keep_race_leaders(&mut candidates, now);
        let is_preferred = |it: &Candidate| {
            (self.tests.get(&it.id)).is_some_and(|test| record.machine.prefers(&test.spec().engine))
        };
        let priority = candidates.iter().map(|it| it.priority).max();
        if candidates
            .iter()
            .any(|it| Some(it.priority) == priority && is_preferred(it))
        {
            candidates.retain(is_preferred);
        }
        let chosen = choose(&candidates);
        Ok(sizes
            .into_iter()
            .find(|&(id, _)| Some(id) == chosen)
            .ok_or(ineligible))
    }

    fn assign_test(
        &mut self,
        id: TestId,
        worker: WorkerId,
        games_at_once: NonZeroU32,
        lease: LeaseId,
        now: Instant,
    ) -> Result<Assignment, Error> {
        self.grant_access(worker, id);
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
            if let (Some(online), Some(_)) =
                (self.workers.get(&worker), test.spec().goal.speed_seconds())
            {
                test.timers
                    .insert(online.record.machine.cpu.clone(), worker);
            }
            return Ok(test.prepare_on(worker, games_at_once, self.policy.followed_only));
        };
        let timeout = self
            .policy
            .timeout(pace.pair_time.max(wait.unwrap_or_default()));
        if let Some(audit) = self.assign_audit(id, worker, lease, timeout, now) {
            return Ok(audit);
        }
        let test = self.tests.get_mut(&id).ok_or(Error::NoSuchTest(id))?;
        let batch = test.lease_batch(worker, lease, pace, timeout, self.workers.len(), now);
        test.save_leases(&mut self.effects);
        Ok(batch)
    }
}

/// A test and the games of it that fit at once, or else what stands in the way of each test.
type Choice = Result<(TestId, NonZeroU32), Vec<(TestId, Ineligible)>>;

impl LiveTest {
    fn candidate(&self, worker: WorkerId, author_usage: f64, now: Instant) -> Candidate<'_> {
        Candidate {
            id: self.id(),
            author: &self.submitted.author,
            priority: self.spec().priority,
            weight: self.spec().weight,
            usage: self.usage.sum(now),
            author_usage,
            needs_another_build: !self.worker_states.is_empty()
                && !self.worker_states.contains_key(&worker),
            has_pairs_due: self
                .pace(worker)
                .is_some_and(|pace| pace.pairs_due > 0 || pace.is_owed_batch),
        }
    }

    fn prepare_on(
        &mut self,
        worker: WorkerId,
        games_at_once: NonZeroU32,
        is_only_worker: bool,
    ) -> Assignment {
        let step = "preparing".to_owned();
        self.worker_states
            .insert(worker, WorkerState::Preparing { step });
        Assignment::Prepare {
            test: self.id(),
            spec: Arc::clone(&self.submitted.spec),
            games_at_once,
            bench: bench_plan(&self.submitted.spec),
            any_speed: is_only_worker
                && self.spec().reference_nps.is_none()
                && self.progress.bench.is_none(),
        }
    }
}

fn idle(ineligible: &[(TestId, Ineligible)], workers: usize) -> Assignment {
    const REASONS_SHOWN: usize = 3;
    let shown = ineligible.iter().take(REASONS_SHOWN);
    let reasons: Vec<_> = shown
        .map(|(id, reason)| format!("test {id} {reason}"))
        .collect();
    let is_ending = ineligible
        .iter()
        .any(|(_, reason)| matches!(reason, Ineligible::AllLeased | Ineligible::FaultsPending));

    Assignment::Idle {
        reason: if reasons.is_empty() {
            "no test is running".to_owned()
        } else {
            reasons.join("; ")
        },
        retry: if is_ending {
            LAST_PAIRS_RETRY.max(request_interval(workers))
        } else {
            IDLE_RETRY
        },
    }
}
