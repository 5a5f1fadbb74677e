//! Which pair is played next, and on which cores.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use elomill_proto::{LeaseId, v1::assignment::Trial};

use crate::assignment::Batch;

/// Pairs this slow are not fetched ahead, because a request takes next to no time beside them.
const SLOW_PAIR: Duration = Duration::from_secs(5);

/// What a test's games take of the machine.
#[derive(Clone, Copy, Debug)]
pub struct CoreNeeds {
    pub cores_per_game: usize,
    /// The most games at once.
    pub concurrency: usize,
}

/// One pair of test `T`.
#[derive(Clone, Debug)]
pub struct PairTask<T> {
    pub test: T,
    pub lease: LeaseId,
    pub index: u64,
    pub time_scale: f64,
    pub needs: CoreNeeds,
    /// A tune's values for each pair of its batch, and the index of that batch's first pair.
    trials: (Arc<[Trial]>, u64),
}

/// Waiting pairs, in order, and those in play.
///
/// A test uses only the first `concurrency` slots, which bounds its engines as well as its games,
/// and slot `n` uses the `n`th run of `cores_per_game` cores. A pair starts once its run is free,
/// so one test gives way to the next core by core.
pub struct Queue<T> {
    waiting: VecDeque<Waiting<T>>,
    playing: Vec<Option<PairTask<T>>>,
    /// How long the latest pair took. Until there is one, pairs are taken to be slow.
    pub pair_time: Duration,
    /// On a hybrid chip the runs skip cores to stay within a class, so those of two widths may
    /// overlap anywhere. A pair then waits until all of another width have ended.
    pub is_hybrid: bool,
}

/// What is left of a batch: `next` and the pairs after it, up to `end`.
struct Waiting<T> {
    next: PairTask<T>,
    end: u64,
}

impl<T: Clone> Queue<T> {
    /// A queue with one slot for each core.
    pub fn new(cores: usize) -> Self {
        Self {
            waiting: VecDeque::new(),
            playing: vec![None; cores],
            pair_time: SLOW_PAIR,
            is_hybrid: false,
        }
    }

    /// Adds a batch. Needs that exceed the machine are reduced to fit it.
    pub fn push(&mut self, test: T, needs: CoreNeeds, batch: &Batch) {
        let cores = self.playing.len();
        let cores_per_game = needs.cores_per_game.clamp(1, cores);
        let next = PairTask {
            test,
            lease: batch.lease,
            index: batch.pairs.start,
            time_scale: batch.time_scale,
            trials: (Arc::clone(&batch.trials), batch.pairs.start),
            needs: CoreNeeds {
                cores_per_game,
                concurrency: needs.concurrency.clamp(1, cores / cores_per_game),
            },
        };
        let end = batch.pairs.end;
        self.waiting.push_back(Waiting { next, end });
    }

    /// Puts a pair first in line again.
    pub fn push_front(&mut self, next: PairTask<T>) {
        let end = next.index + 1;
        self.waiting.push_front(Waiting { next, end });
    }

    /// Gives the next pair to a slot, if it may play it now.
    pub fn start(&mut self, slot: usize) -> Option<PairTask<T>> {
        let first = self.waiting.front_mut()?;
        if slot >= first.next.needs.concurrency || self.playing[slot].is_some() {
            return None;
        }
        let wanted = first.next.cores(slot);
        let overlaps = |taken: Range<usize>| {
            (taken.start < wanted.end && wanted.start < taken.end)
                || (self.is_hybrid && taken.len() != wanted.len())
        };
        let mut playing = self.playing.iter().enumerate();
        if playing.any(|(slot, task)| task.as_ref().is_some_and(|t| overlaps(t.cores(slot)))) {
            return None;
        }
        let task = first.next.clone();
        first.next.index += 1;
        if first.next.index >= first.end {
            self.waiting.pop_front();
        }
        self.playing[slot] = Some(task.clone());
        Some(task)
    }

    /// Frees a slot and its cores.
    pub fn finish(&mut self, slot: usize) {
        self.playing[slot] = None;
    }

    /// Drops the waiting pairs of the tests that are not to be kept.
    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.waiting.retain(|waiting| keep(&waiting.next.test));
    }

    /// The pairs in play.
    pub fn playing(&self) -> impl Iterator<Item = &PairTask<T>> {
        self.playing.iter().flatten()
    }

    /// The leases with a pair waiting or in play.
    pub fn leases(&self) -> BTreeSet<LeaseId> {
        let waiting = self.waiting.iter().map(|waiting| &waiting.next);
        let tasks = waiting.chain(self.playing());
        tasks.map(|task| task.lease).collect()
    }

    /// Whether the waiting pairs are down to half the slots that play them. Slow pairs are not
    /// asked for until a slot is free, since one that waits here holds up its test's count.
    pub fn needs_more(&self) -> bool {
        if self.pair_time >= SLOW_PAIR {
            let in_play = self.playing().count();
            let has_room = self.playing().all(|it| in_play < it.needs.concurrency);
            return self.waiting.is_empty() && has_room;
        }
        let waiting = self.waiting.iter();
        let pairs: u64 = waiting.map(|left| left.end - left.next.index).sum();
        let last = self.waiting.back();
        last.is_none_or(|last| pairs <= last.next.needs.concurrency as u64 / 2)
    }

    /// Whether no pair is waiting or in play.
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.playing().next().is_none()
    }
}

impl<T> PairTask<T> {
    /// The values with which this pair of a tune is played.
    pub fn trial(&self) -> Option<&Trial> {
        let (trials, first) = &self.trials;
        trials.get(usize::try_from(self.index - first).ok()?)
    }

    fn cores(&self, slot: usize) -> Range<usize> {
        let cores = self.needs.cores_per_game;
        slot * cores..(slot + 1) * cores
    }
}

#[cfg(test)]
mod tests;
