//! Material, and piece-square tables built from a few formulas.

use std::{array, sync::LazyLock};

use super::Tapered;
use crate::chess::{Color, Position, Role, Square};

/// By role, from pawn to king.
const MATERIAL: [Tapered; Role::ALL.len()] = [
    Tapered(85, 110),
    Tapered(330, 320),
    Tapered(340, 335),
    Tapered(470, 560),
    Tapered(980, 1020),
    Tapered(0, 0),
];
/// By role, for each step from the edge towards the centre along a file or a rank.
const CENTRE_STEP: [Tapered; Role::ALL.len()] = [
    Tapered(0, 0),
    Tapered(9, 7),
    Tapered(4, 4),
    Tapered(0, 0),
    Tapered(1, 6),
    Tapered(0, 12),
];
/// The steps of an average square, at which a piece has just its material value.
const AVERAGE_CENTRE_STEPS: i32 = 3;

const BISHOP_PAIR: Tapered = Tapered(25, 50);
const PAWN_ADVANCE: Tapered = Tapered(1, 4);
/// For each file from the edge, times each rank advanced up to the middle of the board.
const PAWN_CENTRE: Tapered = Tapered(4, 0);
const UNDEVELOPED_MINOR: Tapered = Tapered(-12, 0);
const ROOK_CENTRE_FILE: Tapered = Tapered(4, 0);
const ROOK_ON_SEVENTH: Tapered = Tapered(15, 20);
const KING_ADVANCE: Tapered = Tapered(-22, 0);
/// By files from the edge: the king belongs where castling puts it.
const KING_FILE: [i32; 4] = [20, 35, 5, -10];

static TABLES: LazyLock<[[Tapered; Square::COUNT]; Role::ALL.len()]> = LazyLock::new(|| {
    Role::ALL.map(|role| array::from_fn(|index| value(role, Square::from_index(index))))
});

pub fn score(position: &Position, us: Color) -> Tapered {
    let mut score = BISHOP_PAIR * position.pieces(us, Role::Bishop).has_several().into();
    for (role, table) in Role::ALL.into_iter().zip(&*TABLES) {
        for square in position.pieces(us, role) {
            score += table[square.seen_by(us).index()];
        }
    }
    score
}

/// The value of a white piece on `square`.
fn value(role: Role, square: Square) -> Tapered {
    let from_edge = |line: u8| line.min(7 - line);
    let (file, rank) = (from_edge(square.file()), i32::from(square.rank()));
    let centre_steps = i32::from(file + from_edge(square.rank())) - AVERAGE_CENTRE_STEPS;
    let particular = match role {
        Role::Pawn => {
            PAWN_ADVANCE * (rank - 1) + PAWN_CENTRE * (i32::from(file) * (rank - 1).min(2))
        }
        Role::Knight | Role::Bishop => UNDEVELOPED_MINOR * (rank == 0).into(),
        Role::Rook => ROOK_CENTRE_FILE * file.into() + ROOK_ON_SEVENTH * (rank == 6).into(),
        Role::Queen => Tapered::default(),
        Role::King => KING_ADVANCE * rank + Tapered(KING_FILE[usize::from(file)], 0),
    };
    MATERIAL[role as usize] + CENTRE_STEP[role as usize] * centre_steps + particular
}
