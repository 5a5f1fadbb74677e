//! The pairs that wait or are in play, shared by the dispatcher and the game slots.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};
use std::{num::NonZeroU32, sync::Arc};

use elomill_arena::Topology;
use elomill_proto::{LeaseId, TestId};
use parking_lot::{Condvar, Mutex};
use tokio::sync::{Notify, watch};

use super::pauses::{HEARTBEAT, PauseDetector};
use super::queue::{CoreNeeds, Queue};
use crate::{assignment::Batch, outbox::Outbox, prepare::PreparedTest};

/// The work of all game slots.
pub struct Pool {
    pub(super) state: Mutex<State>,
    /// Wakes the slots that have nothing to play.
    pub(super) work: Condvar,
    /// Wakes the thread that watches for pauses, so that it ends at once.
    closing: Condvar,
    load: watch::Sender<Load>,
    pub(super) cores: usize,
    pub(super) pin: bool,
    pub(super) outbox: Arc<Outbox>,
    /// The games of each test that have gone to the outbox.
    pub(super) game_counts: Mutex<BTreeMap<TestId, usize>>,
    /// Notified when a test cannot go on.
    pub(super) failed: Arc<Notify>,
}

/// Ends a pool's games and threads when it is dropped.
pub struct AbortOnDrop<'a>(&'a Pool);

pub(super) struct State {
    pub queue: Queue<Arc<PreparedTest>>,
    pub pauses: PauseDetector,
    pub closed: bool,
    /// Since when there have been pairs to play.
    busy_since: Option<Instant>,
}

/// How much work is queued. With only three levels, most pairs change nothing and wake no task.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Load {
    Empty,
    Low,
    Full,
}

impl Pool {
    /// A pool that puts finished pairs into `outbox`, and tells `failed` when a test fails.
    pub fn new(cores: NonZeroU32, pin: bool, outbox: Arc<Outbox>, failed: Arc<Notify>) -> Self {
        let cores = cores.get() as usize;
        let mut queue = Queue::new(cores);
        queue.is_hybrid = Topology::detect().is_hybrid();
        Self {
            state: Mutex::new(State {
                queue,
                pauses: PauseDetector::new(Instant::now()),
                closed: false,
                busy_since: None,
            }),
            work: Condvar::new(),
            closing: Condvar::new(),
            load: watch::Sender::new(Load::Empty),
            cores,
            pin,
            outbox,
            game_counts: Mutex::default(),
            failed,
        }
    }

    /// Adds a batch's pairs to those that wait.
    pub fn enqueue(&self, test: Arc<PreparedTest>, batch: &Batch) {
        let needs = CoreNeeds {
            cores_per_game: test.request.setup.cores_per_game().get() as usize,
            concurrency: test.concurrency.get() as usize,
        };
        self.update(|state| state.queue.push(test, needs, batch));
    }

    /// Abandons a test's pairs, waiting or in play.
    pub fn abort(&self, test: &PreparedTest) {
        self.update(|_| test.abort());
    }

    /// Starts no more pairs. Those in play go on.
    pub fn close(&self) {
        self.update(|state| state.closed = true);
    }

    /// Closes the pool and abandons the pairs in play.
    pub fn abort_all(&self) {
        self.update(|state| {
            state.closed = true;
            state.queue.playing().for_each(|task| task.test.abort());
        });
    }

    pub fn abort_on_drop(&self) -> AbortOnDrop<'_> {
        AbortOnDrop(self)
    }

    /// The leases with a pair waiting or in play.
    pub fn leases(&self) -> BTreeSet<LeaseId> {
        self.state.lock().queue.leases()
    }

    /// The length that several of the worker's recent stalls have reached.
    pub fn repeated_stall(&self) -> Duration {
        self.state.lock().pauses.repeated_stall()
    }

    /// For how long it has had pairs to play without a break.
    pub fn busy_for(&self) -> Duration {
        (self.state.lock().busy_since).map_or(Duration::ZERO, |since| since.elapsed())
    }

    /// The games that it has finished in one test, or else in all.
    pub fn games_played(&self, test: Option<TestId>) -> usize {
        let counts = self.game_counts.lock();
        match test {
            Some(test) => counts.get(&test).copied().unwrap_or(0),
            None => counts.values().sum(),
        }
    }

    /// Whether no pair is waiting or in play.
    pub fn is_empty(&self) -> bool {
        *self.load.borrow() == Load::Empty
    }

    pub async fn until_empty(&self) {
        self.until(|load| load == Load::Empty).await;
    }

    pub async fn until_busy(&self) {
        self.until(|load| load != Load::Empty).await;
    }

    /// Waits until it is time to ask for the next batch.
    pub async fn until_low(&self) {
        self.until(|load| load != Load::Full).await;
    }

    async fn until(&self, condition: impl Fn(Load) -> bool) {
        let mut loads = self.load.subscribe();
        let _ = loads.wait_for(|&load| condition(load)).await;
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        change(&mut state);
        self.publish(&mut state);
    }

    /// Drops the pairs that will not be played, and wakes all who wait for a change.
    pub(super) fn publish(&self, state: &mut State) {
        let closed = state.closed;
        state.queue.retain(|test| !closed && !test.is_aborted());
        let load = if state.queue.is_empty() {
            Load::Empty
        } else if state.queue.needs_more() {
            Load::Low
        } else {
            Load::Full
        };
        state.busy_since =
            (load != Load::Empty).then(|| state.busy_since.unwrap_or_else(Instant::now));
        let set = |current: &mut Load| std::mem::replace(current, load) != load;
        self.load.send_if_modified(set);
        self.work.notify_all();
        if closed {
            self.closing.notify_all();
        }
    }

    pub(super) fn watch_for_pauses(&self) {
        let mut state = self.state.lock();
        while !(state.closed && state.queue.is_empty()) {
            self.closing.wait_for(&mut state, HEARTBEAT);
            state.pauses.beat(Instant::now());
        }
    }
}

impl Drop for AbortOnDrop<'_> {
    fn drop(&mut self) {
        self.0.abort_all();
    }
}
