//! What a side's pieces attack: free squares, enemy pieces and the enemy king.

use super::{Side, Term, king::KingAttack};
use crate::chess::{Bitboard, Role, attacks};

const MOBILITY: [(Role, Term); 4] = [
    (Role::Knight, Term::KnightMobility),
    (Role::Bishop, Term::BishopMobility),
    (Role::Rook, Term::RookMobility),
    (Role::Queen, Term::QueenMobility),
];

impl<T: FnMut(usize, i32)> Side<'_, T> {
    /// Counts mobility, threats and the attack on the king, in one pass over the pieces' attacks.
    pub(super) fn activity(&mut self) {
        let Self { position, us, .. } = *self;
        let pawn_attacks = |color| attacks::pawns(color, position.pieces(color, Role::Pawn));
        let safe = !(position.side(us) | pawn_attacks(!us));
        self.count(
            Term::ThreatByPawn,
            (pawn_attacks(us) & position.officers(!us)).count(),
        );
        let mut king_attack = KingAttack::new(position, !us);
        for (role, mobility) in MOBILITY {
            let victims = self.worth_more_than(role);
            for from in position.pieces(us, role) {
                let reach = attacks::piece(us, role, from, position.occupied());
                self.count_case(mobility, (reach & safe).0.count_ones() as usize, 1);
                self.count(Term::ThreatByLesserPiece, (reach & victims).count());
                king_attack.add(role, reach);
            }
        }
        if let Some(case) = king_attack.case() {
            self.count_case(Term::Siege, case, 1);
        }
    }

    /// The enemy pieces that are worth clearly more than `role`.
    fn worth_more_than(&self, role: Role) -> Bitboard {
        let theirs = |role| self.position.pieces(!self.us, role);
        match role {
            Role::Knight | Role::Bishop => theirs(Role::Rook) | theirs(Role::Queen),
            Role::Rook => theirs(Role::Queen),
            _ => Bitboard::EMPTY,
        }
    }
}
