//! Opening books: read once from EPD or PGN, then kept and sent in a compact binary form.

mod batch;
mod candidates;
mod chess960;
mod collector;
mod encoding;
mod entry;
mod epd;
mod fen;
mod games;
mod generate;
mod moves;
mod permutation;
mod read;
mod report;
mod scatter;
mod threads;

use std::fmt;
use std::path::Path;

use shakmaty::{EnPassantMode, fen::Fen};

use crate::{Opening, Problem, Variant};
use encoding::{Header, Kind};
pub use generate::{BookRecipe, GenerateError, generate_book};
pub use permutation::hash as stable_hash;
use read::OnProblem;
pub use report::{BookCheck, BookError, BookReport, Dropped};
pub use scatter::ScatterError;

/// Made by the `pack_book` example, from the recipe in `docs/books.md`.
const STANDARD_BOOK: &[u8] = include_bytes!("../assets/standard.book.zst");

/// One or more distinct openings.
///
/// ```
/// # use elomill_arena::{Book, Variant};
/// let book = Book::built_in(Variant::Standard);
/// let copy = Book::from_bytes(book.as_bytes().to_vec())?;
/// let (seed, pair_index) = (7, 0);
/// assert_eq!(copy.opening(seed, pair_index)?, book.opening(seed, pair_index)?);
/// # Ok::<(), elomill_arena::BookError>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Book {
    header: Header,
    bytes: Vec<u8>,
}

impl Book {
    /// Reads an EPD or PGN file, plain or compressed. The first unreadable entry is an error.
    pub fn read(path: &Path, variant: Variant) -> Result<BookReport, BookError> {
        read::collect(path, variant, OnProblem::Stop)?.into_report(path)
    }

    /// Reads a file as [`Book::read`] does, but goes on after unreadable entries and lists them.
    pub fn check(path: &Path, variant: Variant) -> Result<BookCheck, BookError> {
        read::collect(path, variant, OnProblem::GoOn)?.into_check(path)
    }

    /// The book that is used when none is named.
    #[expect(clippy::missing_panics_doc, reason = "the asset is tested")]
    pub fn built_in(variant: Variant) -> Self {
        match variant {
            Variant::Standard => zstd::decode_all(STANDARD_BOOK)
                .ok()
                .and_then(|bytes| Self::from_bytes(bytes).ok())
                .expect("the built-in book is sound"),
            Variant::Chess960 => {
                let header = Header {
                    kind: Kind::BuiltInChess960,
                    count: chess960::OPENINGS,
                };
                let bytes = header.to_bytes();
                Self { header, bytes }
            }
        }
    }

    /// Takes back what [`Book::as_bytes`] gave. Each opening is checked when it is asked for.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, BookError> {
        let header = Header::read(&bytes)?;
        Ok(Self { header, bytes })
    }

    /// The form in which the book is stored and sent. The same openings give the same bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The number of openings.
    #[expect(clippy::len_without_is_empty, reason = "a book is never empty")]
    pub fn len(&self) -> u64 {
        self.header.count.into()
    }

    /// The variant that the book was read for.
    pub fn variant(&self) -> Variant {
        match self.header.kind {
            Kind::Standard => Variant::Standard,
            Kind::Chess960 | Kind::BuiltInChess960 => Variant::Chess960,
        }
    }

    /// The opening of a test's pair. The seed picks an order of the whole book, which starts again
    /// only once every opening has been used.
    pub fn opening(&self, seed: u64, pair_index: u64) -> Result<Opening, BookError> {
        let index = permutation::shuffled(pair_index % self.len(), self.len(), seed);
        let index = usize::try_from(index).map_err(|_| BookError::Damaged)?;
        match self.header.kind {
            Kind::BuiltInChess960 => chess960::opening(index),
            Kind::Standard | Kind::Chess960 => encoding::decode(self, index),
        }
        .ok_or(BookError::Damaged)
    }
}

impl fmt::Debug for Book {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Book({} {:?} openings)", self.len(), self.variant())
    }
}

impl Opening {
    /// Reads a position in which a game can start, as a line of an EPD book is read, except that
    /// its castling rights must all be possible.
    pub fn from_fen(text: &str, variant: Variant) -> Result<Self, Problem> {
        let read = epd::position(1, text, variant)?;
        if read.lost_castling_right {
            let message = "has castling rights that do not fit its kings and rooks";
            return Err(Problem::new(1, text, message));
        }
        let position = read.position;
        if entry::is_over(&position) {
            return Err(Problem::new(1, text, "is a game that is over"));
        }
        Ok(position.into())
    }

    /// The position in which the engines take over, as a FEN.
    pub fn fen(&self) -> String {
        Fen::from_position(&self.position(), EnPassantMode::Legal).to_string()
    }

    /// Equal for openings that lead to the same position.
    pub fn key(&self) -> u64 {
        entry::position_key(&self.position())
    }
}
