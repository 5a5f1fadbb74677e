//! Iterative deepening: ever deeper searches, each of which orders the moves of the next.

use std::{mem, time::Duration};

use super::{Limits, Signals, Table, Verdict, score::Window, searcher::Searcher};
use crate::chess::{Game, Move};

const MAX_DEPTH: i32 = 100;
/// A timed search ends once it has looked so many plies beyond a mate without finding a better line.
const MATE_CONFIRMATION_PLIES: i32 = 8;

/// What the search knows so far.
#[derive(Clone, Debug)]
pub struct Report {
    /// The iteration that found the line; 0 if none did.
    pub depth: i32,
    /// The length of the longest line that was looked at.
    pub deepest_ply: usize,
    /// The score of the line.
    pub verdict: Verdict,
    /// The best line. It is empty only if there is no legal move.
    pub line: Vec<Move>,
    /// The moves played in all iterations.
    pub nodes: u64,
    /// The time since the search began.
    pub elapsed: Duration,
}

/// Searches `game` until a limit or a signal ends it. Tells `listener` of each iteration, and
/// last of all of the result.
pub fn search(
    game: Game,
    table: &Table,
    limits: &Limits,
    signals: &Signals,
    mut listener: impl FnMut(&Report),
) -> Report {
    let mut searcher = Searcher::new(game, table, limits, signals);
    if limits.mate.is_some() {
        // Scores from searches that pruned could hide the mate.
        table.clear();
    }
    table.begin_search();

    let mut report = searcher.first_guess();
    if report.line.is_empty() {
        listener(&report);
        return report;
    }
    for depth in 1..=last_depth(limits) {
        let outcome = searcher.alpha_beta(depth, Window::FULL, report.line.first().copied());
        searcher.update(&mut report, depth);
        listener(&report);
        if outcome.is_err() || searcher.is_satisfied(&report) {
            break;
        }
        searcher.node_limit = limits.nodes.unwrap_or(u64::MAX);
    }
    report
}

fn last_depth(limits: &Limits) -> i32 {
    let mate_plies = limits
        .mate
        .map(|moves| moves.saturating_mul(2).saturating_sub(1));
    [limits.depth, mate_plies]
        .into_iter()
        .flatten()
        .fold(MAX_DEPTH, i32::min)
        .max(1)
}

impl Searcher<'_> {
    /// Something to answer with, however soon the search is stopped.
    fn first_guess(&self) -> Report {
        let moves = self.position().legal_moves();
        let any_move = moves
            .iter()
            .copied()
            .find(|&mv| self.limits.allows_at_root(mv));
        let score = if moves.is_empty() {
            self.mate_or_stalemate()
        } else {
            self.evaluate()
        };
        Report {
            depth: 0,
            deepest_ply: 0,
            verdict: score.into(),
            line: any_move.into_iter().collect(),
            nodes: 0,
            elapsed: Duration::ZERO,
        }
    }

    /// Even an unfinished iteration counts once it has a line: it began with the previous best
    /// move, so any other has proved better.
    fn update(&mut self, report: &mut Report, depth: i32) {
        if !self.frame().line.is_empty() {
            report.line = mem::take(&mut self.frame().line);
            report.verdict = self.root_score.into();
            report.depth = depth;
        }
        report.deepest_ply = self.deepest_ply;
        report.nodes = self.nodes;
        report.elapsed = self.started.elapsed();
    }

    fn is_satisfied(&self, report: &Report) -> bool {
        let found_mate = match (report.verdict, self.limits.mate) {
            (Verdict::Mate(moves), Some(wanted)) => (1..=wanted).contains(&moves),
            (Verdict::Mate(moves), None) if self.limits.time.is_some() => {
                report.depth >= 2 * moves.abs() + MATE_CONFIRMATION_PLIES
            }
            _ => false,
        };
        found_mate || self.is_out_of_time(|budget| budget.soft)
    }
}
