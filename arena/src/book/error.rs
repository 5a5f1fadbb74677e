//! Why a book cannot be read.

use std::path::PathBuf;

use crate::{InputError, Problem};

/// The most entries in a file, repeats included. The largest book in common use has 2.6 million.
pub(super) const MAX_ENTRIES: u64 = 10_000_000;

/// Why a book cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BookError {
    /// The file cannot be read as text.
    #[error("cannot read the book {path}: {1}", path = .0.display())]
    File(PathBuf, InputError),
    /// An entry cannot be read.
    #[error("{path}, {1}. `elomill book check` lists every line to correct or remove", path = .0.display())]
    Entry(PathBuf, Problem),
    /// The file has no entries.
    #[error("the book {} is empty; it needs a FEN on each line, or PGN games", .0.display())]
    Empty(PathBuf),
    /// The game is over in every entry.
    #[error("the book {} has no playable opening: the game is already over in each", .0.display())]
    NothingPlayable(PathBuf),
    /// The file has too many entries.
    #[error("the book {} has more than the limit of {MAX_ENTRIES} entries; use a part of it", .0.display())]
    TooManyEntries(PathBuf),
    /// The binary form is of a later version.
    #[error("the stored book has format {0}, which this version cannot read; upgrade Elomill")]
    Version(u8),
    /// The binary form does not hold what it should.
    #[error("the stored book is damaged; submit the test again from the book's EPD or PGN file")]
    Damaged,
}
