//! The scheduler's tests and workers, and how they come and go.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use elomill_model::Severity;
use elomill_proto::{TestId, WorkerId};

use super::decaying_sum::DecayingSum;
use super::faults::machine_failure;
use super::live_test::{LiveTest, WorkerState};
use super::{Effects, Notice, Policy, SavedTest, SubmittedTest, WorkerRecord};
use crate::{Error, TokenId};

/// An ended test stays in memory for this long, for the reports that are still on their way.
const LINGER: Duration = Duration::from_mins(2);

/// A worker that is connected.
#[derive(Debug)]
pub(super) struct ConnectedWorker {
    pub record: WorkerRecord,
    /// Why it was given nothing when it last asked.
    pub idle: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Scheduler {
    pub(super) policy: Policy,
    /// The active tests, and those that ended or were asked for lately.
    pub(super) tests: BTreeMap<TestId, LiveTest>,
    pub(super) workers: HashMap<WorkerId, ConnectedWorker>,
    /// The workers from which an admin keeps all work.
    pub blocked: HashSet<WorkerId>,
    /// The core-seconds handed out to each author, which outlast the tests that had them.
    pub(super) authors: HashMap<String, DecayingSum>,
    /// Draws the pairs to audit.
    pub(super) random: fastrand::Rng,
    pub effects: Effects,
}

impl Scheduler {
    pub fn new(policy: Policy, random: fastrand::Rng) -> Self {
        Self {
            policy,
            tests: BTreeMap::new(),
            workers: HashMap::new(),
            blocked: HashSet::new(),
            authors: HashMap::new(),
            random,
            effects: Effects::default(),
        }
    }

    pub fn submit(&mut self, submitted: SubmittedTest, now: Instant) {
        let mut test = LiveTest::new(submitted.clone(), now);
        self.set_initial_usage(&mut test, now);
        self.tests.insert(submitted.id, test);
        self.effects.changes.new_tests.push(submitted);
        self.wake_idle_workers();
    }

    /// Brings a stored test into memory, unless it is there already.
    pub fn load(&mut self, saved: SavedTest, now: Instant) {
        let slot = self.tests.entry(saved.submitted.id);
        slot.or_insert_with(|| LiveTest::restore(saved, &self.policy, now));
    }

    /// The test, if it is in memory, where it then stays for a while.
    pub fn touch(&mut self, id: TestId, now: Instant) -> Option<&SubmittedTest> {
        let test = self.tests.get_mut(&id)?;
        test.last_used = now;
        Some(&test.submitted)
    }

    pub fn is_loaded(&self, id: TestId) -> bool {
        self.tests.contains_key(&id)
    }

    /// Drops a test that is about to be purged.
    pub fn forget(&mut self, id: TestId) {
        self.tests.remove(&id);
    }

    /// The test in memory that was submitted with this key.
    pub fn submitted_with(&self, author: &str, key: &str) -> Option<TestId> {
        let mut submissions = self.tests.values().map(|test| &test.submitted);
        submissions
            .find(|found| found.author == author && found.key == key)
            .map(|found| found.id)
    }

    /// Stopping a test that has ended changes nothing.
    pub fn stop(&mut self, id: TestId, by: &str) -> Result<(), Error> {
        let test = self.tests.get_mut(&id).ok_or(Error::NoSuchTest(id))?;
        if test.is_active() {
            test.stop(format!("stopped by {by}"), &mut self.effects);
        }
        Ok(())
    }

    /// An active test is offered again to the workers that failed at it. Resuming a test that has
    /// run its course changes nothing.
    pub fn resume(&mut self, id: TestId, by: &str) -> Result<(), Error> {
        let test = self.tests.get_mut(&id).ok_or(Error::NoSuchTest(id))?;
        if test.progress.state.is_interrupted() {
            let text = format!("resumed by {by}");
            test.log(Severity::Info, text, &mut self.effects);
            self.reopen(id);
        } else if test.is_active() && !test.failures.is_empty() {
            test.failures.clear();
            let text = format!("{by} let the workers that had left the test try again");
            test.log(Severity::Info, text, &mut self.effects);
        }
        self.wake_idle_workers();
        Ok(())
    }

    /// Goes on with a test that has ended, and counts the pairs that were waiting.
    pub(super) fn reopen(&mut self, id: TestId) {
        let Some(test) = self.tests.get_mut(&id) else {
            return;
        };
        test.reopen(&mut self.effects);
        // A race waits for the next tick, since counting before all its variants are resumed could
        // pick the wrong leader.
        if test.race().is_none() {
            self.review_recount(id);
        }
    }

