//! A tune's values as its counted pairs move them.

use elomill_model::{Tune, Waypoint};
use elomill_proto::v1::assignment::Trial;

/// The path has about this many even steps.
const WAYPOINTS: u64 = 200;
/// A batch is played around the values of one moment, so it is kept to a small share of the tune.
const BATCHES: u64 = 200;
/// Keeps a batch's values well inside the size of a message.
const MAX_VALUES_PER_BATCH: u64 = 50_000;

/// The end of a path, which replaces what is stored from its first step on.
#[derive(Clone, Debug, Default)]
pub(crate) struct PathChange {
    pub first_step: usize,
    pub waypoints: Vec<Waypoint>,
}

/// The values follow from the stored pairs alone, so a restart or a recount finds them again.
#[derive(Debug)]
pub(super) struct Tuner {
    tune: Tune,
    seed: u64,
    /// From the start to the latest waypoint before `now`.
    path: Vec<Waypoint>,
    now: Waypoint,
    /// The first step that has changed since it was last taken.
    unsaved: usize,
}

impl Tuner {
    pub fn new(tune: Tune, seed: u64) -> Self {
        let now = Waypoint {
            pairs: 0,
            values: tune.start(),
        };
        Self {
            tune,
            seed,
            path: Vec::new(),
            now,
            unsaved: 0,
        }
    }

    pub fn rewind(&mut self) {
        *self = Self::new(self.tune.clone(), self.seed);
    }

    pub fn count(&mut self, pair: u64, net_wins: i8) {
        if self
            .now
            .pairs
            .is_multiple_of(self.tune.iterations.get().div_ceil(WAYPOINTS))
        {
            self.path.push(self.now.clone());
        }
        self.now.pairs += 1;
        self.tune
            .step(&mut self.now.values, self.seed, pair, net_wins);
    }

    pub fn trial(&self, pair: u64) -> Trial {
        self.tune.trial(&self.now.values, self.seed, pair)
    }

    /// The most pairs in a batch for a worker that plays so many games at once.
    pub fn batch_limit(&self, games_at_once: u64) -> u64 {
        let fitting = MAX_VALUES_PER_BATCH / self.tune.parameters.len() as u64;
        (self.tune.iterations.get() / BATCHES)
            .max(games_at_once)
            .min(fitting)
    }

    /// Brings `pending`, which has not been stored yet, up to date.
    pub fn save(&mut self, pending: Option<&PathChange>) -> PathChange {
        let unsaved = std::mem::replace(&mut self.unsaved, self.path.len());
        let first_step = pending.map_or(unsaved, |pending| pending.first_step.min(unsaved));
        let waypoints = self.path[first_step..].iter().chain([&self.now]);
        PathChange {
            first_step,
            waypoints: waypoints.cloned().collect(),
        }
    }
}
