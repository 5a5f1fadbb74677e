//! Moves and lists of them.

use std::ops::{Deref, DerefMut};

use super::{Role, Square};

/// No position with the material of a real game has more than 218 moves.
pub(crate) const MAX_MOVES: usize = 256;

/// What a move does besides taking a piece from one square to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Plain,
    /// Goes from the king's square to its rook's, which is unambiguous in Chess960 too.
    Castle,
    EnPassant,
    Promotion(Role),
}

/// A move in 16 bits: six for each square, and four for its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move(u16);

impl Move {
    const TO_SHIFT: u32 = 6;
    const KIND_SHIFT: u32 = 12;
    const CASTLE: u16 = 1;
    const EN_PASSANT: u16 = 2;
    const PROMOTION: u16 = 3;

    #[expect(clippy::cast_possible_truncation, reason = "squares are below 64")]
    pub(crate) fn new(from: Square, to: Square, kind: Kind) -> Self {
        let code = match kind {
            Kind::Plain => 0,
            Kind::Castle => Self::CASTLE,
            Kind::EnPassant => Self::EN_PASSANT,
            Kind::Promotion(role) => Self::PROMOTION + role as u16,
        };
        Self(from.index() as u16 | (to.index() as u16) << Self::TO_SHIFT | code << Self::KIND_SHIFT)
    }

    pub(crate) fn from(self) -> Square {
        Square::from_index(self.0.into())
    }

    pub(crate) fn to(self) -> Square {
        Square::from_index((self.0 >> Self::TO_SHIFT).into())
    }

    pub(crate) fn kind(self) -> Kind {
        match self.0 >> Self::KIND_SHIFT {
            0 => Kind::Plain,
            Self::CASTLE => Kind::Castle,
            Self::EN_PASSANT => Kind::EnPassant,
            // The codes are 4 to 7, and a remainder needs no bounds check.
            code => Kind::Promotion(Role::OFFICERS[usize::from(code) % Role::OFFICERS.len()]),
        }
    }

    pub(crate) fn promotion(self) -> Option<Role> {
        match self.kind() {
            Kind::Promotion(role) => Some(role),
            _ => None,
        }
    }

    /// Never zero, since no move ends where it starts.
    pub(crate) fn to_bits(self) -> u16 {
        self.0
    }

    pub(crate) fn from_bits(bits: u16) -> Option<Self> {
        (bits != 0).then_some(Self(bits))
    }
}

/// The moves of one position, kept on the stack and read as a slice.
pub struct MoveList {
    moves: [Move; MAX_MOVES],
    len: usize,
}

impl MoveList {
    pub(super) fn new() -> Self {
        Self {
            moves: [Move(0); MAX_MOVES],
            len: 0,
        }
    }

    pub(super) fn push(&mut self, mv: Move) {
        self.moves[self.len] = mv;
        self.len += 1;
    }
}

impl Deref for MoveList {
    type Target = [Move];

    fn deref(&self) -> &[Move] {
        &self.moves[..self.len]
    }
}

impl DerefMut for MoveList {
    fn deref_mut(&mut self) -> &mut [Move] {
        &mut self.moves[..self.len]
    }
}
