//! The state that the counting of all terms shares.

use super::Term;
use crate::chess::{Color, Position};

/// Counts the terms of one side.
pub struct Side<'a, T> {
    pub position: &'a Position,
    pub us: Color,
    pub tally: T,
}

impl<T: FnMut(usize, i32)> Side<'_, T> {
    pub fn count(&mut self, term: Term, times: i32) {
        self.count_case(term, 0, times);
    }

    /// The last case stands for all later ones too.
    pub fn count_case(&mut self, term: Term, case: usize, times: i32) {
        (self.tally)(term.start() + case.min(term.cases() - 1), times);
    }
}
