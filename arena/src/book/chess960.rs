//! The built-in Chess960 book: each start position with every pawn move of each side.
//!
//! The start positions alone would repeat after 960 pairs. Double Chess960 has enough positions,
//! but not every Chess960 engine can play it. Stored pairs name their opening by its number, so the
//! numbering must never change.

use shakmaty::{Board, CastlingMode, Chess, Color, File, Move, Piece, Rank, Role, Setup, Square};

use crate::Opening;

pub(super) const START_POSITIONS: usize = 960;
const PAWN_MOVES: usize = 16;
#[expect(clippy::cast_possible_truncation, reason = "it is 245,760")]
pub(super) const OPENINGS: u32 = (START_POSITIONS * PAWN_MOVES * PAWN_MOVES) as u32;

pub(super) fn opening(number: usize) -> Option<Opening> {
    let moves = number / START_POSITIONS;
    let moves = vec![
        pawn_move(Color::White, moves / PAWN_MOVES),
        pawn_move(Color::Black, moves % PAWN_MOVES),
    ];
    Opening::new(start_position(number % START_POSITIONS)?, moves).ok()
}

fn pawn_move(color: Color, number: usize) -> Move {
    let square = |rank| Square::from_coords(File::ALL[number / 2], color.relative_rank(rank));
    Move::Normal {
        role: Role::Pawn,
        from: square(Rank::Second),
        capture: None,
        to: square([Rank::Third, Rank::Fourth][number % 2]),
        promotion: None,
    }
}

/// The start position with this number in Scharnagl's scheme, where 518 is the standard one.
pub(super) fn start_position(number: usize) -> Option<Chess> {
    let mut board = Board::new();
    for (file, role) in back_rank(number) {
        for color in Color::ALL {
            let square = Square::from_coords(file, color.backrank());
            board.set_piece_at(square, Piece { color, role });
        }
    }
    let setup = Setup {
        castling_rights: board.rooks(),
        board,
        ..Setup::initial()
    };
    setup.position(CastlingMode::Chess960).ok()
}

fn back_rank(number: usize) -> Vec<(File, Role)> {
    let bishops = [number % 4 * 2 + 1, number / 4 % 4 * 2].map(|file| File::ALL[file]);
    let mut free = File::ALL.to_vec();
    free.retain(|file| !bishops.contains(file));
    let mut pieces = bishops.map(|file| (file, Role::Bishop)).to_vec();
    pieces.push((free.remove(number / 16 % 6), Role::Queen));
    let knights = (0..5).flat_map(|left| (left + 1..5).map(move |right| [right, left]));
    for slot in knights.skip(number / 96).take(1).flatten() {
        pieces.push((free.remove(slot), Role::Knight));
    }
    pieces.extend(free.into_iter().zip([Role::Rook, Role::King, Role::Rook]));
    pieces
}

#[cfg(test)]
mod tests {
    use shakmaty::Position;

    use super::*;

    #[test]
    fn the_numbering_never_changes() {
        let board = |number| opening(number).unwrap().position().board().to_string();
        assert_eq!(start_position(518).unwrap().board(), &Board::new());
        assert_eq!(board(0), "bbqnnrkr/1ppppppp/p7/8/8/P7/1PPPPPPP/BBQNNRKR");
        assert_eq!(
            board(959 + 960 * (9 * 16 + 4)),
            "rkrnnqbb/pp1ppppp/2p5/8/4P3/8/PPPP1PPP/RKRNNQBB"
        );
    }
}
