//! How the tree search plays: when it stops, how freely it chooses, and the named levels.

use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
    time::Instant,
};

use super::{
    mcts::{Node, Tree},
    policy::Policy,
};
use crate::{
    chess::Game,
    random::Random,
    search::{Limits, Report, Search, Signals},
};

/// A tree of so many nodes takes about 430 MB.
const MAX_NODES: u64 = 500_000;
/// What every level has in a game that is won, since the policy alone seldom mates.
const NODES_TO_FINISH: u64 = 200;

#[derive(Clone, Copy)]
pub struct Level {
    nodes: u64,
    temperature: u16,
}

const fn level(nodes: u64, temperature: u16) -> Level {
    Level { nodes, temperature }
}

/// From the weakest.
pub const LEVELS: [(&str, Level); 7] = [
    ("Beginner", level(1, 180)),
    ("Novice", level(1, 125)),
    ("Casual", level(1, 80)),
    ("Club", level(1, 30)),
    ("Strong", level(12, 35)),
    ("Expert", level(32, 30)),
    ("Master", level(80, 30)),
];

/// The settings of the tree search.
#[derive(Clone)]
pub struct Style {
    /// By default [`Policy::built_in`].
    pub policy: Option<Arc<Policy>>,
    pub(crate) level: Option<Level>,
    /// In hundredths. If it is 0, that of the level holds.
    pub(crate) temperature: u16,
    /// If it is 0, each choice has a new one.
    pub(crate) seed: u64,
}

impl Style {
    pub(crate) const DEFAULT_SEED: u64 = 1;

    /// With no level and no temperature.
    pub fn new(policy: Option<Arc<Policy>>) -> Self {
        Self {
            policy,
            level: None,
            temperature: 0,
            seed: Self::DEFAULT_SEED,
        }
    }

    /// As [`Search::run`], and with the evaluation and the number of lines of `search`. Depth `n` is
    /// reached with `2^(n-1)` nodes.
    pub fn run(
        &self,
        search: &Search,
        game: &Game,
        limits: &Limits,
        signals: &Signals,
        mut listener: impl FnMut(&Report),
    ) -> Report {
        let started = Instant::now();
        let policy = self.policy.clone().unwrap_or_else(Policy::built_in);
        let mut tree = Tree::new(&policy, search.evaluator(), game, |mv| {
            limits.allows_at_root(mv)
        });
        let by_depth = limits.depth.map(|depth| 1 << (depth.clamp(1, 32) - 1));
        let to_finish = if tree.is_won() { NODES_TO_FINISH } else { 1 };
        let by_level = self.level.map(|level| level.nodes.max(to_finish));
        let last = [limits.nodes, by_depth, by_level]
            .into_iter()
            .flatten()
            .fold(MAX_NODES, u64::min);
        let report = |tree: &Tree, child: Option<&Node>, rank| Report {
            depth: tree.root.visits.ilog2().cast_signed() + 1,
            deepest_ply: tree.deepest_ply(),
            rank,
            verdict: tree.verdict(child),
            line: child.map(Node::line).unwrap_or_default(),
            nodes: tree.root.visits.into(),
            elapsed: started.elapsed(),
            permille_full: 0,
        };
        loop {
            let is_overdue = limits.time.is_some_and(|it| started.elapsed() >= it.soft);
            let is_over = u64::from(tree.root.visits) >= last
                || signals.is_stopped()
                || is_overdue && !signals.is_pondering();
            if !is_over && tree.root.visits.is_power_of_two() {
                for (child, rank) in tree.root.ranked().into_iter().zip(1..=search.lines.get()) {
                    listener(&report(&tree, Some(child), rank));
                }
            }
            if is_over || !tree.grow() {
                break;
            }
        }
        // The move that is played comes first, since interfaces take the first line for its score.
        let mut ranked = tree.root.ranked();
        if let Some(place) = self.draw(&ranked, game) {
            ranked[..=place].rotate_right(1);
        }
        let best = report(&tree, ranked.first().copied(), 1);
        listener(&best);
        for (child, rank) in ranked.into_iter().zip(1..=search.lines.get()).skip(1) {
            listener(&report(&tree, Some(child), rank));
        }
        best
    }

    /// Draws a move by its weight to the power of one over the temperature, among those that are proven
    /// no worse than the best. The draw depends on nothing but the seed and the position.
    fn draw(&self, ranked: &[&Node], game: &Game) -> Option<usize> {
        let of_level = self.level.map(|level| level.temperature);
        let temperature = Some(self.temperature).filter(|&it| it > 0).or(of_level)?;
        let (best, position) = (ranked.first()?, game.position());
        let seed = match self.seed {
            0 => RandomState::new().hash_one(()),
            seed => Random::new(seed).bits(),
        };
        let mut random = Random::new(seed ^ position.key() ^ u64::from(position.halfmove_clock()));
        let power = 100.0 / f32::from(temperature);
        let rivals = ranked.iter().take_while(|it| it.proof() == best.proof());
        let sums = rivals.scan(0.0, |sum, it| {
            *sum += (it.weight() / best.weight()).powf(power);
            Some(*sum)
        });
        let sums: Vec<f32> = sums.collect();
        let drawn = random.fraction() * sums.last()?;
        sums.iter().position(|&sum| drawn < sum)
    }
}
