//! Ways to spend less on what is unlikely to matter.

use super::{
    params::{
        EARLY_MOVES, LATE_MOVE_BASE, LATE_MOVE_MIN_DEPTH, LATE_MOVE_SLOPE, NULL_MOVE_DEPTH_STEP,
        NULL_MOVE_MIN_DEPTH, NULL_MOVE_REDUCTION,
    },
    score::{self, Score, Window},
    searcher::{Searched, Searcher},
};
use crate::chess::Move;

impl Searcher<'_> {
    /// No line from here can improve on a mate that is nearer the root.
    pub fn mate_distance_cutoff(&self, window: Window) -> Option<Score> {
        let (worst, best) = (score::mated_at(self.ply), -score::mated_at(self.ply + 1));
        if worst >= window.beta {
            Some(worst)
        } else {
            (best <= window.alpha).then_some(best)
        }
    }

    /// If even passing keeps the score at beta, a real move surely would.
    pub fn null_move_cutoff(&mut self, depth: i32, window: Window) -> Searched<Option<Score>> {
        let worth_trying = depth >= NULL_MOVE_MIN_DEPTH
            && !self.frame().follows_null_move
            && self.may_take_risks()
            && !self.may_be_in_zugzwang()
            && !score::is_mate(window.beta)
            && self.evaluate() >= window.beta;
        if !worth_trying {
            return Ok(None);
        }
        let reduction = NULL_MOVE_REDUCTION + depth / NULL_MOVE_DEPTH_STEP;
        let score = self.after(None, |child| child.reply(depth - 1 - reduction, window))?;
        // A mate that follows a pass is no proof of one.
        let score = if score::is_mate(score) {
            score.min(window.beta)
        } else {
            score
        };
        Ok((score >= window.beta).then_some(score))
    }

    /// The plies to take from a quiet move that comes after `tried` more promising ones.
    pub fn late_move_reduction(&self, mv: Move, tried: usize, depth: i32, window: Window) -> i32 {
        let is_late = depth >= LATE_MOVE_MIN_DEPTH && tried >= EARLY_MOVES;
        if !(is_late && self.may_take_risks() && self.position().is_quiet(mv)) {
            return 0;
        }
        let plies = (LATE_MOVE_BASE + LATE_MOVE_SLOPE * depth.ilog2() * tried.ilog2()) / 100;
        // The principal variation gets a ply back, and every move keeps at least one.
        (plies.cast_signed() - i32::from(window.is_open())).clamp(0, depth - 2)
    }

    fn may_take_risks(&self) -> bool {
        !self.position().in_check() && self.limits.mate.is_none()
    }

    /// With only king and pawns, passing is often better than any move.
    fn may_be_in_zugzwang(&self) -> bool {
        self.position().officers(self.position().turn()).is_empty()
    }
}
