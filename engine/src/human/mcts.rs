//! Monte Carlo tree search by the PUCT rule. The policy says where to look, and the evaluation, once
//! the captures are played out, what was found. A node is one descent from the root.

use std::{cmp::Reverse, iter};

use super::policy::Policy;
use crate::{
    chess::{Game, Move, Position, Role, Wanted},
    eval::Evaluator,
    search::Verdict,
};

/// The weight of the policy against the values that were found.
const EXPLORATION: f32 = 1.0;
/// A move that has not been tried is taken to be this much worse than its position.
const UNTRIED_LOSS: f32 = 0.1;
/// The centipawns that have half the value of a mate.
const HALF_VALUE: f32 = 300.0;
/// Of a larger lead, values count only the change, so that a won game is still played with care.
const CLEAR_LEAD: i32 = 300;
/// People resign at such a lead, so the policy has not learned to finish the game. Values then
/// outweigh it, by a smaller [`HALF_VALUE`], and one repetition counts as a draw.
const DECISIVE_LEAD: i32 = 1000;
const DECIDED_HALF_VALUE: f32 = 20.0;
const CAPTURE_PLIES: u8 = 8;

/// The position after a move.
pub struct Node {
    pub mv: Option<Move>,
    /// The policy's chance of the move.
    pub prior: f32,
    pub visits: u32,
    /// The sum of its values, each from -1 to 1, for the side that made the move.
    total: f32,
    /// The plies to a proven mate: odd if the side to move gives it.
    mate: Option<u16>,
    /// The policy is asked on the second visit, since about half of all nodes never get one.
    pub children: Box<[Node]>,
}

pub struct Tree<'a> {
    pub root: Node,
    walk: Walk<'a>,
}

/// The way down from the root.
struct Walk<'a> {
    policy: &'a Policy,
    evaluator: Evaluator,
    game: Game,
    /// The score that has a value of zero, for the side to move at the root.
    anchor: i32,
    is_won: bool,
    deepest_ply: usize,
}

impl<'a> Tree<'a> {
    /// The tree of one node. The root has the `allowed` moves.
    pub fn new(
        policy: &'a Policy,
        mut evaluator: Evaluator,
        game: &Game,
        allowed: impl Fn(Move) -> bool,
    ) -> Self {
        let score = settled_score(&mut evaluator, game.position());
        let mut moves = policy.predict(game);
        moves.retain(|&(mv, _)| allowed(mv));
        let sum = moves.iter().fold(f32::MIN_POSITIVE, |sum, it| sum + it.1);
        let (game, is_won) = (game.clone(), score > DECISIVE_LEAD);
        let anchor = if is_won {
            score
        } else {
            score - score.clamp(-CLEAR_LEAD, CLEAR_LEAD)
        };
        let walk = Walk {
            policy,
            evaluator,
            game,
            anchor,
            is_won,
            deepest_ply: 0,
        };
        let root = Node {
            visits: 1,
            total: -walk.value(score - anchor),
            mate: (moves.is_empty() && walk.game.position().in_check()).then_some(0),
            children: (moves.iter().map(|it| Node::new(Some(it.0), it.1 / sum))).collect(),
            ..Node::new(None, 1.0)
        };
        Self { root, walk }
    }

    /// Adds a node, unless there is nothing more to learn.
    pub fn grow(&mut self) -> bool {
        let is_open = self.root.mate.is_none() && !self.root.children.is_empty();
        if is_open {
            self.walk.visit(&mut self.root, 0);
        }
        is_open
    }

    /// Whether the side to move has a decisive lead.
    pub fn is_won(&self) -> bool {
        self.walk.is_won
    }

    pub fn deepest_ply(&self) -> usize {
        self.walk.deepest_ply
    }

    /// The score of a move of the root; that of the root itself if the move was never tried.
    #[expect(clippy::cast_possible_truncation, reason = "the mean is held below 1")]
    pub fn verdict(&self, child: Option<&Node>) -> Verdict {
        let (mate, mean) = match child.filter(|child| child.visits > 0) {
            Some(child) => (child.mate.map(|plies| i32::from(plies) + 1), child.mean()),
            None if self.root.children.is_empty() && self.root.mate.is_none() => {
                return Verdict::Centipawns(0);
            }
            None => (self.root.mate.map(i32::from), -self.root.mean()),
        };
        let mean = mean.clamp(-0.95, 0.95);
        match mate {
            Some(plies) if plies % 2 == 1 => Verdict::Mate(plies / 2 + 1),
            Some(plies) => Verdict::Mate(-plies / 2),
            None => Verdict::Centipawns(
                self.walk.anchor + (self.walk.half_value() * mean / (1.0 - mean.abs())) as i32,
            ),
        }
    }
}

#[expect(clippy::cast_precision_loss, reason = "visits stay below 2^24")]
impl Node {
    fn new(mv: Option<Move>, prior: f32) -> Self {
        Self {
            mv,
            prior,
            visits: 0,
            total: 0.0,
            mate: None,
            children: Box::default(),
        }
    }

