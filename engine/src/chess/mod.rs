//! The rules of chess and Chess960.

pub(crate) mod attacks;
mod bitboard;
mod castling;
mod exchange;
mod fen;
mod fen_writer;
mod game;
mod magic;
mod magic_numbers;
mod movegen;
mod moves;
mod notation;
mod perft;
#[doc(hidden)]
pub mod pgn;
mod piece;
mod position;
mod san;
mod square;
mod zobrist;

pub(crate) use bitboard::Bitboard;
pub use fen::{FenError, START_FEN};
pub use game::Game;
pub(crate) use movegen::Wanted;
pub(crate) use moves::MAX_MOVES;
pub use moves::{Move, MoveList};
pub use notation::Notation;
pub use perft::perft;
pub use piece::Color;
pub(crate) use piece::Role;
pub use position::Position;
pub(crate) use square::Square;
