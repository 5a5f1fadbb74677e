//! Zobrist hashing: a position's key is the exclusive or of a random number for each feature.

use super::{Color, Role, Square};
use crate::random::Random;

type Keys = [u64; Square::COUNT];

const PIECE_KINDS: usize = Color::ALL.len() * Role::ALL.len();
const CASTLING_ROW: usize = PIECE_KINDS;
const EN_PASSANT_ROW: usize = PIECE_KINDS + 1;
const ROWS: usize = PIECE_KINDS + 2;

pub const BLACK_TO_MOVE: u64 = Random::new(1).bits();

static KEYS: [Keys; ROWS] = {
    let mut random = Random::new(2);
    let mut keys = [[0; Square::COUNT]; ROWS];
    let mut index = 0;
    while index < ROWS * Square::COUNT {
        keys[index / Square::COUNT][index % Square::COUNT] = random.bits();
        index += 1;
    }
    keys
};

pub fn piece(color: Color, role: Role, square: Square) -> u64 {
    KEYS[color as usize * Role::ALL.len() + role as usize][square.index()]
}

pub fn castling(rook: Square) -> u64 {
    KEYS[CASTLING_ROW][rook.index()]
}

pub fn en_passant(target: Square) -> u64 {
    KEYS[EN_PASSANT_ROW][target.index()]
}
