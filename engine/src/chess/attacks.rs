//! The squares that each piece attacks.

pub use super::magic::{bishop, rook};
use super::{Bitboard, Color, Role, Square};

static KNIGHT: [Bitboard; Square::COUNT] = leaps([
    (1, 2),
    (2, 1),
    (2, -1),
    (1, -2),
    (-1, -2),
    (-2, -1),
    (-2, 1),
    (-1, 2),
]);
const KING_STEPS: [(i8, i8); 8] = [
    (0, 1),
    (1, 1),
    (1, 0),
    (1, -1),
    (0, -1),
    (-1, -1),
    (-1, 0),
    (-1, 1),
];
static KING: [Bitboard; Square::COUNT] = leaps(KING_STEPS);

const fn leaps(steps: [(i8, i8); 8]) -> [Bitboard; Square::COUNT] {
    let mut table = [Bitboard::EMPTY; Square::COUNT];
    let mut from = 0;
    while from < Square::COUNT {
        let mut step = 0;
        while step < steps.len() {
            if let Some(to) = Square::from_index(from).offset(steps[step]) {
                table[from].0 |= to.bit().0;
            }
            step += 1;
        }
        from += 1;
    }
    table
}

pub fn pawns(color: Color, pawns: Bitboard) -> Bitboard {
    pawns.forward(color).sideways()
}

pub fn knight(from: Square) -> Bitboard {
    KNIGHT[from.index()]
}

pub fn king(from: Square) -> Bitboard {
    KING[from.index()]
}

/// The attacks of any piece, up to and including the first blocker of each ray.
#[inline]
pub fn piece(color: Color, role: Role, from: Square, occupied: Bitboard) -> Bitboard {
    match role {
        Role::Pawn => pawns(color, from.bit()),
        Role::Knight => knight(from),
        Role::Bishop => bishop(from, occupied),
        Role::Rook => rook(from, occupied),
        Role::Queen => bishop(from, occupied) | rook(from, occupied),
        Role::King => king(from),
    }
}

/// The squares strictly between two that share a line; otherwise none.
pub fn between(a: Square, b: Square) -> Bitboard {
    BETWEEN[a.index()][b.index()]
}

static BETWEEN: [[Bitboard; Square::COUNT]; Square::COUNT] = {
    let mut table = [[Bitboard::EMPTY; Square::COUNT]; Square::COUNT];
    let mut ray = 0;
    while ray < Square::COUNT * KING_STEPS.len() {
        let (from, step) = (ray / KING_STEPS.len(), KING_STEPS[ray % KING_STEPS.len()]);
        let (mut reached, mut passed) = (Square::from_index(from), Bitboard::EMPTY);
        while let Some(next) = reached.offset(step) {
            table[from][next.index()] = passed;
            passed.0 |= next.bit().0;
            reached = next;
        }
        ray += 1;
    }
    table
};
