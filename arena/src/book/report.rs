//! What reading a book found.

use std::fmt;

use serde::Serialize;

use super::Book;
use crate::Problem;

/// The most lines or problems of one kind that are listed.
pub(super) const MAX_LISTED: usize = 100;
/// The most lines that a sentence names.
const MAX_NAMED: usize = 5;

/// Entries that were left out of a book, in whole or in part.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Dropped {
    /// How many there are.
    pub count: u64,
    /// The lines on which the first hundred begin.
    pub lines: Vec<u64>,
}

impl Dropped {
    pub(super) fn add(&mut self, line: u64) {
        self.count += 1;
        if self.lines.len() < MAX_LISTED {
            self.lines.push(line);
        }
    }
}

/// Shows `1 entry (line 4)` or `12 entries (lines 4, 9, 10, 11, 15, ...)`.
impl fmt::Display for Dropped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.lines.iter().take(MAX_NAMED).map(u64::to_string);
        let lines = named.collect::<Vec<_>>().join(", ");
        match self.count {
            0 => write!(f, "no entries"),
            1 => write!(f, "1 entry (line {lines})"),
            count if count <= MAX_NAMED as u64 => write!(f, "{count} entries (lines {lines})"),
            count => write!(f, "{count} entries (lines {lines}, ...)"),
        }
    }
}

/// A book, and what its file held besides.
#[derive(Debug)]
#[non_exhaustive]
pub struct BookReport {
    /// The distinct, playable openings.
    pub book: Book,
    /// Entries that reach the same position as an earlier one.
    pub repeats: Dropped,
    /// Entries in which the game is already over.
    pub finished: Dropped,
    /// Entries that were kept without a castling right whose king or rook has moved.
    #[doc(hidden)]
    pub castling_rights: Dropped,
}

impl BookReport {
    /// A sentence for each kind of thing that was dropped.
    pub fn warnings(&self) -> Vec<String> {
        let kinds = [
            ("", &self.repeats, "the position repeats an earlier one"),
            (
                "",
                &self.finished,
                "the game is already over, by mate, stalemate or a draw by rule",
            ),
            (
                "a castling right of ",
                &self.castling_rights,
                "its king or rook has moved",
            ),
        ];
        (kinds.iter().filter(|(_, dropped, _)| dropped.count > 0))
            .map(|(part, dropped, reason)| {
                format!("dropped {part}{dropped} from the book: {reason}")
            })
            .collect()
    }
}

/// Everything that is wrong with a book file.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct BookCheck {
    /// The number of distinct, playable openings.
    pub openings: u64,
    /// Entries that reach the same position as an earlier one.
    pub repeats: Dropped,
    /// Entries in which the game is already over.
    pub finished: Dropped,
    /// Entries that were kept without a castling right whose king or rook has moved.
    #[doc(hidden)]
    pub castling_rights: Dropped,
    /// The number of unreadable entries. A test accepts the book only if there are none.
    pub problem_count: u64,
    /// The first hundred of them.
    pub problems: Vec<Problem>,
}
