//! How hard a line is for a person to find, as the rating of a puzzle.
//!
//! Each of the solver's moves is described by numbers: the policy's doubt of it, how long either search
//! takes to prefer it, and what kind of move it is. A small network weighs those.

use std::sync::{Arc, LazyLock};

use super::{
    graph::{Graph, Vector, WIDTH},
    mcts::Tree,
    policy::Policy,
    solution::prospects,
    weights::Weights,
};
use crate::{
    chess::{Game, Move, Position, Role},
    search::{Limits, Search, Signals, Table, Verdict},
};

/// The rating for an output of 0, and the points for one of 1.
pub const MEAN_RATING: f32 = 1600.0;
pub const RATING_SCALE: f32 = 700.0;
const RATINGS: [f32; 2] = [400.0, 3200.0];
/// A longer line would take more than a second.
pub(crate) const MAX_PLIES: usize = 40;
/// The tree is looked at when it has so many nodes.
const TREE_NODES: [u32; 3] = [8, 32, 96];
const DEPTH: i32 = 7;
/// Later moves of the solver share the weights of this one.
const DISTINCT_MOVES: usize = 4;

/// Uses the built-in networks and default settings, since those are what its weights were fitted to.
pub struct Rater {
    policy: Arc<Policy>,
    search: Search,
}

impl Default for Rater {
    fn default() -> Self {
        let table = Table::with_megabytes(1).unwrap_or_default();
        Self {
            policy: Policy::built_in(),
            search: Search::with_built_in_weights(table),
        }
    }
}

/// The network for the [`Rater::describe`] of a line. Its one output is the rating.
pub fn graph(moves: &[Vector]) -> Graph {
    let mut graph = Graph::with_inputs(moves);
    let [of_input, by_turn, pool, mix, last] =
        [WIDTH, DISTINCT_MOVES, DISTINCT_MOVES, WIDTH, 1].map(|rows| graph.table(rows));
    let turn = |index: usize| index.min(DISTINCT_MOVES - 1);
    let hidden = (0..moves.len()).map(|input| {
        graph.row(by_turn + turn(input));
        graph.dense(of_input, input);
        graph.end()
    });
    for (index, node) in hidden.collect::<Vec<_>>().into_iter().enumerate() {
        graph.scaled(pool + turn(index), node);
    }
    let pooled = graph.end();
    graph.copy(pooled);
    graph.dense(mix, pooled);
    let mixed = graph.end();
    graph.scaled(last, mixed);
    let output = graph.end();
    graph.outputs.push(output);
    graph
}

/// The rating that `weights` give to a line that is so described.
pub fn rating(weights: &Weights, moves: &[Vector]) -> f32 {
    let graph = graph(moves);
    let output = graph.logits(&graph.evaluate(&weights.rows))[0];
    (MEAN_RATING + RATING_SCALE * output)
        .clamp(RATINGS[0], RATINGS[1])
        .round()
}

impl Rater {
    /// `line` is legal, and begins with the solver's move.
    pub(crate) fn rate(&mut self, game: &Game, line: &[Move]) -> f32 {
        static BUILT_IN: LazyLock<Weights> = LazyLock::new(|| {
            let read =
                Weights::from_bytes(include_bytes!("../../default.difficulty"), graph(&[]).rows);
            read.expect("default.difficulty fits the design")
        });
        rating(&BUILT_IN, &self.describe(game, line))
    }

    /// The inputs for each of the solver's moves in a legal `line`. None is negative.
    pub fn describe(&mut self, game: &Game, line: &[Move]) -> Vec<Vector> {
        // A puzzle shows only the opponent's last move.
        let mut game = game.with_history(1);
        let (mut inputs, mut surprise) = (Vec::new(), 0.0);
        let count = line.len().div_ceil(2);
        for (index, moves) in line.chunks(2).enumerate() {
            let mut facts = vec![1.0, surprise, logarithm(count), flag(index + 1 == count)];
            self.add_doubt(&mut facts, &game, moves[0]);
            self.add_effort(&mut facts, &game, moves[0]);
            add_kind(&mut facts, &game, moves[0]);
            assert!(facts.len() <= WIDTH, "a node has no room for more facts");
            inputs.push(Vector(std::array::from_fn(|i| {
                facts.get(i).copied().unwrap_or(0.0)
            })));
            game.play(moves[0]);
            if let Some(&reply) = moves.get(1) {
                let predicted = self.policy.predict(&game);
                surprise = doubt(
                    predicted
                        .iter()
                        .find(|it| it.0 == reply)
                        .map_or(0.0, |it| it.1),
                );
                game.play(reply);
            }
        }
        inputs
    }

