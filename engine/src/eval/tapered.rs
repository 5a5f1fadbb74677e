//! Scores that slide from a middlegame to an endgame value as pieces leave the board.

use std::ops::{Add, AddAssign, Mul, Sub};

use crate::chess::{Position, Role};

const PHASE_WEIGHTS: [(Role, i32); 4] = [
    (Role::Knight, 1),
    (Role::Bishop, 1),
    (Role::Rook, 2),
    (Role::Queen, 4),
];
/// The sum of the weights in the starting position.
const OPENING_PHASE: i32 = 24;

/// Centipawns in the middlegame and in the endgame.
#[derive(Clone, Copy, Default)]
pub struct Tapered(pub i32, pub i32);

impl Tapered {
    /// The value for the material that is left in `position`.
    pub fn blend(self, position: &Position) -> i32 {
        let weights = PHASE_WEIGHTS
            .into_iter()
            .map(|(role, weight)| weight * position.all(role).count());
        let phase = weights.sum::<i32>().min(OPENING_PHASE);
        (self.0 * phase + self.1 * (OPENING_PHASE - phase)) / OPENING_PHASE
    }
}

impl Add for Tapered {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl AddAssign for Tapered {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Tapered {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1
    }
}

impl Mul<i32> for Tapered {
    type Output = Self;

    fn mul(self, times: i32) -> Self {
        Self(self.0 * times, self.1 * times)
    }
}
