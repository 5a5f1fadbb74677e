//! Castling by the rules of Chess960, of which standard chess is one case.

use super::Square;

const FILE_C: u8 = 2;
const FILE_D: u8 = 3;
const FILE_F: u8 = 5;
const FILE_G: u8 = 6;

/// Where the king and the rook end up, in that order.
pub fn destinations(king: Square, rook: Square) -> [Square; 2] {
    let files = if rook > king {
        [FILE_G, FILE_F]
    } else {
        [FILE_C, FILE_D]
    };
    files.map(|file| Square::new(file, king.rank()))
}
