//! Quiescence search: plays out captures, so that no position is judged in mid-exchange.

use super::{
    alpha_beta::Best,
    ordering::Picker,
    score::{self, Score, Window},
    searcher::{Searched, Searcher},
    table::{Bound, Entry},
};
use crate::chess::Move;

impl Searcher<'_> {
    /// The score once nothing is left to take. The side to move may also stand pat on the
    /// evaluation, unless it is in check.
    pub fn quiescence(&mut self, window: Window) -> Searched {
        if let Some(score) = self.final_score() {
            return Ok(score);
        }
        let (evaluation, stored) = self.look_up();
        if let Some(score) = self.stored_cutoff(stored, 0, window) {
            return Ok(score);
        }
        let standing = evaluation.map(|now| stored.map_or(now, |entry| entry.refine(now)));
        if let Some(score) = standing.filter(|&score| score >= window.beta) {
            return Ok(score);
        }
        let Best { score, mv } =
            self.search_captures(window, standing, stored.and_then(|entry| entry.best_move))?;
        // With most moves left out, the score is never exact.
        let bound = if score >= window.beta {
            Bound::Lower
        } else {
            Bound::Upper
        };
        self.table.store(
            self.position().key(),
            self.ply,
            Entry {
                best_move: mv,
                score,
                bound,
                depth: 0,
            },
        );
        Ok(score)
    }

    /// Or, with no `standing` score, the answers to a check.
    fn search_captures(
        &mut self,
        mut window: Window,
        standing: Option<Score>,
        table_move: Option<Move>,
    ) -> Searched<Best> {
        let mut best = Best {
            score: standing.unwrap_or(score::mated_at(self.ply)),
            mv: None,
        };
        window.alpha = window.alpha.max(best.score);
        let table_move =
            table_move.filter(|&mv| standing.is_none() || !self.position().is_quiet(mv));
        let mut picker = Picker::new(table_move, None);
        loop {
            if !score::is_mated(best.score) {
                picker.keep_to_good_captures();
            }
            let Some(mv) = picker.next(self) else { break };
            let score = -self.after(Some(mv), |child| child.quiescence(window.flipped()))?;
            best.score = best.score.max(score);
            if score > window.alpha {
                (best.mv, window.alpha) = (Some(mv), score);
                if score >= window.beta {
                    break;
                }
            }
        }
        Ok(best)
    }
}
