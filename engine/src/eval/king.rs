//! King safety: the pawns in front of our king, and our attack on theirs.

use super::Tapered;
use crate::chess::{Bitboard, Color, Position, Role, attacks};

const NEAR_SHIELD_PAWN: Tapered = Tapered(14, 0);
const FAR_SHIELD_PAWN: Tapered = Tapered(7, 0);
/// For each file at or beside the king with no pawn of ours ahead.
const EXPOSED_FILE: Tapered = Tapered(-14, 0);

/// By role, for each attacked square around the king.
const PRESSURE: [i32; Role::ALL.len()] = [0, 3, 2, 3, 4, 0];
const MAX_PRESSURE: i32 = 40;
const SQUARED_PRESSURE_PER_CENTIPAWN: i32 = 4;

pub fn shelter(position: &Position, us: Color) -> Tapered {
    let king = position.pieces(us, Role::King);
    let pawns = position.pieces(us, Role::Pawn);
    let row = king | king.sideways();
    NEAR_SHIELD_PAWN * (pawns & row.forward(us)).count()
        + FAR_SHIELD_PAWN * (pawns & row.forward(us).forward(us)).count()
        + EXPOSED_FILE * (row & !pawns.ahead(!us)).count()
}

/// Adds up the pieces that bear on one king.
pub struct Siege {
    zone: Bitboard,
    attackers: u32,
    pressure: i32,
}

impl Siege {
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

    /// The attacker's bonus. One piece alone is harmless; more are worth more than their sum.
    pub fn score(&self) -> Tapered {
        let pressure = if self.attackers > 1 {
            self.pressure.min(MAX_PRESSURE)
        } else {
            0
        };
        Tapered(
            pressure * pressure / SQUARED_PRESSURE_PER_CENTIPAWN,
            pressure,
        )
    }
}
