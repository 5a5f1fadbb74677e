//! Finding puzzles in games.

use std::collections::HashSet;

use super::{
    difficulty::Rater,
    policy::Policy,
    solution::{Analysis, ONLY_MOVE_LEAD, Solver},
};
use crate::{
    chess::{Color, Game, Move, Position, pgn::Played},
    search::Verdict,
};

pub const HEADING: &str = "PuzzleId,FEN,Moves,Rating";
/// Short searches, each with the lead that a position's best move must have to get the next.
const FILTERS: [(u64, f32); 2] = [(6_000, 0.12), (50_000, 0.22)];
const NODES: u64 = 400_000;
/// A quiet move's lead in prospects: from 1.2 pawns.
const QUIET_LEAD: f32 = 0.3;
/// The prospects of about 1.7 pawns.
const WINNING: f32 = 0.4;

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

    /// Its kind and its solution, if the game's position is one.
    fn puzzle(&mut self, game: &Game) -> Option<(&'static str, Vec<Move>)> {
        if game.position().legal_moves().len() < 2 || game.is_drawn(0) {
            return None;
        }
        let (position, expected) = (game.position(), Policy::built_in().predict(game)[0].0);
        // A move that anyone would play, such as a recapture, must at least win.
        let is_dull = |it: &Analysis, least: f32| it.line[0] == expected && it.best < least;
        for (nodes, lead) in FILTERS {
            let analysis = self.solver.analyse(game, nodes)?;
            if !analysis.leads_by(lead) || is_dull(&analysis, lead) {
                return None;
            }
        }
        let analysis = self.solver.analyse(game, NODES)?;
        let (mv, is_mate) = (analysis.line[0], analysis.verdict == Verdict::Mate(1));
        let is_quiet =
            position.is_quiet(mv) && !position.in_check() && !position.play(mv).in_check();
        let kind = if is_quiet && mv != expected && analysis.leads_by(QUIET_LEAD) {
            "quiet"
        } else if analysis.leads_by(ONLY_MOVE_LEAD) && !is_dull(&analysis, WINNING) {
            "tactical"
        } else {
            return None;
        };
        let line = self.solver.solution(game, analysis, NODES);
        (line != [expected] || is_mate).then_some((kind, line))
    }
}

/// With the move's number, which a position does not know.
fn fen(played: &Played, position: &Position, ply: usize) -> String {
    let plies = ply + usize::from(played.start.turn() == Color::Black);
    let fen = position.to_string();
    let (fields, _) = fen.rsplit_once(' ').unwrap_or_default();
    format!("{fields} {}", usize::from(played.first_move) + plies / 2)
}
