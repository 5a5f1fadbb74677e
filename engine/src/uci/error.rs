//! What can be wrong with a command.

use std::{error::Error, fmt};

use crate::{chess::FenError, eval::nnue::NetworkError};

/// Why a command was not obeyed.
#[derive(Debug)]
pub enum UciError {
    /// No word of the line is a command.
    UnknownCommand(String),
    /// The command does not have the form given here.
    Usage(&'static str),
    /// The position cannot be played from.
    Fen(FenError),
    /// The move is not legal in its position.
    IllegalMove(String),
    /// There is no option of this name.
    UnknownOption(String),
    /// An option or a limit has a value that it cannot take.
    BadValue {
        /// The option or limit.
        name: String,
        /// What it takes.
        expected: String,
    },
    /// The file of this name is no network.
    Network(String, NetworkError),
    /// The system refused a table of so many megabytes.
    OutOfMemory(usize),
    /// The system refused a thread to search in.
    Thread(std::io::Error),
}

impl UciError {
    pub(super) fn bad_value(name: &str, expected: impl Into<String>) -> Self {
        Self::BadValue {
            name: name.into(),
            expected: expected.into(),
        }
    }
}

impl fmt::Display for UciError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownCommand(line) => write!(
                f,
                "unknown command {line:?}; try uci, position, go, bench, perft, puzzles, difficulty, tunables or quit"
            ),
            Self::Usage(form) => write!(f, "expected: {form}"),
            Self::Fen(error) => write!(f, "bad FEN: {error}"),
            Self::IllegalMove(text) => write!(
                f,
                "{text:?} is not a legal move; moves look like e2e4 or a7a8q"
            ),
            Self::UnknownOption(name) => write!(f, "there is no option {name:?}; uci lists them"),
            Self::BadValue { name, expected } => write!(f, "{name} takes {expected}"),
            Self::Network(path, error) => write!(f, "cannot use the EvalFile {path:?}: {error}"),
            Self::OutOfMemory(megabytes) => write!(
                f,
                "cannot get {megabytes} MB of memory; choose a smaller Hash"
            ),
            Self::Thread(error) => write!(f, "cannot start the search thread: {error}"),
        }
    }
}

impl Error for UciError {}
