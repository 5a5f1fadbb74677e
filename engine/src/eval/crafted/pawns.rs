//! Pawn structure, and the files that it opens for rooks.

use super::{Side, Term};
use crate::chess::{Bitboard, Color, Role, Square, attacks};

impl<T: FnMut(usize, i32)> Side<'_, T> {
    pub(super) fn pawns(&mut self) {
        let Self { position, us, .. } = *self;
        let [ours, theirs] = [us, !us].map(|color| position.pieces(color, Role::Pawn));
        let rooks = position.pieces(us, Role::Rook) & !files_of(ours);
        for (term, pieces) in [
            (Term::Doubled, ours & ours.ahead(us)),
            (Term::Isolated, ours & !files_of(ours).sideways()),
            (Term::Defended, ours & attacks::pawns(us, ours)),
            (Term::SideBySide, ours & ours.sideways()),
            (Term::RookOnOpenFile, rooks & !files_of(theirs)),
            (Term::RookOnHalfOpenFile, rooks & files_of(theirs)),
        ] {
            self.count(term, pieces.count());
        }
        let held_back = (ours | theirs | theirs.sideways()).ahead(!us);
        for pawn in ours & !held_back {
            self.passed_pawn(pawn);
        }
    }

    fn passed_pawn(&mut self, pawn: Square) {
        let Self { position, us, .. } = *self;
        let advance = usize::from(pawn.seen_by(us).rank()) - 1;
        let next = pawn.bit().forward(us).lowest();
        let is_blocked = position.occupied().contains(next);
        let term = if is_blocked {
            Term::PassedButBlocked
        } else {
            Term::Passed
        };
        self.count_case(term, advance, 1);
        let steps = |color| i32::from(position.king(color).distance(next));
        self.count_case(Term::Escort, advance, steps(!us) - steps(us));
    }
}

fn files_of(pawns: Bitboard) -> Bitboard {
    pawns | pawns.ahead(Color::White) | pawns.ahead(Color::Black)
}
