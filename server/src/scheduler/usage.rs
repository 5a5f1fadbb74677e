//! The core-seconds that tests and authors were given lately, by which workers are shared.

use std::collections::HashMap;
use std::time::Instant;

use elomill_proto::WorkerId;

use super::decaying_sum::DecayingSum;
use super::live_test::{LiveTest, USAGE_MEMORY};
use super::pace::BATCH_TIME;
use super::{Assignment, Scheduler};

impl Scheduler {
    pub(super) fn author_usage(&self, author: &str, now: Instant) -> f64 {
        self.authors.get(author).map_or(0.0, |sum| sum.sum(now))
    }

    /// Counts an assignment against its test and that test's author.
    pub(super) fn charge(&mut self, worker: WorkerId, assignment: &Assignment, now: Instant) {
        let (id, game_seconds) = match assignment {
            // Without a charge, every worker would turn to a new test before the first had built it.
            Assignment::Prepare {
                test,
                games_at_once,
                ..
            } => (
                test,
                f64::from(games_at_once.get()) * BATCH_TIME.as_secs_f64(),
            ),
            Assignment::Batch { test, pairs, .. } => {
                let pace = self.tests.get(test).and_then(|test| test.pace(worker));
                let pair_seconds = pace.map_or(0.0, |pace| pace.pair_time.as_secs_f64());
                (test, (pairs.end - pairs.start) as f64 * pair_seconds)
            }
            Assignment::Idle { .. } => return,
        };
        if let Some(test) = self.tests.get_mut(id) {
            let core_seconds = game_seconds * f64::from(test.spec().setup.cores_per_game().get());
            test.usage.add(core_seconds, now);
            let author = test.submitted.author.clone();
            self.charge_author(author, core_seconds, now);
        }
    }

    /// A new test starts level with its author's others, and an author who had none starts level
    /// with the other authors. That keeps a newcomer from taking every worker to catch up.
    pub(super) fn set_initial_usage(&mut self, new: &mut LiveTest, now: Instant) {
        let weight = |test: &LiveTest| f64::from(test.spec().weight.get());
        let author = new.submitted.author.clone();
        let active = self.tests.values().filter(|test| test.is_active());
        let rivals = active.filter(|test| test.spec().priority == new.spec().priority);
        let (own, others): (Vec<_>, Vec<_>) =
            rivals.partition(|test| test.submitted.author == author);

        let served = own.iter().map(|test| test.usage.sum(now) / weight(test));
        if let Some(least) = served.reduce(f64::min) {
            return new.usage.add(least * weight(new), now);
        }
        let mut weights: HashMap<&str, f64> = HashMap::new();
        for test in others {
            let heaviest = weights.entry(&test.submitted.author).or_default();
            *heaviest = heaviest.max(weight(test));
        }
        let served = weights
            .iter()
            .map(|(other, weight)| self.author_usage(other, now) / weight);
        let level = served.reduce(f64::min).unwrap_or(0.0) * weight(new);
        let lag = level - self.author_usage(&author, now);
        self.charge_author(author, lag.max(0.0), now);
    }

    fn charge_author(&mut self, author: String, core_seconds: f64, now: Instant) {
        let sum = self.authors.entry(author);
        sum.or_insert_with(|| DecayingSum::new(USAGE_MEMORY, now))
            .add(core_seconds, now);
    }
}
