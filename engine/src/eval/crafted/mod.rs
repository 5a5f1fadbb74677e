//! The hand-crafted evaluation: a weighted sum of [`Term`]s. Each has a weight for the middlegame
//! and one for the endgame, and the score slides between the two as pieces leave the board.

mod activity;
mod king;
mod pawns;
mod placement;
mod side;
mod terms;
#[rustfmt::skip]
mod weights;

use side::Side;
pub use terms::{Term, WEIGHT_COUNT};
use weights::WEIGHTS;

use crate::chess::{Color, Position, Role};

/// The [`phase`] of the starting position.
pub const OPENING_PHASE: i32 = 24;
const PHASE_BY_ROLE: [i32; Role::ALL.len()] = [0, 1, 1, 2, 4, 0];
/// Without pawns, a lead smaller than this seldom wins.
const WINNING_LEAD: i32 = 400;
const DRAWISH_DIVISOR: i32 = 8;

/// How good the position is for the side to move, in centipawns.
pub fn evaluate(position: &Position) -> i32 {
    let (mut middlegame, mut endgame) = (0, 0);
    count_terms(position, &mut |weight, times| {
        middlegame += WEIGHTS[weight].0 * times;
        endgame += WEIGHTS[weight].1 * times;
    });
    let phase = phase(position);
    let score = (middlegame * phase + endgame * (OPENING_PHASE - phase)) / OPENING_PHASE;
    let us = position.turn();
    if is_drawish(position, if score > 0 { us } else { !us }) {
        score / DRAWISH_DIVISOR
    } else {
        score
    }
}

/// Tells `tally` which weights apply and how many times, negative for the side that is not to move.
/// The evaluation and its tuner both go through this, so they cannot disagree.
pub fn count_terms(position: &Position, tally: &mut impl FnMut(usize, i32)) {
    tally(Term::Tempo.start(), 1);
    for (us, sign) in [(position.turn(), 1), (!position.turn(), -1)] {
        let tally = |weight, times| tally(weight, sign * times);
        let mut side = Side {
            position,
            us,
            tally,
        };
        side.placement();
        side.pawns();
        side.shelter();
        side.activity();
    }
}

/// From 0 with only kings and pawns, up to [`OPENING_PHASE`].
pub fn phase(position: &Position) -> i32 {
    let weigh = |role| PHASE_BY_ROLE[role as usize] * position.all(role).count();
    OPENING_PHASE.min(Role::OFFICERS.into_iter().map(weigh).sum())
}

fn is_drawish(position: &Position, leader: Color) -> bool {
    position.pieces(leader, Role::Pawn).is_empty()
        && position.non_pawn_material(leader) - position.non_pawn_material(!leader) < WINNING_LEAD
}
