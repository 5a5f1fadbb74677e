//! Adjudication by the engines' own scores.

use std::cmp::Ordering;
use std::num::NonZeroU32;

use shakmaty::{ByColor, Color};

use crate::{Rules, Score};

/// For how many plies in a row the engines have agreed on the state of the game.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Streaks {
    leader: Option<Color>,
    decisive_plies: u64,
    /// The moves in a row with which each engine has seen itself lost.
    lost_moves: ByColor<u32>,
    level_plies: u64,
}

impl Streaks {
    /// Takes in the score that came with a move. A move with no score ends both streaks.
    pub fn record(&mut self, rules: &Rules, mover: Color, score: Option<Score>) {
        let leader = rules
            .resign
            .and_then(|rule| leader(mover, score?, rule.score));
        if leader != self.leader {
            self.leader = leader;
            self.decisive_plies = 0;
        }
        self.decisive_plies += 1;
        let lost = &mut self.lost_moves[mover];
        *lost = if leader == Some(!mover) { *lost + 1 } else { 0 };

        let is_level = match (rules.draw, score) {
            (Some(rule), Some(Score::Centipawns(cp))) => cp.unsigned_abs() <= rule.score,
            _ => false,
        };
        self.level_plies = if is_level { self.level_plies + 1 } else { 0 };
    }

    /// The winner, if the resign rule is met.
    pub fn winner(&self, rules: &Rules, one_sided: bool) -> Option<Color> {
        let moves = rules.resign?.move_count;
        if one_sided {
            let loser = self.lost_moves.find(|&lost| lost >= moves.get());
            return loser.map(Color::other);
        }
        self.leader
            .filter(|_| self.decisive_plies >= plies_in(moves))
    }

    /// Whether the draw rule is met once `moves_played` full moves are on the board.
    pub fn is_drawn(&self, rules: &Rules, moves_played: u32) -> bool {
        rules.draw.is_some_and(|rule| {
            moves_played >= rule.move_number && self.level_plies >= plies_in(rule.move_count)
        })
    }
}

/// The plies in which each side makes this many moves.
pub(super) fn plies_in(moves: NonZeroU32) -> u64 {
    2 * u64::from(moves.get())
}

/// The colour that is ahead by at least `threshold` centipawns in the mover's opinion.
fn leader(mover: Color, score: Score, threshold: u32) -> Option<Color> {
    match score {
        Score::Mate(distance) => Some(if distance > 0 { mover } else { !mover }),
        Score::Centipawns(cp) if cp.unsigned_abs() < threshold => None,
        Score::Centipawns(cp) => match cp.cmp(&0) {
            Ordering::Greater => Some(mover),
            Ordering::Less => Some(!mover),
            Ordering::Equal => None,
        },
    }
}
