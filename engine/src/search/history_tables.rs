//! The tables of the history heuristic.

use crate::chess::{Color, Move, Position, Role, Square};

/// A power of two above the number of [`PieceTo`] values, so that masking replaces the bounds
/// check.
const PIECE_TO_SLOTS: usize = 1024;
const FROM_TO_SLOTS: usize = Color::ALL.len() * Square::COUNT * Square::COUNT;

/// A piece, and the square that it moves to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct PieceTo(usize);

pub struct History {
    /// By the side, and the squares that the move leaves and reaches.
    pub quiet: Vec<i16>,
    /// Indexed by the [`PieceTo`] of an earlier move, and by that of this one.
    pub continuation: Vec<[i16; PIECE_TO_SLOTS]>,
    /// Indexed by [`PieceTo`], and by the captured piece.
    pub noisy: Vec<[i16; Role::ALL.len()]>,
}

impl PieceTo {
    /// Stands for a null move, or a move before the root. No real move has it, since it means a
    /// white pawn on a1.
    pub const NONE: Self = Self(0);

    pub fn of(position: &Position, mv: Move) -> Self {
        let role = position.role_at(mv.from()).map_or(0, |role| role as usize);
        let piece = position.turn() as usize * Role::ALL.len() + role;
        Self(piece * Square::COUNT + mv.to().index())
    }

    pub fn index(self) -> usize {
        self.0 % PIECE_TO_SLOTS
    }
}

impl History {
    pub fn new() -> Self {
        Self {
            quiet: vec![0; FROM_TO_SLOTS],
            continuation: vec![[0; PIECE_TO_SLOTS]; PIECE_TO_SLOTS],
            noisy: vec![Default::default(); PIECE_TO_SLOTS],
        }
    }

    pub fn clear(&mut self) {
        self.quiet.fill(0);
        self.continuation.as_flattened_mut().fill(0);
        self.noisy.as_flattened_mut().fill(0);
    }
}

/// A value moves less the nearer it is to the `limit`, so recent results count most.
#[inline]
pub fn apply_bonus(value: &mut i16, bonus: i32, limit: i32) {
    let old = i32::from(*value);
    *value = (old + bonus - old * bonus.abs() / limit)
        .try_into()
        .unwrap_or(*value);
}
