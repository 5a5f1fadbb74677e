//! A tune as its pairs move it, and what is stored of its way.

use elomill_model::{FrozenSpec, TuneFindings, Tuner, Waypoint};
use elomill_stats::tuning::TrialResult;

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
    /// Present if they may have changed.
    pub findings: Option<TuneFindings>,
}

/// The values follow from the stored pairs alone, so a restart or a recount finds them again.
#[derive(Debug)]
pub(super) struct TunePath {
    pub tuner: Tuner,
    start: Tuner,
    iterations: u64,
    /// The counted pairs.
    pairs: u64,
    /// From the start to the latest waypoint before the present values.
    path: Vec<Waypoint>,
    /// The first step that has changed since it was last taken.
    unsaved: usize,
    has_new_findings: bool,
}

impl TunePath {
    pub fn new(spec: &FrozenSpec) -> Option<Self> {
        Some(Self::at_start(
            Tuner::new(spec)?,
            spec.goal.max_pairs()?.get(),
        ))
    }

    fn at_start(start: Tuner, iterations: u64) -> Self {
        Self {
            tuner: start.clone(),
            start,
            iterations,
            pairs: 0,
            path: Vec::new(),
            unsaved: 0,
            has_new_findings: true,
        }
    }

    pub fn rewind(&mut self) {
        *self = Self::at_start(self.start.clone(), self.iterations);
    }

    pub fn count(&mut self, result: TrialResult) {
        if !result.is_excluded {
            if self
                .pairs
                .is_multiple_of(self.iterations.div_ceil(WAYPOINTS))
            {
                self.path.push(self.now());
            }
            self.pairs += 1;
        }
        let limit = self.tuner.index_limit();
        self.tuner.count(result);
        self.has_new_findings |= limit != self.tuner.index_limit() || self.pairs == self.iterations;
    }

    /// The most pairs in a batch for a worker that plays so many games at once, and is one of so
    /// many `workers`.
    pub fn batch_limit(&self, games_at_once: u64, workers: usize) -> u64 {
        let fitting = MAX_VALUES_PER_BATCH / self.tuner.values().len() as u64;
        // A tuner that waits for results has only some pairs to hand out, and all should get a share.
        let share =
            self.tuner.index_limit().saturating_sub(self.pairs) / (2 * workers.max(1) as u64);
        (self.iterations / BATCHES)
            .min(share)
            .max(games_at_once)
            .min(fitting)
    }

    /// Brings `pending`, which has not been stored yet, up to date.
    pub fn save(&mut self, pending: Option<PathChange>) -> PathChange {
        let unsaved = std::mem::replace(&mut self.unsaved, self.path.len());
        let first_step = (pending.as_ref()).map_or(unsaved, |it| it.first_step.min(unsaved));
        let waypoints = self.path[first_step..].iter().cloned();
        let findings = std::mem::take(&mut self.has_new_findings).then(|| self.tuner.findings());
        PathChange {
            first_step,
            waypoints: waypoints.chain([self.now()]).collect(),
            findings: findings.or(pending.and_then(|it| it.findings)),
        }
    }

    fn now(&self) -> Waypoint {
        Waypoint {
            pairs: self.pairs,
            values: self.tuner.values().to_vec(),
        }
    }
}
