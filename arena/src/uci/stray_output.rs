//! Engines that print a move or a score when no search is running.
//!
//! Such a line could be taken for the answer to the next search. An `isready` before each search
//! flushes it out, but doubles the round trips, so only engines that may need one get it.

use shakmaty::{Chess, uci::UciMove};

use super::{lines::Lines, message};

/// A new process gets an `isready` before this many searches, since it is not yet known to be quiet.
const INITIAL_SYNCS: u64 = 16;

#[derive(Debug, Default)]
pub(super) struct StrayOutput {
    pub searches: u64,
    /// Whether the engine has ever printed any.
    pub was_seen: bool,
    pub last_move: Option<UciMove>,
}

impl StrayOutput {
    /// Takes note of what an engine said when no search was running.
    pub fn note_idle_output(&mut self, mut lines: Lines) {
        self.was_seen |= lines
            .any(|line| message::best_move(line).is_some() || message::evaluation(line).is_some());
    }

    /// Whether a `bestmove` repeats the engine's previous one, which is not legal now.
    pub fn is_duplicate(&self, uci: Option<UciMove>, position: &Chess) -> bool {
        uci == self.last_move && uci.is_some_and(|uci| uci.to_move(position).is_err())
    }

    pub fn needs_sync(&self) -> bool {
        self.was_seen || self.searches < INITIAL_SYNCS
    }
}
