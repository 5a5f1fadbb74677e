//! Opening books: read once from EPD or PGN, then kept and sent in a compact binary form.

mod batch;
mod candidates;
mod chess960;
mod collector;
mod encoding;
mod entries;
mod entry;
mod epd;
mod error;
mod fen;
mod games;
mod generate;
mod moves;
mod packed;
mod permutation;
mod randomize;
mod read;
mod report;

pub use entries::BookEntries;
pub use error::BookError;
pub use generate::{BookGenerator, GenerateError};
pub(crate) use moves::read_move;
pub use packed::{Book, BookOrder};
pub use permutation::hash as stable_hash;
pub use randomize::RandomizeError;
pub use report::{BookCheck, BookReport, Dropped};
