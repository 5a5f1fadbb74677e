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
static KING: [Bitboard; Square::COUNT] = leaps([
    (0, 1),
    (1, 1),
    (1, 0),
    (1, -1),
    (0, -1),
    (-1, -1),
    (-1, 0),
    (-1, 1),
]);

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
    let (files, ranks) = (a.file().abs_diff(b.file()), a.rank().abs_diff(b.rank()));
    if files == 0 && ranks == 0 {
        Bitboard::EMPTY
    } else if files == 0 || ranks == 0 {
        rook(a, b.bit()) & rook(b, a.bit())
    } else if files == ranks {
        bishop(a, b.bit()) & bishop(b, a.bit())
    } else {
        Bitboard::EMPTY
    }
}
