//! The main search: fail-soft alpha-beta, as principal variation search.

use std::ops::ControlFlow::{Break, Continue};

use super::{
    Feature,
    history::Tried,
    ordering::Picker,
    score::{self, Score, Window},
    searcher::{Searched, Searcher},
    table::{Bound, Entry},
};
use crate::chess::Move;

/// The table does not know the halfmove clock, so its scores mislead as the fifty-move rule nears.
const MAX_CLOCK_FOR_STORED_SCORES: u16 = 90;
/// From this depth on, a node that the table knows no move for is searched a ply less.
const UNKNOWN_NODE_DEPTH: i32 = 4;

/// How a node off the principal variation is likely to end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NodeType {
    Cut,
    All,
}

/// What is known about the current position before its moves are tried.
#[derive(Clone, Copy)]
pub struct Node {
    pub depth: i32,
    pub window: Window,
    pub expected: NodeType,
    pub stored: Option<Entry>,
    /// The move to try first.
    pub table_move: Option<Move>,
    /// A move to leave out, to learn how good the others are.
    pub excluded: Option<Move>,
    /// None in check.
    pub evaluation: Option<Score>,
    /// Whether the evaluation has risen since this side last moved.
    pub is_improving: bool,
}

/// The best that a node's moves achieved. It has no move if none exceeded alpha.
pub struct Best {
    pub score: Score,
    pub mv: Option<Move>,
}

impl NodeType {
    /// The expected type of this node's children.
    pub fn flipped(self) -> Self {
        match self {
            Self::Cut => Self::All,
            Self::All => Self::Cut,
        }
    }
}

