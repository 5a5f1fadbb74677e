//! What a side's pieces attack: free squares, enemy pieces and the enemy king.

use super::{Side, Term, king::Siege};
use crate::chess::{Bitboard, Role, attacks};

const MOBILITY: [(Role, Term); 4] = [
    (Role::Knight, Term::KnightMobility),
    (Role::Bishop, Term::BishopMobility),
    (Role::Rook, Term::RookMobility),
    (Role::Queen, Term::QueenMobility),
];

impl<T: FnMut(usize, i32)> Side<'_, T> {
    /// One pass over the attacks serves mobility, threats and the siege of the king.
    pub(super) fn activity(&mut self) {
        let Self { position, us, .. } = *self;
        let pawn_attacks = |color| attacks::pawns(color, position.pieces(color, Role::Pawn));
        let safe = !(position.side(us) | pawn_attacks(!us));
        self.count(
            Term::ThreatByPawn,
            (pawn_attacks(us) & position.officers(!us)).count(),
        );
        let mut siege = Siege::new(position, !us);
        for (role, mobility) in MOBILITY {
            let prey = self.worth_more_than(role);
            for from in position.pieces(us, role) {
                let reach = attacks::piece(us, role, from, position.occupied());
                self.count_case(mobility, (reach & safe).0.count_ones() as usize, 1);
                self.count(Term::ThreatByLesserPiece, (reach & prey).count());
                siege.add(role, reach);
            }
        }
        if let Some(case) = siege.case() {
            self.count_case(Term::Siege, case, 1);
        }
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
