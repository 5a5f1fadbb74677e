//! Skipping nodes and moves that are unlikely to matter.

use super::{
    Feature,
    alpha_beta::Node,
    depths::Candidate,
    history_tables::PieceTo,
    ordering::Picker,
    params::FRACTIONS_PER_PLY,
    score::{self, Score, Window},
    searcher::{Searched, Searcher},
};
use crate::chess::attacks;

const REVERSE_FUTILITY_MAX_DEPTH: i32 = 9;
/// The margin at any depth, besides that for each ply.
const REVERSE_FUTILITY_BASE: Score = 47;
const RAZORING_MAX_DEPTH: i32 = 3;
const NULL_MOVE_MIN_DEPTH: i32 = 3;
const NULL_MOVE_REDUCTION: i32 = 4;
/// The null move is reduced one ply more for each so many plies of depth.
const NULL_MOVE_DEPTH_STEP: i32 = 3;
const NULL_MOVE_MAX_PLIES_FOR_LEAD: i32 = 3;
/// From this depth on, real moves must confirm a cutoff by a pass, which zugzwang can fake.
const NULL_MOVE_CONFIRMATION_DEPTH: i32 = 10;
const FUTILITY_MAX_DEPTH: i32 = 7;
const HISTORY_PRUNING_MAX_DEPTH: i32 = 4;
/// The moves that are tried while the evaluation is rising: so many, and more for each ply squared.
const EARLY_MOVES: i32 = 7;
const EARLY_MOVES_PER_SQUARE: i32 = 3;