    /// What the policy thinks of `mv`, and how the tree search comes to like it.
    fn add_doubt(&self, facts: &mut Vec<f32>, game: &Game, mv: Move) {
        let mut tree = Tree::new(&self.policy, self.search.evaluator(), game, |_| true);
        let moves = &tree.root.children;
        let place = moves
            .iter()
            .position(|it| it.mv == Some(mv))
            .unwrap_or_default();
        let (prior, rival) = (moves[place].prior, moves.get(usize::from(place == 0)));
        let entropy = moves
            .iter()
            .map(|it| it.prior * doubt(it.prior))
            .sum::<f32>();
        facts.extend([
            prior,
            doubt(prior),
            doubt(1.0 - prior),
            logarithm(place),
            2.0 * entropy,
        ]);
        facts.extend([rival.map_or(0.0, |it| it.prior), logarithm(moves.len())]);
        let tempting = rival.and_then(|it| it.mv);
        facts.extend(tempting.map_or([0.0; 2], |it| forcing(game.position(), it)));
        for nodes in TREE_NODES {
            while tree.root.visits < nodes && tree.grow() {}
            let own = &tree.root.children[place];
            let share = if own.proof() > 0 {
                1.0
            } else {
                own.weight() / tree.root.weight()
            };
            facts.extend([share, doubt(share), own.mean().midpoint(1.0)]);
        }
    }

    /// The depths at which alpha-beta prefers `mv`, and how it scores that and the best other move.
    fn add_effort(&mut self, facts: &mut Vec<f32>, game: &Game, mv: Move) {
        let (position, signals) = (game.position(), Signals::default());
        let mut limits = Limits {
            depth: Some(DEPTH),
            nodes: Some(20_000),
            ..Limits::default()
        };
        let mut depths = Vec::new();
        self.search.clear();
        let best = self.search.run(game, &limits, &signals, |it| {
            depths.push((it.line[0] == mv, it.verdict));
        });
        let wrong = depths
            .iter()
            .rposition(|it| !it.0)
            .map_or(0, |depth| depth + 1);
        limits.root_moves = position
            .legal_moves()
            .iter()
            .copied()
            .filter(|&it| it != mv)
            .collect();
        limits.depth = Some(DEPTH - 3);
        let other = self.search.run(game, &limits, &signals, |_| {});
        let standing = Verdict::Centipawns(self.search.evaluator().evaluate(position));
        let scores = [
            standing,
            depths[0].1,
            depths[depths.len() / 3].1,
            best.verdict,
            other.verdict,
        ];
        facts.extend(scores.map(|score| prospects(score).midpoint(1.0)));
        facts.extend([
            flag(depths[0].0),
            logarithm(wrong),
            logarithm(best.nodes / 100),
        ]);
        facts.push(match best.verdict {
            Verdict::Mate(moves @ 1..) => 2.0 / (1.0 + logarithm(moves)),
            _ => 0.0,
        });
    }
}

/// What a person sees of the move and of the board.
fn add_kind(facts: &mut Vec<f32>, game: &Game, mv: Move) {
    let (position, us) = (game.position(), game.position().turn());
    let (from, to, next) = (
        mv.from().seen_by(us),
        mv.to().seen_by(us),
        position.play(mv),
    );
    let is_recapture = game
        .before(1)
        .is_some_and(|it| it.differences(position).contains(mv.to()));
    let count = |position: &Position, kind: usize| {
        let moves = position.legal_moves();
        logarithm(
            moves
                .iter()
                .filter(|&&mv| forcing(position, mv)[kind] > 0.0)
                .count(),
        )
    };
    let material = |color| {
        position.non_pawn_material(color) + 100 * position.pieces(color, Role::Pawn).count()
    };
    facts.extend(forcing(position, mv));
    facts.extend(Role::ALL.map(|role| flag(position.role_at(mv.from()) == Some(role))));
    facts.extend([-250, 0, 200].map(|gain| flag(position.gains_at_least(mv, gain))));
    facts.extend(
        [
            is_recapture,
            position.in_check(),
            to.rank() < from.rank(),
            mv.promotion().is_some(),
        ]
        .map(flag),
    );
    facts.extend([
        count(position, 0),
        count(position, 1),
        count(&next, 0),
        count(&next, 1),
    ]);
    facts.extend([
        logarithm(next.legal_moves().len()),
        logarithm(from.distance(to)),
    ]);
    facts.extend([
        logarithm(mv.to().distance(position.king(!us))),
        logarithm(position.occupied().count()),
    ]);
    let lead = (material(us) - material(!us)) / 100;
    facts.extend([
        logarithm(lead),
        logarithm(-lead),
        logarithm(position.non_pawn_material(!us) / 300),
    ]);
}

/// What a move takes, and whether it checks.
fn forcing(position: &Position, mv: Move) -> [f32; 2] {
    let taken = position.victim(mv).map_or(0, Role::worth);
    [logarithm(taken / 100), flag(position.play(mv).in_check())]
}

/// From 0 for a certain move to about 3 for one that is never played.
fn doubt(chance: f32) -> f32 {
    -chance.max(0.0002).ln() / 3.0
}

/// Brings a count near 1. A negative one gives 0.
fn logarithm(count: impl TryInto<u16>) -> f32 {
    f32::from(count.try_into().unwrap_or(0)).ln_1p() / 2.0
}

fn flag(is_so: bool) -> f32 {
    is_so.into()
}
