//! Why a file cannot be read, and the limits that the messages name.

use std::io;

pub(super) const MAX_LINE_BYTES: usize = 1 << 20;
/// How many times larger than its archive a text may be. Published books stay under 30.
pub(super) const MAX_EXPANSION: u64 = 250;

/// Why a file cannot be read as text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// The file is missing or unreadable.
    #[error("{0}")]
    Io(io::Error),
    /// The archive is damaged, cut short or of an unusual kind.
    #[error("the archive cannot be unpacked ({0}); fetch or pack it again")]
    Archive(io::Error),
    /// The file is compressed in a way that is not supported.
    #[error("it is compressed with {0}; unpack it, or use zip, gzip, bzip2 or zstd")]
    Compression(&'static str),
    /// A zip archive does not hold exactly one file to read.
    #[error("the archive holds {0} files to choose from; unpack it and name one")]
    Members(usize),
    /// The file is not text.
    #[error("it is binary, like a Polyglot .bin book; only EPD, FEN and PGN text can be read")]
    Binary,
    /// A line is too long.
    #[error("line {0} is longer than the limit of {limit} MiB; is this EPD or PGN text?",
        limit = MAX_LINE_BYTES >> 20)]
    LongLine(u64),
    /// The text is too large.
    #[error("its text is larger than the limit of {} MiB; use a part of it", .0 >> 20)]
    TooLarge(u64),
    /// The archive unpacks to far more than real text does.
    #[error(
        "it unpacks to more than the limit of {MAX_EXPANSION} times its size; if that is right, unpack it first"
    )]
    Expansion,
}

impl From<io::Error> for InputError {
    fn from(error: io::Error) -> Self {
        match error.raw_os_error() {
            Some(_) => Self::Io(error),
            None => Self::Archive(error),
        }
    }
}
