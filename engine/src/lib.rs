//! A UCI chess engine with no dependencies.
//!
//! Each layer knows only those before it: [`chess`] holds the rules, [`eval`] judges a position,
//! [`search`] finds a move, and [`uci`] talks to the outside.

mod bench;
pub mod chess;
mod compat;
pub mod eval;
mod genfens;
pub mod random;
pub mod search;
pub mod uci;
