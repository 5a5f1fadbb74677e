//! The hand-crafted evaluation. Each term scores one side, for the middlegame and the endgame.
//! The weights are round estimates and formulas, not tuned.

mod activity;
mod king;
mod pawns;
mod placement;
mod tapered;

use crate::chess::{Color, Position, Role};
use activity::Activity;
use tapered::Tapered;

/// The advantage of having the move.
const TEMPO: i32 = 12;
/// Without pawns, a lead smaller than this seldom wins.
const WINNING_LEAD: i32 = 400;
const DRAWISH_DIVISOR: i32 = 8;

/// How positions are judged.
#[derive(Clone, Default)]
pub struct Evaluation {}

/// One thread's use of an [`Evaluation`].
pub(crate) struct Evaluator<'a>(std::marker::PhantomData<&'a Evaluation>);

impl Evaluation {
    #[expect(clippy::unused_self, reason = "there is one way to judge")]
    pub(crate) fn evaluator(&self) -> Evaluator<'_> {
        Evaluator(std::marker::PhantomData)
    }
}

impl Evaluator<'_> {
    #[expect(clippy::unused_self, reason = "it keeps no state")]
    pub fn evaluate(&mut self, position: &Position) -> i32 {
        evaluate(position)
    }
}

/// How good the position is for the side to move, in centipawns.
pub fn evaluate(position: &Position) -> i32 {
    let us = position.turn();
    let score = (side_score(position, us) - side_score(position, !us)).blend(position);
    let leader = if score > 0 { us } else { !us };
    if is_drawish(position, leader) {
        score / DRAWISH_DIVISOR
    } else {
        score + TEMPO
    }
}

fn side_score(position: &Position, us: Color) -> Tapered {
    placement::score(position, us)
        + pawns::score(position, us)
        + king::shelter(position, us)
        + Activity::new(position, us).score()
}

fn is_drawish(position: &Position, leader: Color) -> bool {
    let force = |color| -> i32 {
        Role::OFFICERS
            .into_iter()
            .map(|role| role.worth() * position.pieces(color, role).count())
            .sum()
    };
    position.pieces(leader, Role::Pawn).is_empty() && force(leader) - force(!leader) < WINNING_LEAD
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::POSITIONS;

    fn score(fen: &str) -> i32 {
        evaluate(&fen.parse().unwrap())
    }

    /// The same position with the colours exchanged, less the rights that the evaluation ignores.
    fn mirrored(fen: &str) -> String {
        let fields: Vec<_> = fen.split(' ').collect();
        let swap_case = |c: char| {
            if c.is_uppercase() {
                c.to_ascii_lowercase()
            } else {
                c.to_ascii_uppercase()
            }
        };
        let ranks: Vec<String> = fields[0]
            .rsplit('/')
            .map(|rank| rank.chars().map(swap_case).collect())
            .collect();
        format!(
            "{} {} - -",
            ranks.join("/"),
            if fields[1] == "w" { "b" } else { "w" }
        )
    }

    #[test]
    fn both_colours_are_judged_alike() {
        for fen in POSITIONS {
            assert_eq!(score(fen), score(&mirrored(fen)), "{fen}");
        }
    }

    #[test]
    fn the_better_position_scores_higher() {
        for (why, better, worse) in [
            (
                "central knight",
                "4k3/p7/8/8/3N4/8/P7/4K3",
                "4k3/p7/8/8/8/8/P7/N3K3",
            ),
            (
                "passed pawn",
                "4k3/p7/8/7P/8/8/8/4K3",
                "4k3/7p/8/7P/8/8/8/4K3",
            ),
            (
                "healthy pawns",
                "4k3/ppp5/8/8/8/1P6/P7/4K3",
                "4k3/ppp5/8/8/8/P7/P7/4K3",
            ),
            (
                "sheltered king",
                "rq3rk1/5ppp/8/8/8/8/5PPP/RQ3RK1",
                "rq3rk1/5ppp/8/8/8/8/5PPP/RK3RQ1",
            ),
            (
                "pawn fork",
                "4k3/p7/2n1n3/3P4/8/8/8/4K3",
                "4k3/p7/2n1n3/8/3P4/8/8/4K3",
            ),
            (
                "a pawn can win, a bishop cannot",
                "4k3/8/8/8/8/8/4P3/4K3",
                "4k3/8/8/8/8/8/4B3/4K3",
            ),
        ] {
            assert!(
                score(&format!("{better} w - -")) > score(&format!("{worse} w - -")),
                "{why}"
            );
        }
    }
}
