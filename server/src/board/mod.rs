//! The coordinator's decisions: who plays what, which pairs count and when a test ends.
//!
//! The board is a state machine with no I/O. It is handed the time and any random numbers, and
//! leaves what must be stored or sent in its [`Effects`].

mod activity;
mod assign;
mod auditing;
mod audits;
mod conduct;
mod effects;
mod field;
mod fit;
mod fleet;
mod leases;
mod ledger;
mod lending;
mod meter;
mod obstacles;
mod order;
mod pace;
mod permits;
mod race;
mod results;
mod share;
mod standings;
mod test;
#[cfg(test)]
mod tests;
mod trail;
mod tuner;
mod usage;
mod vetting;

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use elomill_proto::{TestId, WorkerId};

pub(crate) use self::activity::Load;
pub(crate) use self::assign::Assignment;
pub(crate) use self::effects::{
    Changes, Effects, Membership, Notice, RefereedPair, StoredPair, Submitted, WorkerRecord,
};
pub(crate) use self::leases::Lease;
pub(crate) use self::ledger::{Contribution, Entry};
use self::meter::Meter;
pub(crate) use self::order::Horizon;
pub(crate) use self::results::{Admission, Ticket};
pub(crate) use self::test::Saved;
use self::test::{LiveTest, Seat};
#[cfg(test)]
pub(crate) use self::tests::samples;
pub(crate) use self::tuner::PathChange;
use self::vetting::machine_failure;
use crate::Error;
use crate::access::TokenId;
use elomill_model::Severity;

/// An ended test stays in memory for this long, for the reports that are still on their way.
const LINGER: Duration = Duration::from_mins(2);
/// The pairs' worth of time that a worker may go without reporting one.
const PAIRS_OF_PATIENCE: u32 = 4;

/// How a coordinator hands out work.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Policy {
    /// The least time that a lease is given to show progress.
    pub lease_timeout: Duration,
    /// Whether a test is played only while a command follows it, as on one person's machine, where
    /// a test whose command was killed must not take cores from the next one.
    pub followed_only: bool,
    /// The share of pairs, from 0 to 1, that a worker of another owner plays again, in tests whose
    /// games are repeatable.
    pub audit_share: f64,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            lease_timeout: Duration::from_mins(1),
            followed_only: false,
            audit_share: 0.02,
        }
    }
}

impl Policy {
    fn patience(&self, pair_time: Duration) -> Duration {
        self.lease_timeout.max(pair_time * PAIRS_OF_PATIENCE)
    }
}

/// A worker that is connected.
#[derive(Debug)]
struct Online {
    record: WorkerRecord,
    /// Why it was given nothing when it last asked.
    idle: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Board {
    policy: Policy,
    /// The active tests, and those that ended or were asked for lately.
    tests: BTreeMap<TestId, LiveTest>,
    workers: HashMap<WorkerId, Online>,
    /// The core-seconds handed out to each author, which outlast the tests that had them.
    authors: HashMap<String, Meter>,
    /// Draws the pairs to audit.
    random: fastrand::Rng,
    pub effects: Effects,
}

impl Board {
    pub fn new(policy: Policy, random: fastrand::Rng) -> Self {
        Self {
            policy,
            tests: BTreeMap::new(),
            workers: HashMap::new(),
            authors: HashMap::new(),
            random,
            effects: Effects::default(),
        }
    }

    pub fn submit(&mut self, submitted: Submitted, now: Instant) {
        let mut test = LiveTest::new(submitted.clone(), now);
        self.start_level(&mut test, now);
        self.tests.insert(submitted.id, test);
        self.effects.changes.new_tests.push(submitted);
        self.wake_idle_workers();
    }

    /// Brings a stored test into memory, unless it is there already.
    pub fn load(&mut self, saved: Saved, now: Instant) {
        let slot = self.tests.entry(saved.submitted.id);
        slot.or_insert_with(|| LiveTest::restore(saved, &self.policy, now));
    }

    /// The test, if it is in memory, where it then stays for a while.
    pub fn touch(&mut self, id: TestId, now: Instant) -> Option<&Submitted> {
        let test = self.tests.get_mut(&id)?;
        test.last_used = now;
        Some(&test.submitted)
    }

