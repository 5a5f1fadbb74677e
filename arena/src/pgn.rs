//! Portable Game Notation: writing pairs, and reading games back.

mod movetext;
mod results;
pub(crate) mod scanner;
pub(crate) mod token;
mod write;

pub(crate) use results::error::Cause;
pub use results::field::{PgnField, PgnMatch};
pub use results::{PgnContent, PgnResults, error::PgnError};
pub use write::PgnTags;

/// The tag that names dev, so that a reader need not guess.
const DEV_TAG: &str = "ElomillDev";
/// The comment after a move that no engine chose.
const BOOK_COMMENT: &str = "book";
