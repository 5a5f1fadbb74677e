//! Static exchange evaluation: the material that a move wins once all worthwhile recaptures on its
//! square have been made.

use super::{Bitboard, Color, Move, Position, Role, attacks, moves::Kind};

impl Position {
    /// Whether the exchange that `mv` begins gains at least `threshold`. Pins are ignored.
    pub fn gains_at_least(&self, mv: Move, threshold: i32) -> bool {
        let (Some(mover), Kind::Plain) = (self.role_at(mv.from()), mv.kind()) else {
            return threshold <= 0;
        };
        // By how much the side that captured last beats the threshold, if the other does not
        // recapture.
        let mut surplus = self.role_at(mv.to()).map_or(0, Role::worth) - threshold;
        if surplus < 0 || surplus >= mover.worth() {
            return surplus >= 0;
        }
        let target = mv.to();
        let mut occupied = self.occupied() ^ mv.from().bit();
        let pawns =
            |color: Color| attacks::pawns(!color, target.bit()) & self.pieces(color, Role::Pawn);
        let leapers = pawns(Color::White)
            | pawns(Color::Black)
            | attacks::knight(target) & self.all(Role::Knight)
            | attacks::king(target) & self.all(Role::King);
        let (mut leader, mut exposed) = (self.turn(), mover);
        // The side that captured last wins, unless the other can recapture and come out ahead.
        while surplus < exposed.worth() {
            let attackers = (leapers | self.sliders_reaching(target, occupied)) & occupied;
            let Some((role, from)) = self.cheapest(attackers & self.side(!leader)) else {
                break;
            };
            if role == Role::King && attackers.intersects(self.side(leader)) {
                break;
            }
            occupied ^= from;
            (leader, surplus, exposed) = (!leader, exposed.worth() - surplus - 1, role);
        }
        leader == self.turn()
    }

    fn cheapest(&self, pieces: Bitboard) -> Option<(Role, Bitboard)> {
        let role = Role::ALL
            .into_iter()
            .find(|&role| pieces.intersects(self.all(role)))?;
        Some((role, (pieces & self.all(role)).lowest().bit()))
    }
}
