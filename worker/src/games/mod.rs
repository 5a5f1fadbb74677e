//! Playing pairs, on one thread for each game at a time.

mod genfens;
mod pauses;
mod prepared;
mod queue;
mod slot;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;
use std::{io, num::NonZeroU32, sync::Arc};

use elomill_proto::{LeaseId, TestId};
use parking_lot::{Condvar, Mutex};
use tokio::sync::{Notify, watch};

pub use genfens::Generated;
use pauses::Pauses;
pub use prepared::{Fate, PreparedTest};
use queue::{Footprint, Queue};
use slot::Slot;

use crate::{link::Batch, outbox::Outbox, threads::Threads};

type Ticket = queue::Ticket<Arc<PreparedTest>>;

/// The game slots and the pairs that wait for them. Clones share both.
#[derive(Clone)]
pub struct Pool(Arc<Shared>);

/// Ends a pool's games and threads when it is dropped.
pub struct AbortOnDrop<'a>(&'a Pool);

struct Shared {
    state: Mutex<State>,
    /// Wakes the slots that have nothing to play.
    work: Condvar,
    /// Ends the thread that watches for pauses.
    deserted: Condvar,
    load: watch::Sender<Load>,
    cores: usize,
    pin: bool,
    outbox: Arc<Outbox>,
    /// The games of each test that have gone to the outbox.
    tally: Mutex<BTreeMap<TestId, usize>>,
    /// Told when a test cannot go on.
    failed: Arc<Notify>,
}

struct State {
    queue: Queue<Arc<PreparedTest>>,
    pauses: Pauses,
    closed: bool,
}

/// Kept coarse, so that most pairs wake no task.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Load {
    Empty,
    Hungry,
    Fed,
}

impl Pool {
    /// A pool that puts finished pairs into `outbox`, and tells `failed` when a test fails.
    pub fn new(cores: NonZeroU32, pin: bool, outbox: Arc<Outbox>, failed: Arc<Notify>) -> Self {
        let cores = cores.get() as usize;
        Self(Arc::new(Shared {
            state: Mutex::new(State {
                queue: Queue::new(cores),
                pauses: Pauses::new(Instant::now()),
                closed: false,
            }),
            work: Condvar::new(),
            deserted: Condvar::new(),
            load: watch::Sender::new(Load::Empty),
            cores,
            pin,
            outbox,
            tally: Mutex::default(),
            failed,
        }))
    }

    /// Starts its threads, which run until it is closed.
    pub fn start(&self, threads: &Threads) -> io::Result<()> {
        let start_slot = |number| {
            let slot = Slot::new(self.clone(), number);
            threads.spawn(&format!("slot {number}"), || slot.run())
        };
        let pool = self.clone();
        (threads.spawn("pauses", move || pool.watch_for_pauses()))
            .and_then(|()| (0..self.0.cores).try_for_each(start_slot))
            .inspect_err(|_| self.close())
    }

    /// Adds a batch's pairs to those that wait.
    pub fn enqueue(&self, test: Arc<PreparedTest>, batch: &Batch) {
        let footprint = Footprint {
            cores_per_game: test.order.setup.cores_per_game().get() as usize,
            concurrency: test.order.concurrency.get() as usize,
        };
        self.update(|state| state.queue.push(test, footprint, batch));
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
            state.queue.playing().for_each(|ticket| ticket.test.abort());
        });
    }

    pub fn abort_on_drop(&self) -> AbortOnDrop<'_> {
        AbortOnDrop(self)
    }

    /// The leases with a pair waiting or in play.
    pub fn leases(&self) -> BTreeSet<LeaseId> {
        self.0.state.lock().queue.leases()
    }

    /// The games that it has finished in one test, or else in all.
    pub fn games_played(&self, test: Option<TestId>) -> usize {
        let tally = self.0.tally.lock();
        match test {
            Some(test) => tally.get(&test).copied().unwrap_or(0),
            None => tally.values().sum(),
        }
    }

    /// Whether no pair is waiting or in play.
    pub fn is_empty(&self) -> bool {
        *self.0.load.borrow() == Load::Empty
    }

    pub async fn until_empty(&self) {
        self.until(|load| load == Load::Empty).await;
    }

    pub async fn until_busy(&self) {
        self.until(|load| load != Load::Empty).await;
    }

    /// Waits until it is time to ask for the next batch.
    pub async fn until_hungry(&self) {
        self.until(|load| load != Load::Fed).await;
    }

    async fn until(&self, condition: impl Fn(Load) -> bool) {
        let mut loads = self.0.load.subscribe();
        let _ = loads.wait_for(|&load| condition(load)).await;
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.0.state.lock();
        change(&mut state);
        self.settle(&mut state);
    }

    /// Drops the pairs that will not be played, and tells all who wait on the new state.
    fn settle(&self, state: &mut State) {
        let closed = state.closed;
        state.queue.retain(|test| !closed && !test.is_aborted());
        let load = if state.queue.is_empty() {
            Load::Empty
        } else if state.queue.is_hungry() {
            Load::Hungry
        } else {
            Load::Fed
        };
        let set = |current: &mut Load| std::mem::replace(current, load) != load;
        self.0.load.send_if_modified(set);
        self.0.work.notify_all();
        if closed {
            self.0.deserted.notify_all();
        }
    }

    fn watch_for_pauses(&self) {
        let mut state = self.0.state.lock();
        while !(state.closed && state.queue.is_empty()) {
            self.0.deserted.wait_for(&mut state, pauses::BEAT);
            state.pauses.beat(Instant::now());
        }
    }
}

impl Drop for AbortOnDrop<'_> {
    fn drop(&mut self) {
        self.0.abort_all();
    }
}
