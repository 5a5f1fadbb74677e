//! Finding the line that a puzzle asks for: each of the solver's moves must be the only good one.

use std::num::NonZeroUsize;

use crate::{
    chess::{Game, Move},
    search::{Limits, Search, Signals, Table, Verdict},
};

/// Prospects run from -1 for a certain loss to 1 for a certain win. With worse ones than these, about
/// 0.8 pawns down, a move only loses more slowly.
const PLAYABLE: f32 = -0.2;
/// The only good move has prospects that are this much better than those of the next: from 1.7 pawns.
pub const ONLY_MOVE_LEAD: f32 = 0.4;
/// The centipawns that make prospects of 76%.
const SCALE: f32 = 400.0;
const MAX_SOLVER_MOVES: usize = 6;

/// A search with the default settings, so that no option changes a puzzle.
pub struct Solver(Search);

/// What a search says of a position that has a legal move.
pub struct Analysis {
    /// The best line.
    pub line: Vec<Move>,
    pub verdict: Verdict,
    /// The prospects of the best move.
    pub best: f32,
    /// Those of the next, or -1 if there is no other.
    second: f32,
}

impl Analysis {
    /// Whether the best move is playable, and so much better than any other.
    pub fn leads_by(&self, lead: f32) -> bool {
        self.best >= PLAYABLE && self.best - self.second >= lead
    }
}

impl Solver {
    pub fn new() -> Self {
        let mut search = Search::with_built_in_weights(Table::default());
        search.lines = NonZeroUsize::MIN.saturating_add(1);
        Self(search)
    }

    pub fn analyse(&mut self, game: &Game, nodes: u64) -> Option<Analysis> {
        let limits = Limits {
            nodes: Some(nodes),
            ..Limits::default()
        };
        let mut second = -1.0;
        let best = self.0.run(game, &limits, &Signals::default(), |report| {
            if report.rank == 2 {
                second = prospects(report.verdict);
            }
        });
        (!best.line.is_empty()).then(|| Analysis {
            line: best.line,
            verdict: best.verdict,
            best: prospects(best.verdict),
            second,
        })
    }

    /// The best move, and what follows for as long as the solver has only one good move. Any mate in
    /// one counts as that move, as it does on puzzle sites.
    pub fn solution(&mut self, game: &Game, mut analysis: Analysis, nodes: u64) -> Vec<Move> {
        let (mut game, mut line) = (game.clone(), vec![analysis.line[0]]);
        while analysis.leads_by(ONLY_MOVE_LEAD) && line.len() < 2 * MAX_SOLVER_MOVES - 1 {
            let [mv, reply, ..] = analysis.line[..] else {
                break;
            };
            game.play(mv);
            game.play(reply);
            let next = self.analyse(&game, nodes);
            match next
                .filter(|next| next.leads_by(ONLY_MOVE_LEAD) || next.verdict == Verdict::Mate(1))
            {
                Some(next) => analysis = next,
                None => break,
            }
            line.extend([reply, analysis.line[0]]);
        }
        line
    }
}

#[expect(clippy::cast_precision_loss, reason = "scores are small")]
pub fn prospects(verdict: Verdict) -> f32 {
    match verdict {
        Verdict::Centipawns(score) => (score as f32 / SCALE).tanh(),
        Verdict::Mate(1..) => 1.0,
        Verdict::Mate(_) => -1.0,
    }
}
