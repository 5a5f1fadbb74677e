//! Portable Game Notation.

pub(crate) mod scanner;
pub(crate) mod token;
