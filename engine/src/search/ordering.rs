//! Move ordering. The sooner the best move is tried, the more alpha-beta can skip.

use super::{
    params::{HISTORY_BONUS_PER_DEPTH, HISTORY_LIMIT, HISTORY_MAX_BONUS},
    searcher::Searcher,
};
use crate::{
    chess::{MAX_MOVES, Move, MoveList, Position, Role},
    eval::worth,
};

// Classes of move, best first. Other quiet moves come last, by their history.
const HINT: i32 = 8 * HISTORY_LIMIT;
const GOOD_NOISY: i32 = 6 * HISTORY_LIMIT;
const KILLER: i32 = 4 * HISTORY_LIMIT;
const BAD_NOISY: i32 = 2 * HISTORY_LIMIT;

/// A trade that loses no more than this, such as bishop for knight, counts as even.
const EVEN_TRADE: i32 = 50;

impl Searcher<'_> {
    /// The higher, the sooner `mv` is tried.
    pub fn priority(&self, mv: Move, hint: Option<Move>, killer: Option<Move>) -> i32 {
        let position = self.position();
        if Some(mv) == hint {
            HINT
        } else if !position.is_quiet(mv) {
            let class = if seems_bad(position, mv) {
                BAD_NOISY
            } else {
                GOOD_NOISY
            };
            // The most valuable victim first, and for each the least valuable attacker.
            let attacker = position.role_at(mv.from()).map_or(0, |role| role as i32);
            class + position.victim(mv).map_or(0, worth) + mv.promotion().map_or(0, worth)
                - attacker
        } else if Some(mv) == killer {
            KILLER
        } else {
            self.history.get(position.turn(), mv)
        }
    }

    /// Promotes a quiet move that refuted the position, and demotes those that `failed` before it.
    pub fn learn_from_cutoff(&mut self, refutation: Move, failed: &[Move], depth: i32) {
        let position = self.game.position();
        if !position.is_quiet(refutation) {
            return;
        }
        let bonus = (HISTORY_BONUS_PER_DEPTH * depth).min(HISTORY_MAX_BONUS);
        self.history.add(position.turn(), refutation, bonus);
        for &mv in failed.iter().filter(|&&mv| position.is_quiet(mv)) {
            self.history.add(position.turn(), mv, -bonus);
        }
        self.frame().killer = Some(refutation);
    }
}

/// Whether a noisy move underpromotes, or gives up a piece for a lesser one that is defended.
pub fn seems_bad(position: &Position, mv: Move) -> bool {
    if let Some(role) = mv.promotion() {
        return role != Role::Queen;
    }
    let loss = position.role_at(mv.from()).map_or(0, worth) - position.victim(mv).map_or(0, worth);
    loss > EVEN_TRADE
        && !position
            .enemy_attackers(mv.to(), position.occupied() ^ mv.from().bit())
            .is_empty()
}

/// Yields moves by falling priority. It sorts as it goes, since most nodes need only a few.
pub struct Picker {
    moves: MoveList,
    priorities: [i32; MAX_MOVES],
    picked: usize,
}

impl Picker {
    #[inline]
    pub fn new(moves: MoveList, priority: impl Fn(Move) -> i32) -> Self {
        let mut priorities = [0; MAX_MOVES];
        for (slot, &mv) in priorities.iter_mut().zip(moves.iter()) {
            *slot = priority(mv);
        }
        Self {
            moves,
            priorities,
            picked: 0,
        }
    }

    /// The moves that came before the latest.
    pub fn earlier(&self) -> &[Move] {
        &self.moves[..self.picked.saturating_sub(1)]
    }
}

impl Iterator for Picker {
    type Item = Move;

    fn next(&mut self) -> Option<Move> {
        let next = self.picked;
        let best = (next..self.moves.len()).max_by_key(|&index| self.priorities[index])?;
        self.moves.swap(next, best);
        self.priorities.swap(next, best);
        self.picked += 1;
        Some(self.moves[next])
    }
}
