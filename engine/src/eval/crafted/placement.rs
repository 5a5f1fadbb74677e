//! Material, and the squares that it stands on.

use super::{Side, Term};
use crate::chess::Role;

/// The two wings share their weights.
const FILES: u8 = 4;
const RANKS: u8 = 8;

impl<T: FnMut(usize, i32)> Side<'_, T> {
    pub(super) fn placement(&mut self) {
        let Self { position, us, .. } = *self;
        self.count(
            Term::BishopPair,
            position.pieces(us, Role::Bishop).has_several().into(),
        );
        for role in Role::ALL {
            if role != Role::King {
                self.count_case(
                    Term::Material,
                    role as usize,
                    position.pieces(us, role).count(),
                );
            }
            for square in position.pieces(us, role) {
                let file = square.file().min(7 - square.file());
                let case = (role as u8 * RANKS + square.seen_by(us).rank()) * FILES + file;
                self.count_case(Term::Placement, case.into(), 1);
            }
        }
    }
}
