//! The squares of the board.

use std::fmt;

use super::Color;

/// A square, numbered from 0 for a1 along the ranks to 63 for h8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Square(u8);

impl Square {
    pub const COUNT: usize = 64;

    /// Files and ranks count from 0.
    pub const fn new(file: u8, rank: u8) -> Self {
        Self(rank * 8 + file)
    }

    /// Takes the low six bits of `index`.
    #[expect(clippy::cast_possible_truncation, reason = "the value is below 64")]
    pub const fn from_index(index: usize) -> Self {
        Self((index % Self::COUNT) as u8)
    }

    /// Reads a name such as `e4`.
    pub fn parse(name: &str) -> Option<Self> {
        match *name.as_bytes() {
            [file @ b'a'..=b'h', rank @ b'1'..=b'8'] => Some(Self::new(file - b'a', rank - b'1')),
            _ => None,
        }
    }

    /// The value is always below 64. The remainder proves that to the compiler, which then omits
    /// bounds checks.
    pub const fn index(self) -> usize {
        self.0 as usize % Self::COUNT
    }

    pub const fn file(self) -> u8 {
        self.0 % 8
    }

    pub const fn rank(self) -> u8 {
        self.0 / 8
    }

    /// The square as `color` sees it, with its home rank at the bottom.
    pub const fn seen_by(self, color: Color) -> Self {
        Self::new(self.file(), color.rank(self.rank()))
    }

    /// The square that a pawn of `color` leaves to step here.
    pub const fn behind(self, color: Color) -> Self {
        match color {
            Color::White => Self(self.0 - 8),
            Color::Black => Self(self.0 + 8),
        }
    }

    /// The square so many files and ranks away, if that is on the board.
    pub const fn offset(self, (files, ranks): (i8, i8)) -> Option<Self> {
        let file = self.file().wrapping_add_signed(files);
        let rank = self.rank().wrapping_add_signed(ranks);
        if file < 8 && rank < 8 {
            Some(Self::new(file, rank))
        } else {
            None
        }
    }

    /// The number of king steps to `other`.
    pub fn distance(self, other: Self) -> u8 {
        self.file()
            .abs_diff(other.file())
            .max(self.rank().abs_diff(other.rank()))
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", char::from(b'a' + self.file()), self.rank() + 1)
    }
}
