//! The state of one searching thread.

use std::{
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    time::{Duration, Instant},
};

use super::{
    Budget, Feature, Limits, Params, Signals, Table,
    correction::Corrections,
    history_tables::{History, PieceTo},
    score::{self, MAX_PLY, Score},
};
use crate::{
    chess::{Game, Move, Position},
    eval::Evaluator,
};

/// Reading the clock at every node would cost too much.
const NODES_BETWEEN_POLLS: u64 = 256;

/// A limit was met, and the scores of unfinished nodes mean nothing.
pub struct Interrupted;

pub type Searched<T = Score> = Result<T, Interrupted>;

/// What all threads of one search have in common.
pub struct Shared<'a> {
    table: &'a Table,
    evaluator: Evaluator,
    params: &'a Params,
    without: Option<Feature>,
    limits: &'a Limits,
    signals: &'a Signals,
    started: Instant,
    /// Of all threads, up to their latest polls.
    nodes: AtomicU64,
    is_over: AtomicBool,
}

/// A thread's history tables, which last from one search to the next within a game.
pub struct Histories {
    pub history: History,
    pub corrections: Corrections,
}

/// What the search keeps for each ply of the line that it is in.
#[derive(Clone, Default)]
pub struct Frame {
    /// The best line found from this ply on.
    pub line: Vec<Move>,
    /// The last quiet move that refuted a sibling position.
    pub killer: Option<Move>,
    /// The moves that led here, the latest first.
    pub after: [PieceTo; 2],
    /// None in check.
    pub evaluation: Option<Score>,
    pub double_extensions: u8,
}

/// The choice of moves at the root, and what came of it.
#[derive(Default)]
pub struct Root {
    /// The moves that have a line already in this iteration.
    pub taken: Vec<Move>,
    pub first: Option<Move>,
    pub depth: i32,
    /// The score that goes with the root's line.
    pub score: Score,
    /// The nodes under each move, in all iterations.
    pub efforts: Vec<(Move, u64)>,
}

pub struct Searcher<'a> {
    shared: &'a Shared<'a>,
    pub table: &'a Table,
    pub params: &'a Params,
    pub limits: &'a Limits,
    pub histories: &'a mut Histories,
    evaluator: Evaluator,
    pub game: Game,
    pub frames: Vec<Frame>,
    pub root: Root,
    /// The distance from the root.
    pub ply: usize,
    pub deepest_ply: usize,
    pub nodes: u64,
    pub node_limit: u64,
}

impl<'a> Shared<'a> {
    pub fn new(
        table: &'a Table,
        evaluator: Evaluator,
        params: &'a Params,
        without: Option<Feature>,
        limits: &'a Limits,
        signals: &'a Signals,
    ) -> Self {
        Self {
            table,
            evaluator,
            params,
            without,
            limits,
            signals,
            started: Instant::now(),
            nodes: AtomicU64::new(0),
            is_over: AtomicBool::new(false),
        }
    }

    pub fn stop_helpers(&self) {
        self.is_over.store(true, Relaxed);
    }
}

impl Histories {
    pub fn new() -> Self {
        Self {
            history: History::new(),
            corrections: Corrections::new(),
        }
    }

    pub fn clear(&mut self) {
        self.history.clear();
        self.corrections.clear();
    }
}

impl<'a> Searcher<'a> {
    pub fn new(shared: &'a Shared<'a>, histories: &'a mut Histories, game: Game) -> Self {
        Self {
            shared,
            table: shared.table,
            params: shared.params,
            limits: shared.limits,
            histories,
            evaluator: shared.evaluator.clone(),
            game,
            frames: vec![Frame::default(); MAX_PLY + 2],
            root: Root::default(),
            ply: 0,
            deepest_ply: 0,
            nodes: 0,
            node_limit: u64::MAX,
        }
    }

    pub fn position(&self) -> &Position {
        self.game.position()
    }

    pub fn uses(&self, feature: Feature) -> bool {
        self.shared.without != Some(feature)
    }

    pub fn frame(&mut self) -> &mut Frame {
        &mut self.frames[self.ply]
    }

    /// The evaluation, corrected by how far searches of similar positions have differed from it.
    pub fn evaluate(&mut self) -> Score {
        let position = self.game.position();
        let correction = self.histories.corrections.of(position, self.params);
        score::short_of_mate(self.evaluator.evaluate(position) + correction)
    }

    /// Plays `mv`, or passes if there is none, runs `search` there, and takes the move back.
    pub fn after(
        &mut self,
        mv: Option<Move>,
        search: impl FnOnce(&mut Self) -> Searched,
    ) -> Searched {
        if let Some(mv) = mv {
            self.table.prefetch(self.position().likely_key_after(mv));
        }
        self.count_node()?;
        let piece_to = mv.map_or(PieceTo::NONE, |mv| PieceTo::of(self.position(), mv));
        let Frame {
            after: [before, _],
            double_extensions,
            ..
        } = *self.frame();
        match mv {
            Some(mv) => self.game.play(mv),
            None => self.game.play_null(),
        }
        self.ply += 1;
        self.deepest_ply = self.deepest_ply.max(self.ply);
        (self.frame().after, self.frame().double_extensions) =
            ([piece_to, before], double_extensions);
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
            self.root.score = score;
        }
    }

    /// The score of a position that is not to be searched: a draw, or the end of the longest line.
    pub fn final_score(&mut self) -> Option<Score> {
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

    pub fn elapsed(&self) -> Duration {
        self.shared.started.elapsed()
    }

    /// Exact for this thread, and up to their latest polls for the others.
    pub fn nodes_of_all_threads(&self) -> u64 {
        self.shared.nodes.load(Relaxed) + self.nodes % NODES_BETWEEN_POLLS
    }

    /// Whether the search was stopped, or has passed the chosen `limit` of its budget.
    pub fn is_out_of_time(&self, limit: impl Fn(Budget) -> Duration) -> bool {
        let Shared {
            signals, is_over, ..
        } = self.shared;
        let overdue = self
            .limits
            .time
            .is_some_and(|budget| self.elapsed() >= limit(budget));
        signals.is_stopped() || is_over.load(Relaxed) || overdue && !signals.is_pondering()
    }

    fn count_node(&mut self) -> Searched<()> {
        if self.nodes >= self.node_limit {
            return Err(Interrupted);
        }
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_BETWEEN_POLLS) {
            let all = self.shared.nodes.fetch_add(NODES_BETWEEN_POLLS, Relaxed);
            if all >= self.node_limit || self.is_out_of_time(|budget| budget.hard) {
                return Err(Interrupted);
            }
        }
        Ok(())
    }
}

/// Runs a test on a searcher with the default settings, at the position `fen`.
#[cfg(test)]
pub fn with_searcher(fen: &str, test: impl FnOnce(&mut Searcher)) {
    let (table, params, limits, signals) = <(Table, Params, Limits, Signals)>::default();
    let evaluator = crate::eval::Evaluation::default().evaluator(None);
    let shared = Shared::new(&table, evaluator, &params, None, &limits, &signals);
    let game = Game::new(fen.parse().unwrap());
    test(&mut Searcher::new(&shared, &mut Histories::new(), game));
}
