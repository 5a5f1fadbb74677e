//! Mop-up evaluation, for mating a bare king. Training games are adjudicated before that stage, so
//! the trained evaluations do not know how.

use crate::chess::{Bitboard, Color, Position, Role, Square};

/// Added so that a won ending scores higher than any position before it, and the search heads for
/// it.
const WON: i32 = 3000;
/// For each step that the bare king is from the centre, and each that the other king is closer to
/// it.
const TOWARDS_EDGE: i32 = 20;
const TOWARDS_KING: i32 = 10;
/// With one bishop, the mate is in a corner of its colour.
const TOWARDS_CORNER: i32 = 60;
const DARK_SQUARES: Bitboard = Bitboard(0xaa55_aa55_aa55_aa55);

/// The score for the side to move, if one king is bare and the other side can force mate.
#[inline]
pub fn score(position: &Position) -> Option<i32> {
    let us = position.turn();
    let (winner, sign) = [(us, 1), (!us, -1)]
        .into_iter()
        .find(|&(winner, _)| !position.side(!winner).has_several())?;
    progress(position, winner).map(|progress| sign * (WON + progress))
}

#[cold]
fn progress(position: &Position, winner: Color) -> Option<i32> {
    let has = |role| !position.all(role).is_empty();
    let [on_dark, on_light] =
        [DARK_SQUARES, !DARK_SQUARES].map(|squares| position.all(Role::Bishop).intersects(squares));
    let bare_king = position.king(!winner);
    let cornering = if has(Role::Queen) || has(Role::Rook) || (on_dark && on_light) {
        TOWARDS_EDGE * steps_from_centre(bare_king)
    } else if has(Role::Bishop) && has(Role::Knight) {
        let file = if on_dark {
            7 - bare_king.file()
        } else {
            bare_king.file()
        };
        TOWARDS_CORNER * i32::from(file.abs_diff(bare_king.rank()))
    } else {
        return None;
    };
    let pawns = position.all(Role::Pawn).count() * Role::Pawn.worth();
    let distance = i32::from(position.king(winner).distance(bare_king));
    Some(position.non_pawn_material(winner) + pawns + cornering - TOWARDS_KING * distance)
}

fn steps_from_centre(square: Square) -> i32 {
    let steps = |line: u8| i32::from(line.max(7 - line)) - 4;
    steps(square.file()) + steps(square.rank())
}
