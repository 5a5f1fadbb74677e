//! The state of one searching thread.

use std::time::{Duration, Instant};

use super::{
    Budget, Limits, Signals, Table,
    history::History,
    score::{self, MAX_PLY, Score},
};
use crate::{
    chess::{Game, Move, Position},
    eval,
};

/// Reading the clock at every node would cost too much.
const NODES_BETWEEN_POLLS: u64 = 256;

/// A limit was met, and the scores of unfinished nodes mean nothing.
pub struct Interrupted;

pub type Searched<T = Score> = Result<T, Interrupted>;

/// What the search keeps for each ply of the line that it is in.
#[derive(Clone, Default)]
pub struct Frame {
    /// The best line found from this ply on.
    pub line: Vec<Move>,
    /// The last quiet move that refuted a sibling position.
    pub killer: Option<Move>,
    pub follows_null_move: bool,
}

pub struct Searcher<'a> {
    pub table: &'a Table,
    pub limits: &'a Limits,
    pub signals: &'a Signals,
    pub started: Instant,
    pub game: Game,
    pub history: History,
    frames: Vec<Frame>,
    /// The distance from the root.
    pub ply: usize,
    pub deepest_ply: usize,
    pub nodes: u64,
    pub node_limit: u64,
    /// The score that goes with the root's line.
    pub root_score: Score,
}

impl<'a> Searcher<'a> {
    pub fn new(game: Game, table: &'a Table, limits: &'a Limits, signals: &'a Signals) -> Self {
        Self {
            table,
            limits,
            signals,
            started: Instant::now(),
            game,
            history: History::new(),
            frames: vec![Frame::default(); MAX_PLY + 1],
            ply: 0,
            deepest_ply: 0,
            nodes: 0,
            node_limit: u64::MAX,
            root_score: score::DRAW,
        }
    }

    pub fn position(&self) -> &Position {
        self.game.position()
    }

    pub fn frame(&mut self) -> &mut Frame {
        &mut self.frames[self.ply]
    }

    pub fn evaluate(&self) -> Score {
        eval::evaluate(self.position())
    }

    /// Plays `mv`, or passes if there is none, runs `search` there, and takes the move back.
    /// With [`Self::evaluate`], this is all that an incremental evaluation has to know.
    pub fn after(
        &mut self,
        mv: Option<Move>,
        search: impl FnOnce(&mut Self) -> Searched,
    ) -> Searched {
        self.count_node()?;
        match mv {
            Some(mv) => self.game.play(mv),
            None => self.game.play_null(),
        }
        self.ply += 1;
        self.deepest_ply = self.deepest_ply.max(self.ply);
        self.frame().follows_null_move = mv.is_none();
        let result = search(self);
        self.ply -= 1;
        self.game.take_back();
        result
    }

    /// Makes `mv`, followed by the line just found after it, this ply's best line.
    pub fn adopt_line(&mut self, mv: Move, score: Score) {
        if let [frame, child, ..] = &mut self.frames[self.ply..] {
            frame.line.clear();
            frame.line.push(mv);
            frame.line.extend(&child.line);
        }
        if self.ply == 0 {
            self.root_score = score;
        }
    }

    /// The score of a position that is not to be searched: a draw, or the end of the longest line.
    pub fn final_score(&self) -> Option<Score> {
        if self.ply > 0 && self.game.is_drawn(self.ply) {
            Some(score::DRAW)
        } else {
            (self.ply >= MAX_PLY).then(|| self.evaluate())
        }
    }

    /// The score of having no legal move.
    pub fn mate_or_stalemate(&self) -> Score {
        if self.position().in_check() {
            score::mated_at(self.ply)
        } else {
            score::DRAW
        }
    }

    /// Whether the search was stopped, or has passed the chosen `limit` of its budget.
    pub fn is_out_of_time(&self, limit: impl Fn(Budget) -> Duration) -> bool {
        let overdue = self
            .limits
            .time
            .is_some_and(|budget| self.started.elapsed() >= limit(budget));
        self.signals.is_stopped() || overdue && !self.signals.is_pondering()
    }

    fn count_node(&mut self) -> Searched<()> {
        if self.nodes >= self.node_limit {
            return Err(Interrupted);
        }
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_BETWEEN_POLLS)
            && self.is_out_of_time(|budget| budget.hard)
        {
            return Err(Interrupted);
        }
        Ok(())
    }
}