impl Searcher<'_> {
    /// The score of the current position, looking `depth` plies ahead. A score outside the window
    /// is only a bound.
    pub fn alpha_beta(&mut self, depth: i32, window: Window, expected: NodeType) -> Searched {
        self.frame().line.clear();
        if depth <= 0 {
            return self.quiescence(window);
        }
        if let Some(score) = self
            .final_score()
            .or_else(|| self.mate_distance_cutoff(window))
        {
            return Ok(score);
        }
        let (evaluation, stored) = self.look_up();
        if let Some(score) = self.stored_cutoff(stored, depth, window) {
            return Ok(score);
        }
        let mut node = self.prepare_node(depth, window, expected, evaluation, stored);
        if let Some(score) = self.prune_node(&node)? {
            return Ok(score);
        }
        let should_have_move = window.is_pv() || expected == NodeType::Cut;
        if node.table_move.is_none()
            && should_have_move
            && depth >= UNKNOWN_NODE_DEPTH
            && self.limits.mate.is_none()
            && self.uses(Feature::UnknownNodeReduction)
        {
            node.depth -= 1;
        }
        let best = self.search_moves(&node)?;
        self.store_result(&node, &best);
        Ok(best.score)
    }

    /// Searches with the window and the score of the side that has just moved.
    pub fn reply(&mut self, depth: i32, window: Window, expected: NodeType) -> Searched {
        Ok(-self.alpha_beta(depth, window.flipped(), expected)?)
    }

    /// The evaluation, unless in check, and the table's entry. Evaluating comes first, even though
    /// the entry may make it needless, since it fills the wait for the entry to arrive from memory.
    pub fn look_up(&mut self) -> (Option<Score>, Option<Entry>) {
        let evaluation = (!self.position().in_check()).then(|| self.evaluate());
        let stored = self.table.probe(self.position().key(), self.ply);
        (evaluation, stored.filter(|_| self.uses(Feature::Table)))
    }

    /// The table's score, if it makes a search needless. A PV node is never cut off, or the
    /// reported line would be cut short.
    pub fn stored_cutoff(
        &self,
        stored: Option<Entry>,
        depth: i32,
        window: Window,
    ) -> Option<Score> {
        let is_trusted = !window.is_pv()
            && self.ply > 0
            && self.position().halfmove_clock() < MAX_CLOCK_FOR_STORED_SCORES;
        stored
            .filter(|entry| is_trusted && entry.settles(depth, window))
            .map(|entry| entry.score)
    }

    pub fn prepare_node(
        &mut self,
        depth: i32,
        window: Window,
        expected: NodeType,
        evaluation: Option<Score>,
        stored: Option<Entry>,
    ) -> Node {
        self.frame().evaluation = evaluation;
        self.frames[self.ply + 1].killer = None;
        let earlier = [2, 4]
            .into_iter()
            .find_map(|ago| self.frames[self.ply.checked_sub(ago)?].evaluation);
        let table_move = if self.ply == 0 {
            self.root.first
        } else {
            stored.and_then(|entry| entry.best_move)
        };
        Node {
            depth,
            window,
            expected,
            stored,
            table_move,
            excluded: None,
            evaluation,
            is_improving: evaluation > earlier,
        }
    }

    pub fn search_moves(&mut self, node: &Node) -> Searched<Best> {
        let mut picker = Picker::new(node.table_move, self.frame().killer);
        let mut best = Best {
            score: -score::INFINITE,
            mv: None,
        };
        let (mut window, mut tried, mut count) = (node.window, Tried::default(), 0);
        while let Some(mv) = picker.next(self) {
            if Some(mv) == node.excluded || (self.ply == 0 && !self.is_open_at_root(mv)) {
                continue;
            }
            let candidate = self.candidate(node, mv, count);
            count += 1;
            if !score::is_mated(best.score)
                && self.should_prune(node, &candidate, window.alpha, &mut picker)
            {
                continue;
            }
            let extension = match self.extension(node, mv)? {
                Continue(plies) => plies,
                Break(score) => return Ok(Best { score, mv: None }),
            };
            let nodes_before = self.nodes;
            let score = self.search_move(node, &candidate, extension, window)?;
            if self.ply == 0 {
                self.note_effort(mv, self.nodes - nodes_before);
            }
            best.score = best.score.max(score);
            if score > window.alpha {
                best.mv = Some(mv);
                if node.window.is_pv() || self.ply == 0 {
                    self.adopt_line(mv, score);
                }
                if score >= window.beta {
                    self.learn_from_cutoff(mv, &tried, node.depth);
                    break;
                }
                window.alpha = score;
            }
            tried.push(mv);
        }
        if count == 0 {
            best.score = if node.excluded.is_some() {
                window.alpha
            } else {
                self.mate_or_stalemate()
            };
        }
        Ok(best)
    }

    fn is_open_at_root(&self, mv: Move) -> bool {
        self.limits.allows_at_root(mv) && !self.root.taken.contains(&mv)
    }

    fn note_effort(&mut self, mv: Move, nodes: u64) {
        if let Some((_, effort)) = self.root.efforts.iter_mut().find(|(known, _)| *known == mv) {
            *effort += nodes;
        }
    }

    fn store_result(&mut self, node: &Node, best: &Best) {
        // A root search that left out moves has not found the position's score, so it is not
        // stored.
        if self.ply == 0 && !(self.limits.root_moves.is_empty() && self.root.taken.is_empty()) {
            return;
        }
        let bound = Bound::of(best.score, node.window);
        let entry = Entry {
            best_move: best.mv,
            score: best.score,
            bound,
            depth: node.depth,
        };
        let position = self.game.position();
        self.table.store(position.key(), self.ply, entry);
        // If the best move is a capture, the difference comes from tactics and not from an error of
        // the evaluation, so the correction history must not learn it.
        if let Some(evaluation) = node.evaluation
            && best.mv.is_none_or(|mv| position.is_quiet(mv))
            && entry.overrules(evaluation)
            && self.uses(Feature::Corrections)
        {
            self.histories
                .corrections
                .learn(position, best.score - evaluation, node.depth);
        }
    }
}
