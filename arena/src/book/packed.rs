//! A book in memory.

use std::{collections::HashSet, fmt};

use super::encoding::{Encoder, Header, Kind, encode};
use super::{BookError, chess960, permutation};
use crate::{Opening, Variant};

/// Made by the `pack_book` example, from the recipe in `docs/books.md`.
const STANDARD_BOOK: &[u8] = include_bytes!("../../assets/standard.book.zst");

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

/// The order in which a test takes the openings of its book.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BookOrder {
    /// In the order of the file, and not in the one that the seed picks.
    pub sequential: bool,
    /// How many openings of that order are passed over, to come last.
    pub skipped: u64,
}

impl Book {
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

    /// Reads the bytes of [`Book::as_bytes`]. Each opening is validated only when it is asked for.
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
        self.header.variant()
    }

    /// The opening of a test's pair. The seed picks an order of the whole book, which starts again
    /// only once every opening has been used.
    pub fn opening(&self, seed: u64, pair_index: u64) -> Result<Opening, BookError> {
        self.opening_in(BookOrder::default(), seed, pair_index)
    }

    /// Like [`Self::opening`], in any order.
    #[doc(hidden)]
    pub fn opening_in(&self, order: BookOrder, seed: u64, pair: u64) -> Result<Opening, BookError> {
        let place = (pair % self.len() + order.skipped % self.len()) % self.len();
        if order.sequential {
            return self.numbered(place);
        }
        self.numbered(permutation::shuffled(place, self.len(), seed))
    }

    /// The distinct openings that are left when each is cut to at most `plies` book moves.
    #[doc(hidden)]
    pub fn cut(&self, plies: usize) -> Result<Self, BookError> {
        let (mut encoder, mut seen) = (Encoder::new(self.variant()), HashSet::new());
        for index in 0..self.len() {
            let whole = self.numbered(index)?;
            let moves = whole.moves().iter().copied().take(plies).collect();
            let cut = Opening::new(whole.start().clone(), moves).map_err(|_| BookError::Damaged)?;
            if seen.insert(cut.key()) {
                encoder.push(&encode(&cut).ok_or(BookError::Damaged)?);
            }
        }
        Self::from_bytes(encoder.finish())
    }

    fn numbered(&self, index: u64) -> Result<Opening, BookError> {
        let index = usize::try_from(index).map_err(|_| BookError::Damaged)?;
        match self.header.kind {
            Kind::BuiltInChess960 => chess960::opening(index),
            Kind::Standard | Kind::Chess960 => self.header.decode(&self.bytes, index),
        }
        .ok_or(BookError::Damaged)
    }
}

impl fmt::Debug for Book {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Book({} {:?} openings)", self.len(), self.variant())
    }
}
