//! Scored positions from games, to train an evaluation on.

use shakmaty::{Chess, Color, Move, Position};

use crate::legal_move::legal_move;
use crate::{Game, Opening, Outcome, Score};

/// A mate scores this, less its distance in moves. Other scores are clamped below every mate.
const MATE: i16 = 32_000;
const MAX_CENTIPAWNS: i16 = 30_000;

/// The positions to keep. By default, only quiet ones, which a static evaluation can judge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SampleFilter {
    /// Keep those in which the side to move is in check.
    pub keep_checks: bool,
    /// Keep those in which the engine captured or promoted.
    pub keep_captures: bool,
    /// Keep those with a mate score.
    pub keep_mates: bool,
    /// Drop those whose score is beyond this, either way.
    pub max_score: Option<u32>,
    /// Drop this many from the start of each game.
    pub skip_plies: u32,
}

/// A position, with what its engine thought of it and how its game ended.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The position before the engine's move.
    pub position: Chess,
    /// Centipawns, from White's side.
    pub score: i16,
    /// White's points.
    pub result: f32,
}

impl SampleFilter {
    /// The samples of a game that the referee has accepted. One that ended in a fault has none,
    /// since its result says nothing about its positions.
    pub fn samples(self, opening: &Opening, game: &Game) -> Vec<Sample> {
        let samples = self.samples_with_moves(opening, game).into_iter();
        samples.map(|(_, sample, _)| sample).collect()
    }

    /// The same, each after the plies that the engines had played and before the move from it.
    #[doc(hidden)]
    pub fn samples_with_moves(self, opening: &Opening, game: &Game) -> Vec<(u32, Sample, Move)> {
        let result = match game.outcome {
            Outcome::Won(winner) => f32::from(winner == Color::White),
            Outcome::Drawn => 0.5,
        };
        let (mut position, mut samples) =
            (opening.position(), Vec::with_capacity(game.plies.len()));
        for (played, ply) in (0..).zip(&game.plies) {
            let Some(mv) = legal_move(ply.uci, &position) else {
                break;
            };
            if let Some(score) = self.score_of(game, played as usize, &position, mv) {
                samples.push((
                    played,
                    Sample {
                        score: position.turn().fold_wb(score, -score),
                        position: position.clone(),
                        result,
                    },
                    mv,
                ));
            }
            position.play_unchecked(mv);
        }
        samples
    }

    /// The mover's score of the position from which a game's ply `played` made `mv`, if it is kept.
    #[doc(hidden)]
    pub fn score_of(self, game: &Game, played: usize, position: &Chess, mv: Move) -> Option<i16> {
        let is_wanted = played >= self.skip_plies as usize
            && !game.ending.is_fault()
            && (self.keep_captures || !(mv.is_capture() || mv.is_promotion()))
            && (self.keep_checks || !position.is_check());
        self.value(game.plies.get(played)?.score.filter(|_| is_wanted)?)
    }

    /// The score as one number from the mover's side, unless it is filtered out.
    fn value(self, score: Score) -> Option<i16> {
        let within = |number: i32, bound: i16| {
            i16::try_from(number.clamp((-bound).into(), bound.into())).ok()
        };
        let value = match score {
            Score::Centipawns(score) => within(score, MAX_CENTIPAWNS)?,
            Score::Mate(_) if !self.keep_mates => return None,
            Score::Mate(moves) => {
                let mate = if moves > 0 { MATE } else { -MATE };
                mate - within(moves, MATE - MAX_CENTIPAWNS - 1)?
            }
        };
        let is_moderate = self
            .max_score
            .is_none_or(|max| u32::from(value.unsigned_abs()) <= max);
        is_moderate.then_some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Ending, Ply};

    /// Black loses a pawn, checks, and is then said to be getting mated.
    fn game() -> Game {
        let moves = ["d2d4", "e7e5", "d4e5", "f8b4", "c2c3", "a7a6"];
        let mut scores = [10, -20, 130, -140, 450, 0].map(Score::Centipawns);
        scores[5] = Score::Mate(-3);
        let ply = |(uci, score): (&str, Score)| Ply {
            uci: uci.parse().unwrap(),
            score: Some(score),
            depth: 1,
            millis: 0,
        };
        Game {
            plies: moves.into_iter().zip(scores).map(ply).collect(),
            outcome: Outcome::Won(Color::White),
            ending: Ending::Resignation,
            evidence: None,
        }
    }

    fn scores(change: impl FnOnce(&mut SampleFilter)) -> Vec<i16> {
        let mut filter = SampleFilter::default();
        change(&mut filter);
        let samples = filter.samples(&Opening::default(), &game());
        samples.iter().map(|sample| sample.score).collect()
    }

    #[test]
    fn each_filter_drops_its_own_positions_and_scores_are_whites() {
        assert_eq!(scores(|_| ()), [10, 20, 140]);
        assert_eq!(scores(|it| it.keep_captures = true), [10, 20, 130, 140]);
        assert_eq!(scores(|it| it.keep_checks = true), [10, 20, 140, 450]);
        assert_eq!(scores(|it| it.keep_mates = true), [10, 20, 140, 31_997]);
        assert_eq!(scores(|it| it.max_score = Some(20)), [10, 20]);
        assert_eq!(scores(|it| it.skip_plies = 1), [20, 140]);
    }

    #[test]
    fn a_game_that_ended_in_a_fault_gives_nothing() {
        let crashed = Game {
            ending: Ending::Crash,
            ..game()
        };
        assert!(
            SampleFilter::default()
                .samples(&Opening::default(), &crashed)
                .is_empty()
        );
    }
}
