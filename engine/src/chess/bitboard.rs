//! Sets of squares.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use super::{Color, Square};

/// A set of squares, one bit each. Iterating yields them from a1 to h8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bitboard(pub u64);

impl Bitboard {
    pub const EMPTY: Self = Self(0);
    pub const FULL: Self = Self(u64::MAX);

    pub const fn file(file: u8) -> Self {
        Self(0x0101_0101_0101_0101 << file)
    }

    pub const fn rank(rank: u8) -> Self {
        Self(0xff << (8 * rank))
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn has_several(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }

    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn contains(self, square: Square) -> bool {
        self.intersects(square.bit())
    }

    /// The number of squares, signed because it is mostly multiplied by a score.
    pub const fn count(self) -> i32 {
        self.0.count_ones().cast_signed()
    }

    /// The lowest square of a set that is not empty.
    pub const fn lowest(self) -> Square {
        Square::from_index(self.0.trailing_zeros() as usize)
    }

    /// Every square moved one rank the way that the pawns of `color` go.
    pub const fn forward(self, color: Color) -> Self {
        match color {
            Color::White => Self(self.0 << 8),
            Color::Black => Self(self.0 >> 8),
        }
    }

    /// Every square moved one file towards a.
    pub const fn left(self) -> Self {
        Self((self.0 & !Self::file(0).0) >> 1)
    }

    /// Every square moved one file towards h.
    pub const fn right(self) -> Self {
        Self((self.0 & !Self::file(7).0) << 1)
    }

    /// The squares directly left and right of these.
    pub const fn sideways(self) -> Self {
        Self(self.left().0 | self.right().0)
    }

    /// All squares in front of these on their files, as `color` moves.
    pub fn ahead(self, color: Color) -> Self {
        let fill = |bits: u64, shift: u32| match color {
            Color::White => bits | bits << shift,
            Color::Black => bits | bits >> shift,
        };
        Self([8, 16, 32].into_iter().fold(self.forward(color).0, fill))
    }
}

impl Square {
    pub const fn bit(self) -> Bitboard {
        Bitboard(1 << self.index())
    }
}

pub(crate) struct Squares(Bitboard);

impl Iterator for Squares {
    type Item = Square;

    fn next(&mut self) -> Option<Square> {
        let Self(left) = self;
        if left.is_empty() {
            return None;
        }
        let square = left.lowest();
        left.0 &= left.0 - 1;
        Some(square)
    }
}

impl IntoIterator for Bitboard {
    type Item = Square;
    type IntoIter = Squares;

    fn into_iter(self) -> Squares {
        Squares(self)
    }
}

impl Not for Bitboard {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

macro_rules! set_operator {
    ($operator:ident::$method:ident, $assigning:ident::$assign:ident) => {
        impl $operator for Bitboard {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl $assigning for Bitboard {
            fn $assign(&mut self, other: Self) {
                self.0.$assign(other.0);
            }
        }
    };
}

set_operator!(BitAnd::bitand, BitAndAssign::bitand_assign);
set_operator!(BitOr::bitor, BitOrAssign::bitor_assign);
set_operator!(BitXor::bitxor, BitXorAssign::bitxor_assign);
