//! What a side's pieces attack: free squares, enemy pieces and the enemy king.

use super::{Tapered, king::Siege};
use crate::chess::{Bitboard, Color, Position, Role, attacks};

/// Each role with its usual number of safe squares, and the worth of one more.
const MOBILITY: [(Role, i32, Tapered); 4] = [
    (Role::Knight, 4, Tapered(5, 5)),
    (Role::Bishop, 6, Tapered(5, 5)),
    (Role::Rook, 6, Tapered(3, 4)),
    (Role::Queen, 12, Tapered(1, 3)),
];
const THREAT_BY_PAWN: Tapered = Tapered(45, 35);
const THREAT_BY_LESSER_PIECE: Tapered = Tapered(30, 25);

/// One pass over a side's attacks, which serves mobility, threats and the siege of the king.
pub struct Activity<'a> {
    position: &'a Position,
    us: Color,
}

impl<'a> Activity<'a> {
    pub fn new(position: &'a Position, us: Color) -> Self {
        Self { position, us }
    }

    pub fn score(&self) -> Tapered {
        let Self { position, us } = *self;
        let safe = !(position.side(us) | self.pawn_attacks(!us));
        let mut siege = Siege::new(position, !us);
        let mut score = THREAT_BY_PAWN * (self.pawn_attacks(us) & position.officers(!us)).count();
        for (role, usual, weight) in MOBILITY {
            let prey = self.worth_more_than(role);
            for from in position.pieces(us, role) {
                let reach = attacks::piece(us, role, from, position.occupied());
                score += weight * ((reach & safe).count() - usual);
                score += THREAT_BY_LESSER_PIECE * (reach & prey).count();
                siege.add(role, reach);
            }
        }
        score + siege.score()
    }

    fn pawn_attacks(&self, color: Color) -> Bitboard {
        attacks::pawns(color, self.position.pieces(color, Role::Pawn))
    }

    /// The enemy pieces that `role` would gladly be traded for.
    fn worth_more_than(&self, role: Role) -> Bitboard {
        let theirs = |role| self.position.pieces(!self.us, role);
        match role {
            Role::Knight | Role::Bishop => theirs(Role::Rook) | theirs(Role::Queen),
            Role::Rook => theirs(Role::Queen),
            _ => Bitboard::EMPTY,
        }
    }
}
