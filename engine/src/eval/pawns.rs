//! Pawn structure, and the files that it opens for rooks.

use super::Tapered;
use crate::chess::{Bitboard, Color, Position, Role, Square, attacks};

const DOUBLED: Tapered = Tapered(-10, -22);
const ISOLATED: Tapered = Tapered(-10, -10);
const DEFENDED: Tapered = Tapered(8, 8);
const SIDE_BY_SIDE: Tapered = Tapered(4, 4);
/// Times the square of the ranks that a passed pawn has advanced.
const PASSED: Tapered = Tapered(2, 4);
const PASSED_BUT_BLOCKED: Tapered = Tapered(1, 2);
/// For each step that our king is nearer to a passed pawn than theirs, times the ranks advanced.
const ESCORT: Tapered = Tapered(0, 3);
const ROOK_ON_OPEN_FILE: Tapered = Tapered(28, 8);
const ROOK_ON_HALF_OPEN_FILE: Tapered = Tapered(12, 8);

pub fn score(position: &Position, us: Color) -> Tapered {
    let ours = position.pieces(us, Role::Pawn);
    let theirs = position.pieces(!us, Role::Pawn);
    let rooks = position.pieces(us, Role::Rook) & !files_of(ours);
    let mut score = DOUBLED * (ours & ours.ahead(us)).count()
        + ISOLATED * (ours & !files_of(ours).sideways()).count()
        + DEFENDED * (ours & attacks::pawns(us, ours)).count()
        + SIDE_BY_SIDE * (ours & ours.sideways()).count()
        + ROOK_ON_OPEN_FILE * (rooks & !files_of(theirs)).count()
        + ROOK_ON_HALF_OPEN_FILE * (rooks & files_of(theirs)).count();

    let held_back = (ours | theirs | theirs.sideways()).ahead(!us);
    for pawn in ours & !held_back {
        score += passed_pawn(position, us, pawn);
    }
    score
}

fn files_of(pawns: Bitboard) -> Bitboard {
    pawns | pawns.ahead(Color::White) | pawns.ahead(Color::Black)
}

fn passed_pawn(position: &Position, us: Color, pawn: Square) -> Tapered {
    let advance = i32::from(pawn.seen_by(us).rank()) - 1;
    let next = pawn.bit().forward(us).lowest();
    let weight = if position.occupied().contains(next) {
        PASSED_BUT_BLOCKED
    } else {
        PASSED
    };
    let steps = |color| i32::from(position.king(color).distance(next));
    weight * (advance * advance) + ESCORT * (advance * (steps(!us) - steps(us)))
}
