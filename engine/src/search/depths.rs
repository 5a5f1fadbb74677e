//! How deep each move is searched: extensions for the only good one, reductions for the late ones.

use std::ops::ControlFlow::{self, Break, Continue};

use super::{
    Feature,
    alpha_beta::{Node, NodeType},
    params::FRACTIONS_PER_PLY,
    score::{self, Score, Window},
    searcher::{Searched, Searcher},
    table::Bound,
};
use crate::chess::Move;

const SINGULAR_MIN_DEPTH: i32 = 6;
/// The table's entry may be so much shallower than the node.
const SINGULAR_DEPTH_SLACK: i32 = 3;
/// In one line, so that a long forced sequence cannot blow up the search.
const MAX_DOUBLE_EXTENSIONS: u8 = 6;
const REDUCTION_MIN_DEPTH: i32 = 2;
/// A capture is reduced by so much less than a quiet move.
const NOISY_RELIEF: i32 = FRACTIONS_PER_PLY * 3 / 2;
/// Logarithms have this many binary places.
const LOG_PLACES: u32 = 5;

/// A move with what decides how much it is searched.
pub struct Candidate {
    pub mv: Move,
    /// The moves that came before it.
    pub rank: i32,
    pub is_quiet: bool,
    pub history: i32,
    /// For its rank, its history and the depth, in fractions of a ply.
    pub reduction: i32,
}

impl Searcher<'_> {
    pub fn candidate(&self, node: &Node, mv: Move, rank: i32) -> Candidate {
        let is_quiet = self.position().is_quiet(mv);
        let lateness = log2(node.depth) * log2(rank + 1);
        let history = if is_quiet {
            self.quiet_history(mv)
        } else {
            self.noisy_history(mv)
        };
        Candidate {
            mv,
            rank,
            is_quiet,
            history,
            reduction: self.params.reduction_base
                + ((self.params.reduction_slope * lateness) >> (2 * LOG_PLACES))
                - history * FRACTIONS_PER_PLY / self.params.history_per_ply,
        }
    }

    /// The plies to add for the table's move if all others are clearly worse. If another is good
    /// enough for a cutoff too, the node needs no more search, and this breaks with its score.
    pub fn extension(&mut self, node: &Node, mv: Move) -> Searched<ControlFlow<Score, i32>> {
        let may_extend = Some(mv) == node.table_move
            && node.depth >= SINGULAR_MIN_DEPTH
            && self.has_room_to_extend()
            && self.uses(Feature::SingularExtensions);
        let trusted = node.stored.filter(|entry| {
            may_extend
                && entry.bound != Bound::Upper
                && entry.depth >= node.depth - SINGULAR_DEPTH_SLACK
                && !score::is_mate(entry.score)
        });
        let Some(entry) = trusted else {
            return Ok(Continue(0));
        };
        let bar = score::short_of_mate(entry.score - node.depth * self.params.singular_margin / 16);
        let others = Node {
            depth: (node.depth - 1) / 2,
            window: Window::below(bar),
            table_move: None,
            excluded: Some(mv),
            ..*node
        };
        let second_best = self.search_moves(&others)?.score;
        let may_double =
            !node.window.is_pv() && self.frame().double_extensions < MAX_DOUBLE_EXTENSIONS;
        Ok(
            if second_best < bar - self.params.double_extension_margin && may_double {
                Continue(2)
            } else if second_best < bar {
                Continue(1)
            } else if bar >= node.window.beta {
                Break(bar)
            } else {
                // It is one good move among several, so it can do with less.
                Continue(
                    -i32::from(entry.score >= node.window.beta)
                        - i32::from(node.expected == NodeType::Cut),
                )
            },
        )
    }

    /// The first move is presumed best. The others only have to be proved worse, which a narrow
    /// and perhaps shallower search does cheaply; one that resists is searched in full.
    pub fn search_move(
        &mut self,
        node: &Node,
        candidate: &Candidate,
        extension: i32,
        window: Window,
    ) -> Searched {
        let depth = node.depth - 1 + extension;
        let (narrow, usual) = (Window::above(window.alpha), node.expected.flipped());
        let reduction = self.reduction(node, candidate);
        self.after(Some(candidate.mv), |child| {
            child.frame().double_extensions += u8::from(extension > 1);
            if candidate.rank == 0 {
                let expected = if window.is_pv() { NodeType::All } else { usual };
                return child.reply(depth, window, expected);
            }
            let relief =
                i32::from(child.position().in_check()) * child.params.reduction_relief_for_check;
            let plies = ((reduction - relief) / FRACTIONS_PER_PLY)
                .min(depth - 1)
                .max(0);
            let expected = if plies > 0 { NodeType::Cut } else { usual };
            let mut score = child.reply(depth - plies, narrow, expected)?;
            if score > window.alpha && plies > 0 {
                score = child.reply(depth, narrow, usual)?;
            }
            if score > window.alpha && window.is_pv() {
                score = child.reply(depth, window, NodeType::All)?;
            }
            Ok(score)
        })
    }

    /// In fractions of a ply.
    fn reduction(&self, node: &Node, candidate: &Candidate) -> i32 {
        let is_late =
            node.depth >= REDUCTION_MIN_DEPTH && candidate.rank > i32::from(self.ply == 0);
        if !is_late || self.limits.mate.is_some() || !self.uses(Feature::LateMoveReductions) {
            return 0;
        }
        let params = self.params;
        let follows_capture = node
            .table_move
            .is_some_and(|table_move| self.position().victim(table_move).is_some());
        let adjustments = [
            (node.expected == NodeType::Cut, params.reduction_at_cut_node),
            (!node.is_improving, params.reduction_unless_improving),
            (
                follows_capture && candidate.is_quiet,
                params.reduction_beside_capture,
            ),
            (node.window.is_pv(), -params.reduction_relief_on_pv),
            (!candidate.is_quiet, -NOISY_RELIEF),
        ];
        let adjustment: i32 = adjustments
            .iter()
            .map(|&(applies, fractions)| i32::from(applies) * fractions)
            .sum();
        candidate.reduction + adjustment
    }

    fn has_room_to_extend(&self) -> bool {
        let longest = 2 * self.root.depth.unsigned_abs() as usize;
        (1..longest).contains(&self.ply) && self.limits.mate.is_none()
    }
}

/// Straight between powers of two. Whole numbers give the same search on every machine.
fn log2(number: i32) -> i32 {
    let whole = number.ilog2();
    ((whole.cast_signed() - 1) << LOG_PLACES) + ((number << LOG_PLACES) >> whole)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{chess::Notation, search::searcher::with_searcher};

    #[test]
    fn only_a_table_move_that_captures_reduces_the_quiet_moves_more() {
        with_searcher("4k3/8/8/n2pP3/8/8/8/R3K2R w K d6 0 1", |searcher| {
            let position = searcher.position().clone();
            let read = |text| Notation::Standard.read(&position, text).unwrap();
            let [quiet, castling, capture, en_passant] =
                ["h1h2", "e1g1", "a1a5", "e5d6"].map(|text| {
                    searcher.root.first = Some(read(text));
                    let node = searcher.prepare_node(8, Window::FULL, NodeType::All, Some(0), None);
                    searcher.reduction(&node, &searcher.candidate(&node, read("a1b1"), 9))
                });
            let more = quiet + searcher.params.reduction_beside_capture;
            assert_eq!([castling, capture, en_passant], [quiet, more, more]);
        });
    }
}