    /// Ends a test because the coordinator itself lacks something that it needs.
    pub fn abandon(&mut self, id: TestId, reason: String) {
        if let Some(test) = self.tests.get_mut(&id).filter(|test| test.is_active()) {
            test.fail(machine_failure(reason), &mut self.effects);
        }
    }

    pub fn watch(&mut self, id: TestId) {
        if let Some(test) = self.tests.get_mut(&id) {
            test.watchers += 1;
            if self.policy.followed_only {
                self.wake_idle_workers();
            }
        }
    }

    pub fn unwatch(&mut self, id: TestId) {
        if let Some(test) = self.tests.get_mut(&id) {
            test.watchers = test.watchers.saturating_sub(1);
        }
    }

    /// A worker connects, still holding the tests in `held` from an earlier connection.
    pub fn join(&mut self, worker: WorkerId, record: WorkerRecord, held: &[TestId]) {
        self.disconnect(worker);
        for &id in held {
            match self.tests.get_mut(&id) {
                Some(test) if test.is_open_to(worker) && !self.blocked.contains(&worker) => {
                    test.worker_states.insert(worker, WorkerState::Rejoined);
                }
                _ => self.cancel(worker, id),
            }
        }
        self.effects.changes.workers.insert(worker, record.clone());
        self.workers
            .insert(worker, ConnectedWorker { record, idle: None });
        for &id in held {
            self.grant_access(worker, id);
        }
    }

    /// Its leases are kept, since a worker plays on while it tries to connect again.
    pub fn disconnect(&mut self, worker: WorkerId) {
        if self.workers.remove(&worker).is_some() {
            for test in self.tests.values_mut() {
                test.worker_states.remove(&worker);
            }
        }
    }

    /// A worker is about to exit, and gives back its leases.
    pub fn leave(&mut self, worker: WorkerId) {
        for test in self.tests.values_mut() {
            test.leases.lapse_worker(worker);
            test.save_leases(&mut self.effects);
        }
    }

    /// Checks that the worker is connected, and with this token.
    pub fn check_worker(&self, worker: WorkerId, token: TokenId) -> Result<(), Error> {
        match self.workers.get(&worker) {
            Some(online) if online.record.token == token => Ok(()),
            _ => Err(Error::NotJoined),
        }
    }

    /// Lapses overdue leases, fails tests that no worker can play, and counts waiting pairs.
    pub fn tick(&mut self, now: Instant) {
        for test in self.tests.values_mut() {
            if test.is_active() || test.watchers > 0 {
                test.last_used = now;
            }
            if test.is_sequential() {
                let is_offline = |worker| !self.workers.contains_key(&worker);
                test.leases.note_offline(now, is_offline);
                test.update_speeds();
            }
            for worker in test.leases.lapse_overdue(now) {
                tracing::info!(test = %test.id(), %worker, "a lease was overdue and lapsed");
            }
            test.save_leases(&mut self.effects);
        }
        for id in self.tests.keys().copied().collect::<Vec<_>>() {
            self.end_if_timed(id, now);
            self.fail_if_no_worker_left(id);
            // A race has a new leader when the last one drops out.
            self.count(id);
        }
    }

    /// Restarts every lease's timeout, after a time in which no report could be taken.
    pub fn renew_leases(&mut self, now: Instant) {
        for test in self.tests.values_mut() {
            test.leases.renew_all(now);
        }
    }

    /// Drops ended tests from memory. All their changes must have been stored.
    pub fn unload_ended(&mut self, now: Instant) {
        self.tests
            .retain(|_, test| test.is_active() || now - test.last_used < LINGER);
    }

    pub(super) fn wake_idle_workers(&mut self) {
        for (&worker, online) in &mut self.workers {
            if online.idle.take().is_some() {
                self.effects.notices.push((worker, Notice::Wake));
            }
        }
    }

    /// Tells a worker to drop a test.
    pub(super) fn cancel(&mut self, worker: WorkerId, id: TestId) {
        self.effects.notices.push((worker, Notice::Cancel(id)));
    }

    /// How messages refer to a worker.
    pub(super) fn describe(&self, worker: WorkerId) -> String {
        match self.workers.get(&worker) {
            Some(online) => format!("worker {worker} ({})", online.record.machine.name),
            None => format!("worker {worker}"),
        }
    }
}
