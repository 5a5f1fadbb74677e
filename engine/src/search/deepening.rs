//! Iterative deepening: ever deeper searches, each of which orders the moves of the next.

use std::{mem, time::Duration};

use super::{
    Budget, Feature, Verdict,
    alpha_beta::NodeType,
    score::{self, Score, Window},
    searcher::{Searched, Searcher},
};
use crate::chess::Move;

const MAX_DEPTH: i32 = 100;
/// Before this, scores swing too much for a narrow window.
const FIRST_ASPIRATION_DEPTH: i32 = 4;
/// The most plies that are saved while a move keeps failing high at the root.
const MAX_FAIL_HIGH_REDUCTION: i32 = 2;
/// A timed search ends once it has looked so many plies beyond a mate without finding a better line.
const MATE_CONFIRMATION_PLIES: i32 = 8;

/// What the search knows so far about one line.
#[derive(Clone, Debug)]
pub struct Report {
    /// The iteration that found the line; 0 if none did.
    pub depth: i32,
    /// The length of the longest line that was looked at.
    pub deepest_ply: usize,
    /// Its place among the lines, from 1 for the best.
    pub rank: usize,
    /// The score of the line.
    pub verdict: Verdict,
    /// The line. It is empty only if there is no legal move.
    pub line: Vec<Move>,
    /// The moves played in all iterations.
    pub nodes: u64,
    /// The time since the search began.
    pub elapsed: Duration,
    /// How many of a thousand slots of the table the search has filled.
    pub permille_full: usize,
}

/// The best that is known for one place among the lines.
#[derive(Clone)]
struct Line {
    moves: Vec<Move>,
    score: Score,
    depth: i32,
}

impl Searcher<'_> {
    /// Searches as the main thread, which reports and decides when to stop.
    pub fn search_as_main(&mut self, count: usize, mut listener: impl FnMut(&Report)) -> Report {
        let mut lines = self.first_guesses(count);
        for depth in 1..=self.last_depth() {
            let outcome = self.iterate(depth, &mut lines);
            for (line, rank) in lines.iter().zip(1..) {
                listener(&self.report(line, rank));
            }
            if outcome.is_err() || self.should_stop(&lines[0]) {
                break;
            }
            self.node_limit = self.limits.nodes.unwrap_or(u64::MAX);
        }
        self.report(&lines[0], 1)
    }

    /// Searches only to fill the table, until the main thread is done.
    pub fn search_as_helper(&mut self) {
        let mut lines = self.first_guesses(1);
        _ = (1..=self.last_depth()).try_for_each(|depth| self.iterate(depth, &mut lines));
    }

    fn last_depth(&self) -> i32 {
        let mate_plies = self
            .limits
            .mate
            .map(|moves| moves.saturating_mul(2).saturating_sub(1));
        [self.limits.depth, mate_plies]
            .into_iter()
            .flatten()
            .fold(MAX_DEPTH, i32::min)
            .max(1)
    }

    /// Initial lines, so that there is a move to play even if the search is stopped at once. There
    /// is at least one.
    fn first_guesses(&mut self, count: usize) -> Vec<Line> {
        let moves = self.position().legal_moves();
        if moves.is_empty() {
            return vec![Line {
                moves: Vec::new(),
                score: self.mate_or_stalemate(),
                depth: 0,
            }];
        }
        let score = self.evaluate();
        let allowed = moves.iter().filter(|&&mv| self.limits.allows_at_root(mv));
        self.root.efforts = allowed.clone().map(|&mv| (mv, 0)).collect();
        allowed
            .take(count)
            .map(|&mv| Line {
                moves: vec![mv],
                score,
                depth: 0,
            })
            .collect()
    }

    /// Finds the best move, then the best of the rest, and so on.
    fn iterate(&mut self, depth: i32, lines: &mut [Line]) -> Searched<()> {
        self.root.depth = depth;
        self.root.taken.clear();
        for place in 0..lines.len() {
            let before = lines[place].clone();
            let outcome = self.aspiration_search(depth, &mut lines[place]);
            // If a move from a later line is now best here, that line takes the displaced move, so
            // that no move appears twice.
            let (found, later) = lines[place..].split_at_mut(1);
            let first = found[0].moves.first();
            if let Some(old) = later.iter_mut().find(|line| line.moves.first() == first) {
                *old = before;
            }
            self.root.taken.extend(first);
            outcome?;
        }
        lines.sort_by_key(|line| -line.score);
        Ok(())
    }

    /// Searches in a narrow window around the last score, which widens until it holds the new one.
    fn aspiration_search(&mut self, depth: i32, line: &mut Line) -> Searched<()> {
        let mut margin = self.params.aspiration_margin;
        let around = |score: Score, margin: Score| Window {
            alpha: (score - margin).max(-score::INFINITE),
            beta: (score + margin).min(score::INFINITE),
        };
        let is_steady = depth >= FIRST_ASPIRATION_DEPTH
            && self.limits.mate.is_none()
            && self.uses(Feature::Aspiration);
        let mut window = if is_steady {
            around(line.score, margin)
        } else {
            Window::FULL
        };
        let mut reduction = 0;
        loop {
            self.root.first = line.moves.first().copied();
            let outcome = self.alpha_beta(depth - reduction, window, NodeType::All);
            // Even an unfinished search counts once it has a line: it began with the previous best
            // move, so any other has proved better.
            if !self.frame().line.is_empty() {
                *line = Line {
                    moves: mem::take(&mut self.frame().line),
                    score: self.root.score,
                    depth,
                };
            }
            margin = (margin + margin / 2).min(score::INFINITE);
            match outcome? {
                score if score <= window.alpha => {
                    let beta = window.alpha.midpoint(window.beta).max(window.alpha + 1);
                    (window, reduction) = (
                        Window {
                            beta,
                            ..around(score, margin)
                        },
                        0,
                    );
                }
                score if score >= window.beta => {
                    window.beta = around(score, margin).beta;
                    reduction = MAX_FAIL_HIGH_REDUCTION.min(reduction + 1);
                }
                _ => return Ok(()),
            }
        }
    }

    fn report(&self, line: &Line, rank: usize) -> Report {
        Report {
            depth: line.depth,
            deepest_ply: self.deepest_ply,
            rank,
            verdict: line.score.into(),
            line: line.moves.clone(),
            nodes: self.nodes_of_all_threads(),
            elapsed: self.elapsed(),
            permille_full: self.table.permille_full(),
        }
    }

    fn should_stop(&self, best: &Line) -> bool {
        let found_mate = match (best.score.into(), self.limits.mate) {
            (Verdict::Mate(moves), Some(wanted)) => (1..=wanted).contains(&moves),
            (Verdict::Mate(moves), None) if self.limits.time.is_some() => {
                best.depth >= 2 * moves.abs() + MATE_CONFIRMATION_PLIES
            }
            _ => false,
        };
        best.moves.is_empty()
            || found_mate
            || self.is_out_of_time(|budget| self.soft_limit(budget, best))
    }

    /// A move that has taken most of the nodes has had no serious rival, and needs less time.
    fn soft_limit(&self, budget: Budget, best: &Line) -> Duration {
        let own = self
            .root
            .efforts
            .iter()
            .find(|(mv, _)| best.moves.first() == Some(mv));
        let share = own.map_or(0, |(_, nodes)| 100 * nodes / self.nodes.max(1));
        let (unsure, sure) = (self.params.time_when_unsure, self.params.time_when_sure);
        let percent = unsure + (sure - unsure) * i32::try_from(share).unwrap_or_default() / 100;
        budget.stretched(percent.unsigned_abs())
    }
}
