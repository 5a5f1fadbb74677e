//! King safety: the pawns in front of our king, and our attack on theirs.

use super::{Side, Term};
use crate::chess::{Bitboard, Color, Position, Role, attacks};

/// By role, for each attacked square around the king.
const PRESSURE: [i32; Role::ALL.len()] = [0, 3, 2, 3, 4, 0];
const PRESSURE_PER_CASE: i32 = 4;

impl<T: FnMut(usize, i32)> Side<'_, T> {
    pub(super) fn shelter(&mut self) {
        let Self { position, us, .. } = *self;
        let king = position.pieces(us, Role::King);
        let pawns = position.pieces(us, Role::Pawn);
        let row = king | king.sideways();
        self.count_case(Term::ShieldPawn, 0, (pawns & row.forward(us)).count());
        self.count_case(
            Term::ShieldPawn,
            1,
            (pawns & row.forward(us).forward(us)).count(),
        );
        self.count(Term::ExposedFile, (row & !pawns.ahead(!us)).count());
    }
}

/// Adds up the pieces that attack the squares around one king.
pub struct KingAttack {
    zone: Bitboard,
    attackers: u32,
    pressure: i32,
}

impl KingAttack {
    pub fn new(position: &Position, defender: Color) -> Self {
        let ring = attacks::king(position.king(defender));
        Self {
            zone: ring | ring.forward(defender),
            attackers: 0,
            pressure: 0,
        }
    }

    pub fn add(&mut self, role: Role, reach: Bitboard) {
        if reach.intersects(self.zone) {
            self.attackers += 1;
            self.pressure += PRESSURE[role as usize] * (reach & self.zone).count();
        }
    }

    /// Its case of [`Term::Siege`]. `None` with fewer than two attackers, which are seldom a
    /// danger.
    pub fn case(&self) -> Option<usize> {
        let case = usize::try_from(self.pressure / PRESSURE_PER_CASE).ok();
        case.filter(|_| self.attackers > 1)
    }
}
