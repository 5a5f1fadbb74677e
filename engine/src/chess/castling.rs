//! Castling by the rules of Chess960, of which standard chess is one case.

use super::{Bitboard, Position, Square, attacks};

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

/// Whether the side to move, which is not in check and has the right, can castle with `rook`.
pub fn is_possible(position: &Position, rook: Square) -> bool {
    let king = position.king(position.turn());
    let [king_to, rook_to] = destinations(king, rook);
    // The rook is lifted too, since it may be all that shields the king's destination.
    let others = position.occupied() ^ king.bit() ^ rook.bit();
    let king_path = path(king, king_to);
    !others.intersects(king_path | path(rook, rook_to))
        && king_path
            .into_iter()
            .all(|square| position.enemy_attackers(square, others).is_empty())
}

fn path(from: Square, to: Square) -> Bitboard {
    attacks::between(from, to) | to.bit()
}
