//! Finished pairs, kept on disk until the coordinator has acknowledged them.

mod journal;

use std::collections::{BTreeSet, VecDeque};
use std::{io, path::PathBuf};

use elomill_proto::{LeaseId, v1::PlayedPair};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tracing::warn;

use journal::Journal;

/// Half of gRPC's limit on a message.
const MAX_REPORT_BYTES: usize = 2 * 1024 * 1024;
/// With this many pairs or bytes unsent, the worker takes no more batches.
const FULL_PAIRS: usize = 4096;
const FULL_BYTES: usize = 32 * 1024 * 1024;
/// Acknowledged pairs may stay in the file up to about this size, since sending one twice is harmless.
const SLACK_BYTES: usize = 256 * 1024;

/// The two queues of an outbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// Pairs in the order that they finished.
    Fresh,
    /// Pairs whose report failed even when they were alone in it. They hold up no others.
    SetAside,
}

/// The unacknowledged pairs for one coordinator. Only one task may remove pairs, because it does so
/// by their position.
pub struct Outbox {
    state: Mutex<State>,
    changed: Notify,
}

struct State {
    fresh: VecDeque<PlayedPair>,
    set_aside: VecDeque<PlayedPair>,
    bytes: usize,
    journal: Journal,
}

impl Outbox {
    /// Opens the outbox at `path`, with whatever an earlier run left in it.
    pub fn open(path: PathBuf) -> io::Result<Self> {
        let (journal, pairs) = Journal::open(path)?;
        let mut state = State {
            bytes: pairs.iter().map(PlayedPair::size).sum(),
            fresh: pairs.into(),
            set_aside: VecDeque::new(),
            journal,
        };
        warn_if_unsaved(state.rewrite());
        Ok(Self {
            state: Mutex::new(state),
            changed: Notify::new(),
        })
    }

    /// Adds a pair. If the disk refuses it, it is still kept in memory.
    pub fn push(&self, pair: PlayedPair) {
        let mut state = self.state.lock();
        warn_if_unsaved(state.journal.append(&pair));
        state.bytes += pair.size();
        state.fresh.push_back(pair);
        drop(state);
        self.changed.notify_waiters();
    }

    /// The oldest pairs of a queue: as many as fit a report, up to `most`.
    pub fn oldest(&self, queue: Queue, most: usize) -> Vec<PlayedPair> {
        let mut bytes = 0;
        let fits = |pair: &&PlayedPair| {
            let is_first = bytes == 0;
            bytes += pair.size();
            is_first || bytes <= MAX_REPORT_BYTES
        };
        let mut state = self.state.lock();
        let pairs = state.queue(queue).iter().take(most);
        pairs.take_while(fits).cloned().collect()
    }

    /// Removes the `count` oldest pairs of a queue.
    pub fn acknowledge(&self, queue: Queue, count: usize) {
        let mut state = self.state.lock();
        let acknowledged = state.queue(queue).drain(..count);
        let freed: usize = acknowledged.map(|pair| pair.size()).sum();
        state.bytes -= freed;
        let is_mostly_dead = state.journal.bytes() > 2 * state.bytes + SLACK_BYTES;
        if state.len() == 0 || is_mostly_dead || !state.journal.is_sound() {
            // Nothing is lost if this fails, and the next acknowledgement tries again.
            let _ = state.rewrite();
        }
        drop(state);
        self.changed.notify_waiters();
    }

    /// Moves the oldest pair of a queue behind those that are set aside.
    pub fn set_aside(&self, queue: Queue) {
        let mut state = self.state.lock();
        let pair = state.queue(queue).pop_front();
        state.set_aside.extend(pair);
        drop(state);
        self.changed.notify_waiters();
    }

    /// The leases of all its pairs.
    pub fn leases(&self) -> BTreeSet<LeaseId> {
        let state = self.state.lock();
        let pairs = state.fresh.iter().chain(&state.set_aside);
        pairs.map(|pair| LeaseId(pair.lease_id)).collect()
    }

    /// The number of pairs in a queue.
    pub fn count(&self, queue: Queue) -> usize {
        self.state.lock().queue(queue).len()
    }

    /// Whether so much is unsent that no more should be played.
    pub fn is_full(&self) -> bool {
        let state = self.state.lock();
        state.len() >= FULL_PAIRS || state.bytes >= FULL_BYTES
    }

    /// Waits until `condition` holds.
    pub async fn until(&self, condition: impl Fn(&Self) -> bool) {
        loop {
            let changed = self.changed.notified();
            if condition(self) {
                return;
            }
            changed.await;
        }
    }

    /// Leaves on disk exactly the pairs that are unsent, and says how many they are.
    pub fn close(&self) -> usize {
        let mut state = self.state.lock();
        if state.len() == 0 {
            let _ = state.journal.remove();
        } else {
            warn_if_unsaved(state.rewrite());
        }
        state.len()
    }
}

impl State {
    fn queue(&mut self, queue: Queue) -> &mut VecDeque<PlayedPair> {
        match queue {
            Queue::Fresh => &mut self.fresh,
            Queue::SetAside => &mut self.set_aside,
        }
    }

    fn len(&self) -> usize {
        self.fresh.len() + self.set_aside.len()
    }

    fn rewrite(&mut self) -> io::Result<()> {
        self.journal
            .rewrite(self.fresh.iter().chain(&self.set_aside))
    }
}

fn warn_if_unsaved(saved: io::Result<()>) {
    if let Err(error) = saved {
        warn!("cannot write the outbox, so unsent pairs are in memory only: {error}");
    }
}

#[cfg(test)]
mod tests;