impl Searcher<'_> {
    /// No line from here can improve on a mate that is nearer the root.
    pub fn mate_distance_cutoff(&self, window: Window) -> Option<Score> {
        let (worst, best) = (score::mated_at(self.ply), -score::mated_at(self.ply + 1));
        match self.ply {
            0 => None,
            _ if worst >= window.beta => Some(worst),
            _ => (best <= window.alpha).then_some(best),
        }
    }

    /// A bound that settles a node off the principal variation without trying its moves.
    pub fn prune_node(&mut self, node: &Node) -> Searched<Option<Score>> {
        let is_safe = !node.window.is_pv()
            && !score::is_mate(node.window.beta)
            && self.may_prune()
            && !self.is_cornered();
        let Some(evaluation) = node.evaluation.filter(|_| is_safe) else {
            return Ok(None);
        };
        let estimate = node
            .stored
            .map_or(evaluation, |entry| entry.refine(evaluation));
        if estimate < node.window.beta {
            return self.razoring(node, estimate);
        }
        match self.reverse_futility(node, estimate) {
            None => self.null_move(node, estimate),
            cutoff => Ok(cutoff),
        }
    }

    /// Whether to skip a move, now that another has been found not to lose outright. It may have
    /// `picker` skip all later quiet moves too.
    pub fn should_prune(
        &self,
        node: &Node,
        candidate: &Candidate,
        alpha: Score,
        picker: &mut Picker,
    ) -> bool {
        if !self.may_prune() || self.may_be_in_zugzwang() {
            return false;
        }
        let (position, params, mv) = (self.position(), self.params, candidate.mv);
        let loses_more = |material: i32| {
            self.uses(Feature::ExchangePruning) && !position.gains_at_least(mv, -material)
        };
        if !candidate.is_quiet {
            return loses_more(params.noisy_sacrifice * node.depth);
        }
        let depth = (node.depth - candidate.reduction / FRACTIONS_PER_PLY).max(0);
        let early_moves = EARLY_MOVES + EARLY_MOVES_PER_SQUARE * node.depth.pow(2);
        let is_too_late = candidate.rank >= early_moves / (2 - i32::from(node.is_improving));
        let best_hope = node
            .evaluation
            .map(|now| now + params.futility_margin + params.futility_margin_per_ply * depth);
        let is_futile = depth <= FUTILITY_MAX_DEPTH && best_hope.is_some_and(|hope| hope <= alpha);
        let has_failed_often = depth <= HISTORY_PRUNING_MAX_DEPTH
            && candidate.history < -params.history_pruning_margin * node.depth;
        if is_too_late && self.uses(Feature::LateMovePruning)
            || is_futile && self.uses(Feature::Futility)
            || has_failed_often && self.uses(Feature::HistoryPruning)
        {
            // The killer comes first whatever its history, so it says nothing about later moves.
            if Some(mv) != self.frames[self.ply].killer {
                picker.skip_quiet_moves();
            }
            return true;
        }
        loses_more(params.quiet_sacrifice * depth.pow(2))
    }

    /// Far enough above beta, a few plies will hardly bring the score down to it.
    fn reverse_futility(&self, node: &Node, estimate: Score) -> Option<Score> {
        let plies = node.depth - i32::from(node.is_improving);
        let margin = REVERSE_FUTILITY_BASE + self.params.reverse_futility_margin * plies;
        let is_safe = node.depth <= REVERSE_FUTILITY_MAX_DEPTH
            && estimate - margin >= node.window.beta
            && self.uses(Feature::ReverseFutility);
        is_safe.then(|| estimate.midpoint(node.window.beta))
    }

    /// Far below alpha, only a capture could help.
    fn razoring(&mut self, node: &Node, estimate: Score) -> Searched<Option<Score>> {
        let best_hope = estimate + self.params.razoring_margin * node.depth;
        if node.depth > RAZORING_MAX_DEPTH
            || best_hope > node.window.alpha
            || !self.uses(Feature::Razoring)
        {
            return Ok(None);
        }
        Ok(Some(self.quiescence(node.window)?).filter(|&score| score <= node.window.alpha))
    }

    /// If even passing keeps the score at beta, a real move surely would.
    fn null_move(&mut self, node: &Node, estimate: Score) -> Searched<Option<Score>> {
        let follows_pass = self.frame().after[0] == PieceTo::NONE;
        if node.depth < NULL_MOVE_MIN_DEPTH
            || follows_pass
            || self.may_be_in_zugzwang()
            || !self.uses(Feature::NullMove)
        {
            return Ok(None);
        }
        let beta = node.window.beta;
        let for_lead =
            NULL_MOVE_MAX_PLIES_FOR_LEAD.min((estimate - beta) / self.params.null_move_lead);
        let depth = node.depth - NULL_MOVE_REDUCTION - node.depth / NULL_MOVE_DEPTH_STEP - for_lead;
        let score = self.after(None, |child| {
            child.reply(depth, node.window, node.expected.flipped())
        })?;
        if score >= beta && node.depth >= NULL_MOVE_CONFIRMATION_DEPTH {
            let shallow = Node {
                depth: depth.max(1),
                ..*node
            };
            return Ok(Some(self.search_moves(&shallow)?.score).filter(|&score| score >= beta));
        }
        // A null move is not legal, so a mate that was found after one is not proven.
        Ok((score >= beta).then(|| if score::is_mate(score) { beta } else { score }))
    }

    fn may_prune(&self) -> bool {
        self.ply > 0 && self.limits.mate.is_none()
    }

    /// A king that cannot move, with at most one piece to move in its place, is often a zugzwang
    /// away from mate. Neither the evaluation nor a null move shows that.
    fn is_cornered(&self) -> bool {
        let (position, us) = (self.position(), self.position().turn());
        let is_attacked =
            |square| !(position.enemy_attackers(square, position.occupied())).is_empty();
        !position.officers(us).has_several()
            && (attacks::king(position.king(us)) & !position.side(us))
                .into_iter()
                .all(is_attacked)
    }

    /// With only king and pawns, passing is often better than any move.
    fn may_be_in_zugzwang(&self) -> bool {
        self.position().officers(self.position().turn()).is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        chess::{Notation, START_FEN},
        search::{alpha_beta::NodeType, searcher::with_searcher},
    };

    #[test]
    fn a_bad_history_ends_the_quiet_moves_unless_it_is_the_killers() {
        with_searcher(START_FEN, |searcher| {
            let mv = Notation::Standard.read(searcher.position(), "a2a3");
            searcher.ply = 1;
            searcher.histories.history.quiet.fill(-16_000);
            let node = searcher.prepare_node(1, Window::FULL, NodeType::All, Some(0), None);
            let candidate = searcher.candidate(&node, mv.unwrap(), 1);
            let pruned = [None, mv].map(|killer| {
                searcher.frame().killer = killer;
                let mut picker = Picker::new(None, killer);
                let is_pruned = searcher.should_prune(&node, &candidate, 0, &mut picker);
                (is_pruned, picker.next(searcher).is_none())
            });
            assert_eq!(pruned, [(true, true), (true, false)]);
        });
    }
}
