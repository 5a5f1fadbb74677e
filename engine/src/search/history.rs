//! How often each move has refuted a position: by itself, and as an answer to the last two moves.

use super::{
    Feature,
    history_tables::{PieceTo, apply_bonus},
    searcher::Searcher,
};
use crate::chess::{Move, Position, Role, Square};

/// Each table's values stay within plus or minus this.
const LIMIT: i32 = 16_384;
/// Moves after this many are not penalised when another causes a cutoff.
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
        let (history, position) = (&self.histories.history, self.position());
        let piece_to = PieceTo::of(position, mv).index();
        let answers = self.frames[self.ply]
            .after
            .map(|earlier| history.continuation[earlier.index()][piece_to]);
        i32::from(history.quiet[from_to(position, mv)])
            + i32::from(answers[0])
            + i32::from(answers[1])
    }

    pub fn noisy_history(&self, mv: Move) -> i32 {
        let (piece_to, victim) = capture(self.position(), mv);
        self.histories.history.noisy[piece_to][victim].into()
    }

    /// Rewards the move that caused a cutoff, and penalises those that `failed` before it. If it
    /// was a capture, quiet moves are not penalised, since they may still be good ones.
    pub fn learn_from_cutoff(&mut self, refutation: Move, failed: &Tried, depth: i32) {
        let bonus = self
            .params
            .history_max_bonus
            .min(self.params.history_bonus * depth);
        let is_quiet = self.position().is_quiet(refutation);
        if is_quiet && self.uses(Feature::Killer) {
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
        let [uses_noisy, uses_quiet, uses_continuation] = [
            Feature::CaptureHistory,
            Feature::QuietHistory,
            Feature::ContinuationHistory,
        ]
        .map(|feature| self.uses(feature));
        let (history, position) = (&mut self.histories.history, self.game.position());
        if !position.is_quiet(mv) {
            let (piece_to, victim) = capture(position, mv);
            if uses_noisy {
                apply_bonus(&mut history.noisy[piece_to][victim], bonus, LIMIT);
            }
            return;
        }
        if uses_quiet {
            apply_bonus(&mut history.quiet[from_to(position, mv)], bonus, LIMIT);
        }
        let piece_to = PieceTo::of(position, mv).index();
        for earlier in self.frames[self.ply].after {
            if earlier != PieceTo::NONE && uses_continuation {
                apply_bonus(
                    &mut history.continuation[earlier.index()][piece_to],
                    bonus,
                    LIMIT,
                );
            }
        }
    }
}

fn from_to(position: &Position, mv: Move) -> usize {
    (position.turn() as usize * Square::COUNT + mv.from().index()) * Square::COUNT + mv.to().index()
}

/// The indices into the noisy history. A promotion with no capture uses the king's slot, which is
/// free because kings are never captured.
fn capture(position: &Position, mv: Move) -> (usize, usize) {
    (
        PieceTo::of(position, mv).index(),
        position.victim(mv).unwrap_or(Role::King) as usize,
    )
}
