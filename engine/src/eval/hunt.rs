//! Mating a bare king, which training games seldom get to.

use crate::chess::{Bitboard, Color, Position, Role, Square};

/// Puts a won ending above any position that would lead to it.
const WON: i32 = 3000;
/// For each step that the hunted king is from the centre, and each that the hunter is closer to it.
const TOWARDS_EDGE: i32 = 20;
const TOWARDS_PREY: i32 = 10;
/// With one bishop, the mate is in a corner of its colour.
const TOWARDS_CORNER: i32 = 60;
const DARK_SQUARES: Bitboard = Bitboard(0xaa55_aa55_aa55_aa55);

/// The score for the side to move, if one king is bare and the other side can force mate.
#[inline]
pub fn score(position: &Position) -> Option<i32> {
    let us = position.turn();
    let (hunter, sign) = [(us, 1), (!us, -1)]
        .into_iter()
        .find(|&(hunter, _)| !position.side(!hunter).has_several())?;
    progress(position, hunter).map(|progress| sign * (WON + progress))
}

#[cold]
fn progress(position: &Position, hunter: Color) -> Option<i32> {
    let has = |role| !position.all(role).is_empty();
    let [on_dark, on_light] =
        [DARK_SQUARES, !DARK_SQUARES].map(|squares| position.all(Role::Bishop).intersects(squares));
    let prey = position.king(!hunter);
    let cornering = if has(Role::Queen) || has(Role::Rook) || (on_dark && on_light) {
        TOWARDS_EDGE * steps_from_centre(prey)
    } else if has(Role::Bishop) && has(Role::Knight) {
        let file = if on_dark {
            7 - prey.file()
        } else {
            prey.file()
        };
        TOWARDS_CORNER * i32::from(file.abs_diff(prey.rank()))
    } else {
        return None;
    };
    let pawns = position.all(Role::Pawn).count() * Role::Pawn.worth();
    let distance = i32::from(position.king(hunter).distance(prey));
    Some(position.force(hunter) + pawns + cornering - TOWARDS_PREY * distance)
}

fn steps_from_centre(square: Square) -> i32 {
    let steps = |line: u8| i32::from(line.max(7 - line)) - 4;
    steps(square.file()) + steps(square.rank())
}
