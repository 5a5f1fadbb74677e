//! The tables of the history heuristic.

use crate::chess::{Color, Move, Position, Role, Square};

/// A power of two above the number of landings, so that an index needs no check.
const LANDINGS: usize = 1024;
const PATHS: usize = Color::ALL.len() * Square::COUNT * Square::COUNT;

/// A piece, and the square that it moves to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Landing(usize);

pub struct History {
    /// By the side, and the squares that the move leaves and reaches.
    pub quiet: Vec<i16>,
    /// By an earlier move's landing, and this one's.
    pub continuation: Vec<[i16; LANDINGS]>,
    /// By the landing, and the piece that is taken.
    pub noisy: Vec<[i16; Role::ALL.len()]>,
}

impl Landing {
    /// That of a pass, or of the moves before the root. No pawn lands on its own first rank.
    pub const NONE: Self = Self(0);

    pub fn of(position: &Position, mv: Move) -> Self {
        let role = position.role_at(mv.from()).map_or(0, |role| role as usize);
        let piece = position.turn() as usize * Role::ALL.len() + role;
        Self(piece * Square::COUNT + mv.to().index())
    }

    pub fn index(self) -> usize {
        self.0 % LANDINGS
    }
}

impl History {
    pub fn new() -> Self {
        Self {
            quiet: vec![0; PATHS],
            continuation: vec![[0; LANDINGS]; LANDINGS],
            noisy: vec![Default::default(); LANDINGS],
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
pub fn nudge(value: &mut i16, bonus: i32, limit: i32) {
    let old = i32::from(*value);
    *value = (old + bonus - old * bonus.abs() / limit)
        .try_into()
        .unwrap_or(*value);
}
