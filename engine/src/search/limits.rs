//! What ends a search.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Budget;
use crate::chess::Move;

/// The search ends at whichever limit it meets first.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// The last iteration.
    pub depth: Option<i32>,
    /// The most nodes to visit, though the first iteration may exceed it.
    pub nodes: Option<u64>,
    /// The time for this move.
    pub time: Option<Budget>,
    /// Looks for a mate in at most so many moves, and prunes nothing that might hide one.
    pub mate: Option<i32>,
    /// The moves to choose from; all of them if empty.
    pub root_moves: Vec<Move>,
}

impl Limits {
    /// Whether any limit is set.
    pub fn is_bounded(&self) -> bool {
        self.depth.is_some() || self.nodes.is_some() || self.time.is_some() || self.mate.is_some()
    }

    pub(crate) fn allows_at_root(&self, mv: Move) -> bool {
        self.root_moves.is_empty() || self.root_moves.contains(&mv)
    }
}

/// How another thread steers a running search.
#[derive(Debug, Default)]
pub struct Signals {
    stopped: AtomicBool,
    pondering: AtomicBool,
}

impl Signals {
    /// Ends the search as soon as possible.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Whether the search was told to stop.
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// While the search ponders, its time limits wait.
    pub fn set_pondering(&self, pondering: bool) {
        self.pondering.store(pondering, Relaxed);
    }

    /// Whether the search runs on the opponent's time.
    pub fn is_pondering(&self) -> bool {
        self.pondering.load(Relaxed)
    }
}
