//! A UCI chess engine with no dependencies.
//!
//! Each module uses only those before it: [`chess`] holds the rules, [`eval`] evaluates a position,
//! [`search`] finds a move, `human` plays as a person would, and [`uci`] handles commands.

mod bench;
pub mod chess;
mod compat;
pub mod eval;
mod genfens;
#[doc(hidden)]
pub mod human;
pub mod random;
pub mod search;
pub mod uci;
