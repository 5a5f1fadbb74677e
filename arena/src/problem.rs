//! A mistake at a known place in a book or PGN file.

use std::fmt;

use serde::Serialize;

/// Enough for any FEN.
const MAX_TOKEN_CHARS: usize = 100;

/// Text that cannot be read, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The line, counted from 1.
    pub line: u64,
    /// The text at fault, cut short if it is long. Empty if the fault lies with a whole game.
    pub token: String,
    /// What is wrong, worded to follow the token.
    pub message: String,
}

impl Problem {
    pub(crate) fn new(line: u64, token: &str, message: impl Into<String>) -> Self {
        Self {
            line,
            token: token.chars().take(MAX_TOKEN_CHARS).collect(),
            message: message.into(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: ", self.line)?;
        if !self.token.is_empty() {
            write!(f, "{:?} ", self.token)?;
        }
        f.write_str(&self.message)
    }
}
