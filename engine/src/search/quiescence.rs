//! Quiescence search: plays out captures, so that no position is judged in mid-exchange.

use super::{
    ordering::{self, Picker},
    params::DELTA_MARGIN,
    score::{self, Score, Window},
    searcher::{Searched, Searcher},
};
use crate::{chess::Move, eval};

impl Searcher<'_> {
    /// The score once nothing is left to take. The side to move may also stand pat on the
    /// evaluation, unless it is in check.
    pub fn quiescence(&mut self, mut window: Window) -> Searched {
        let in_check = self.position().in_check();
        let standing = if in_check {
            score::mated_at(self.ply)
        } else {
            self.evaluate()
        };
        if standing >= window.beta {
            return Ok(standing);
        }
        window.alpha = window.alpha.max(standing);

        let moves = if in_check {
            self.position().legal_moves()
        } else {
            self.position().noisy_moves()
        };
        let mut best = standing;
        for mv in Picker::new(moves, |mv| self.priority(mv, None, None)) {
            if !in_check && self.is_hopeless(mv, window.alpha - standing) {
                continue;
            }
            let score = -self.after(Some(mv), |child| match child.final_score() {
                Some(score) => Ok(score),
                None => child.quiescence(window.flipped()),
            })?;
            best = best.max(score);
            if score >= window.beta {
                break;
            }
            window.alpha = window.alpha.max(score);
        }
        Ok(best)
    }

    /// Whether `mv` seems to lose material, or wins too little to make up the `deficit`.
    fn is_hopeless(&self, mv: Move, deficit: Score) -> bool {
        let position = self.position();
        let gain =
            position.victim(mv).map_or(0, eval::worth) + mv.promotion().map_or(0, eval::worth);
        gain + DELTA_MARGIN <= deficit || ordering::seems_bad(position, mv)
    }
}