    /// Above zero for a move that mates, and below for one that is mated; the better the higher.
    pub fn proof(&self) -> i32 {
        match self.mate {
            Some(plies) if plies % 2 == 0 => i32::MAX - i32::from(plies),
            Some(plies) => i32::MIN + i32::from(plies),
            None => 0,
        }
    }

    /// How much the search believes in the move. The prior decides between equal visits.
    pub fn weight(&self) -> f32 {
        self.visits as f32 + self.prior
    }

    /// Its moves, the best first.
    pub fn ranked(&self) -> Vec<&Node> {
        let mut ranked: Vec<_> = self.children.iter().collect();
        ranked.sort_by_key(|child| Reverse((child.proof(), child.visits)));
        ranked
    }

    /// The move, and the best ones after it.
    pub fn line(&self) -> Vec<Move> {
        let nodes = iter::successors(Some(self), |node| node.ranked().first().copied());
        nodes.filter_map(|node| node.mv).collect()
    }

    pub fn mean(&self) -> f32 {
        self.total / self.visits.max(1) as f32
    }

    fn most_urgent(&mut self) -> Option<&mut Node> {
        let untried = -self.mean() - UNTRIED_LOSS;
        let bonus = EXPLORATION * (self.visits as f32).sqrt();
        let urgency = |child: &Node| {
            let value = if child.visits == 0 {
                untried
            } else {
                child.mean()
            };
            value + bonus * child.prior / (child.visits + 1) as f32
        };
        let open = self
            .children
            .iter_mut()
            .filter(|child| child.mate.is_none());
        let rated = open.map(|child| (urgency(child), child));
        rated.max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
    }
}

impl Walk<'_> {
    /// Returns the value that it found, for the side to move at `node`.
    fn visit(&mut self, node: &mut Node, ply: usize) -> f32 {
        self.deepest_ply = self.deepest_ply.max(ply);
        let anchor = if ply.is_multiple_of(2) {
            self.anchor
        } else {
            -self.anchor
        };
        let position = self.game.position();
        let repeats_within = if self.is_won { usize::MAX } else { ply };
        let found = if ply > 0 && self.game.is_drawn(repeats_within) {
            self.value(-anchor)
        } else if node.children.is_empty() && position.legal_moves().is_empty() {
            node.mate = position.in_check().then_some(0);
            node.mate.map_or(self.value(-anchor), |_| -1.0)
        } else if node.visits == 0 {
            let score = settled_score(&mut self.evaluator, position);
            self.value(score - anchor)
        } else {
            self.visit_child(node, ply)
        };
        node.visits += 1;
        node.total -= found;
        found
    }

    fn visit_child(&mut self, node: &mut Node, ply: usize) -> f32 {
        if node.children.is_empty() {
            let moves = self.policy.predict(&self.game).into_iter();
            node.children = moves
                .map(|(mv, prior)| Node::new(Some(mv), prior))
                .collect();
        }
        let child = node
            .most_urgent()
            .expect("a node that is not proven has a move that is not");
        self.game.play(child.mv.expect("only the root has no move"));
        let found = -self.visit(child, ply + 1);
        self.game.take_back();
        if child.mate.is_some() {
            node.mate = node.ranked()[0].mate.map(|plies| plies + 1);
        }
        found
    }

    fn half_value(&self) -> f32 {
        if self.is_won {
            DECIDED_HALF_VALUE
        } else {
            HALF_VALUE
        }
    }

    #[expect(clippy::cast_precision_loss, reason = "scores are small")]
    fn value(&self, centipawns: i32) -> f32 {
        centipawns as f32 / (centipawns.abs() as f32 + self.half_value())
    }
}

/// The score once the captures that do not lose material are played out.
fn settled_score(evaluator: &mut Evaluator, position: &Position) -> i32 {
    quiescence(evaluator, position, -i32::MAX, i32::MAX, CAPTURE_PLIES)
}

fn quiescence(
    evaluator: &mut Evaluator,
    position: &Position,
    mut alpha: i32,
    beta: i32,
    plies: u8,
) -> i32 {
    let is_in_check = position.in_check();
    let mut moves = position.list(if is_in_check {
        Wanted::All
    } else {
        Wanted::Noisy
    });
    if !is_in_check || moves.is_empty() || plies == 0 {
        alpha = alpha.max(evaluator.evaluate(position));
    }
    moves.sort_by_key(|&mv| Reverse(position.victim(mv).map(Role::worth)));
    for &mv in moves.iter() {
        if alpha >= beta || plies == 0 {
            break;
        }
        if is_in_check || position.gains_at_least(mv, 0) {
            alpha = alpha.max(-quiescence(
                evaluator,
                &position.play(mv),
                -beta,
                -alpha,
                plies - 1,
            ));
        }
    }
    alpha
}
