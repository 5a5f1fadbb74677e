//! How often each move has refuted a position: by itself, and as an answer to the last two moves.

use super::{
    history_tables::{Landing, nudge},
    searcher::Searcher,
};
use crate::chess::{Move, Position, Role, Square};

/// Each table's values stay within plus or minus this.
const LIMIT: i32 = 16_384;
/// Later moves are not worth a change in their history.
const MAX_TRIED: usize = 32;

/// The first moves of a node that did not cause a cutoff.
#[derive(Default)]
pub struct Tried {
    moves: [Option<Move>; MAX_TRIED],
    len: usize,
}

impl Tried {
    pub fn push(&mut self, mv: Move) {
        if let Some(slot) = self.moves.get_mut(self.len) {
            (*slot, self.len) = (Some(mv), self.len + 1);
        }
    }

    pub fn moves(&self) -> impl Iterator<Item = Move> {
        self.moves[..self.len].iter().copied().flatten()
    }
}

impl Searcher<'_> {
    #[inline]
    pub fn quiet_history(&self, mv: Move) -> i32 {
        let (history, position) = (&self.memory.history, self.position());
        let landing = Landing::of(position, mv).index();
        let answers = self.frames[self.ply]
            .after
            .map(|earlier| history.continuation[earlier.index()][landing]);
        i32::from(history.quiet[path(position, mv)]) + i32::from(answers[0]) + i32::from(answers[1])
    }

    pub fn noisy_history(&self, mv: Move) -> i32 {
        let (landing, victim) = capture(self.position(), mv);
        self.memory.history.noisy[landing][victim].into()
    }

    /// Promotes the move that refuted the position, and demotes those that `failed` before it. A
    /// capture that works says nothing against the quiet moves.
    pub fn learn_from_cutoff(&mut self, refutation: Move, failed: &Tried, depth: i32) {
        let bonus = self
            .params
            .history_max_bonus
            .min(self.params.history_bonus * depth);
        let is_quiet = self.position().is_quiet(refutation);
        if is_quiet {
            self.frame().killer = Some(refutation);
        }
        self.reward(refutation, bonus);
        for mv in failed.moves() {
            if is_quiet || !self.position().is_quiet(mv) {
                self.reward(mv, -bonus);
            }
        }
    }

    fn reward(&mut self, mv: Move, bonus: i32) {
        let (history, position) = (&mut self.memory.history, self.game.position());
        if !position.is_quiet(mv) {
            let (landing, victim) = capture(position, mv);
            return nudge(&mut history.noisy[landing][victim], bonus, LIMIT);
        }
        nudge(&mut history.quiet[path(position, mv)], bonus, LIMIT);
        let landing = Landing::of(position, mv).index();
        for earlier in self.frames[self.ply].after {
            if earlier != Landing::NONE {
                nudge(
                    &mut history.continuation[earlier.index()][landing],
                    bonus,
                    LIMIT,
                );
            }
        }
    }
}

fn path(position: &Position, mv: Move) -> usize {
    (position.turn() as usize * Square::COUNT + mv.from().index()) * Square::COUNT + mv.to().index()
}

/// A promotion that takes nothing has the place of the king, which is never taken.
fn capture(position: &Position, mv: Move) -> (usize, usize) {
    (
        Landing::of(position, mv).index(),
        position.victim(mv).unwrap_or(Role::King) as usize,
    )
}
