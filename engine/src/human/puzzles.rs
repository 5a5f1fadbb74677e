//! Finding puzzles in games.

use std::collections::HashSet;

use super::{
    difficulty::Rater,
    policy::Policy,
    solution::{Analysis, Solver, WINNING},
};
use crate::{
    chess::{Color, Game, Move, Position, pgn::Played},
    search::Verdict,
};

pub const HEADING: &str = "PuzzleId,FEN,Moves,Rating";
/// Every position gets this search, and more only if its best move has this lead in prospects.
const FIRST_NODES: u64 = 3_000;
const FIRST_LEAD: f32 = 0.2;
/// It must then be a puzzle by each of these searches.
const NODES: [u64; 2] = [30_000, 400_000];
/// A quiet move has prospects that are this much better than those of any other: about 1.2 pawns.
const QUIET_LEAD: f32 = 0.3;
/// With worse prospects, it would only lose more slowly.
const QUIET_PROSPECTS: f32 = -0.2;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Tactical,
    Quiet,
}

pub struct Finder {
    solver: Solver,
    rater: Rater,
    /// The positions that were looked at, since the games of a test share many.
    seen: HashSet<u64>,
}

impl Finder {
    pub fn new() -> Self {
        Self {
            solver: Solver::new(),
            rater: Rater::default(),
            seen: HashSet::new(),
        }
    }

    /// Gives `found` a row of CSV for each puzzle in the game that has this `number` in its file.
    pub fn search(&mut self, played: &Played, number: usize, mut found: impl FnMut(String)) {
        let (mut position, mut next_free_ply) = (played.start.clone(), 0);
        for (ply, &last) in played.moves.iter().enumerate() {
            // A row holds no more of the game's history, so no solution may depend on more.
            let mut game = Game::new(position.clone());
            game.play(last);
            let is_new = self.seen.insert(game.position().key()) && ply >= next_free_ply;
            if let Some((kind, line)) = is_new.then(|| self.puzzle(&game)).flatten() {
                let followed = line
                    .iter()
                    .zip(&played.moves[ply + 1..])
                    .take_while(|(a, b)| a == b);
                next_free_ply = ply + 2 + followed.count();
                let kind = if kind == Kind::Quiet {
                    "quiet"
                } else {
                    "tactical"
                };
                let moves: Vec<_> = [last]
                    .iter()
                    .chain(&line)
                    .map(|&mv| played.notation.write(mv))
                    .collect();
                let (fen, rating) = (fen(played, &position, ply), self.rater.rate(&game, &line));
                found(format!(
                    "{number}-{}-{kind},{fen},{},{rating}",
                    ply + 1,
                    moves.join(" ")
                ));
            }
            position = game.position().clone();
        }
    }

    fn puzzle(&mut self, game: &Game) -> Option<(Kind, Vec<Move>)> {
        if game.position().legal_moves().len() < 2 || game.is_drawn(0) {
            return None;
        }
        if self.solver.analyse(game, FIRST_NODES)?.lead() < FIRST_LEAD {
            return None;
        }
        let (expected, mut found) = (Policy::built_in().predict(game)[0].0, None);
        for nodes in NODES {
            let analysis = self.solver.analyse(game, nodes)?;
            let (is_expected, is_mate) = (
                analysis.line[0] == expected,
                analysis.verdict == Verdict::Mate(1),
            );
            let kind = if !is_expected && is_quiet_and_clear(game.position(), &analysis) {
                Kind::Quiet
            } else {
                analysis.is_only_win().then_some(Kind::Tactical)?
            };
            let line = self.solver.solution(game, analysis, nodes);
            // Most of these are recaptures.
            if line.len() == 1 && is_expected && !is_mate {
                return None;
            }
            found = Some((kind, line));
        }
        found
    }
}

fn is_quiet_and_clear(position: &Position, analysis: &Analysis) -> bool {
    let mv = analysis.line[0];
    position.is_quiet(mv)
        && !position.in_check()
        && !position.play(mv).in_check()
        && analysis.lead() >= QUIET_LEAD
        && analysis.best >= QUIET_PROSPECTS
        && analysis.second < WINNING
}

/// With the move's number, which a position does not know.
fn fen(played: &Played, position: &Position, ply: usize) -> String {
    let plies = ply + usize::from(played.start.turn() == Color::Black);
    let fen = position.to_string();
    format!(
        "{}{}",
        fen.strip_suffix('1').unwrap_or(&fen),
        usize::from(played.first_move) + plies / 2
    )
}
