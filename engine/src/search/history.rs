//! How often each quiet move has refuted a position, anywhere in this search.

use super::params::HISTORY_LIMIT;
use crate::chess::{Color, Move, Square};

pub struct History(Vec<i32>);

impl History {
    pub fn new() -> Self {
        Self(vec![0; Color::ALL.len() * Square::COUNT * Square::COUNT])
    }

    /// Within plus or minus [`HISTORY_LIMIT`].
    pub fn get(&self, color: Color, mv: Move) -> i32 {
        self.0[Self::index(color, mv)]
    }

    /// A value moves less the nearer it is to the limit, so recent results count most.
    pub fn add(&mut self, color: Color, mv: Move, bonus: i32) {
        let value = &mut self.0[Self::index(color, mv)];
        *value += bonus - *value * bonus.abs() / HISTORY_LIMIT;
    }

    fn index(color: Color, mv: Move) -> usize {
        (color as usize * Square::COUNT + mv.from().index()) * Square::COUNT + mv.to().index()
    }
}