    pub fn is_loaded(&self, id: TestId) -> bool {
        self.tests.contains_key(&id)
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
            test.log(
                Severity::Info,
                format!("resumed by {by}"),
                &mut self.effects,
            );
            test.reopen(&mut self.effects);
            // A race counts on at the next tick, by which time all its variants are back.
            if test.race().is_none() {
                self.review_recount(id);
            }
        } else if test.is_active() && !test.failures.is_empty() {
            test.failures.clear();
            let text = format!("{by} let the workers that had left the test try again");
            test.log(Severity::Info, text, &mut self.effects);
        }
        self.wake_idle_workers();
        Ok(())
    }

    /// Ends a test because the coordinator itself lacks something that it needs.
    pub fn abandon(&mut self, id: TestId, reason: String) {
        if let Some(test) = self.tests.get_mut(&id).filter(|test| test.is_active()) {
            test.fail(machine_failure(reason), &mut self.effects);
        }
    }

    pub fn follow(&mut self, id: TestId) {
        if let Some(test) = self.tests.get_mut(&id) {
            test.followers += 1;
            if self.policy.followed_only {
                self.wake_idle_workers();
            }
        }
    }

    pub fn unfollow(&mut self, id: TestId) {
        if let Some(test) = self.tests.get_mut(&id) {
            test.followers = test.followers.saturating_sub(1);
        }
    }

    /// A worker connects, still holding the tests in `held` from an earlier connection.
    pub fn join(&mut self, worker: WorkerId, record: WorkerRecord, held: &[TestId]) {
        self.disconnect(worker);
        for &id in held {
            match self.tests.get_mut(&id) {
                Some(test) if test.is_active() && !test.bars(worker) => {
                    test.seats.insert(worker, Seat::Returned);
                }
                _ => self.effects.notices.push((worker, Notice::Cancel(id))),
            }
        }
        self.effects.changes.workers.insert(worker, record.clone());
        self.workers.insert(worker, Online { record, idle: None });
        for &id in held {
            self.entrust(worker, id);
        }
    }

    /// Its leases stand, since a worker plays on while it tries to connect again.
    pub fn disconnect(&mut self, worker: WorkerId) {
        if self.workers.remove(&worker).is_some() {
            for test in self.tests.values_mut() {
                test.seats.remove(&worker);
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

    /// Does what only the passing of time brings about.
    pub fn tick(&mut self, now: Instant) {
        for test in self.tests.values_mut() {
            if test.is_active() || test.followers > 0 {
                test.last_used = now;
            }
            if test.is_sequential() {
                let is_offline = |worker| !self.workers.contains_key(&worker);
                test.leases.note_offline(now, is_offline);
                test.survey_speeds();
            }
            for worker in test.leases.lapse_overdue(now) {
                tracing::info!(test = %test.id(), %worker, "a lease was overdue and lapsed");
            }
            test.save_leases(&mut self.effects);
        }
        for id in self.tests.keys().copied().collect::<Vec<_>>() {
            self.fail_if_hopeless(id);
            // A race has a new leader when the last one drops out.
            self.count(id);
        }
    }

    /// No report could be taken until now, so no lease is held to that time.
    pub fn excuse_silence(&mut self, now: Instant) {
        for test in self.tests.values_mut() {
            test.leases.renew_all(now);
        }
    }

    /// Drops ended tests from memory. All their changes must have been stored.
    pub fn unload_ended(&mut self, now: Instant) {
        self.tests
            .retain(|_, test| test.is_active() || now - test.last_used < LINGER);
    }

    fn wake_idle_workers(&mut self) {
        for (&worker, online) in &mut self.workers {
            if online.idle.take().is_some() {
                self.effects.notices.push((worker, Notice::Wake));
            }
        }
    }

    /// How messages refer to a worker.
    fn describe(&self, worker: WorkerId) -> String {
        match self.workers.get(&worker) {
            Some(online) => format!("worker {worker} ({})", online.record.machine.name),
            None => format!("worker {worker}"),
        }
    }
}
