//! Which pairs a worker is leased, and how many.
//!
//! A test that stops on its results cannot count past its earliest missing pair, and whatever is
//! played beyond the pair that ends it is wasted. So its batches are leased in small parts, and a slow
//! worker is given later pairs, which are not needed until it has finished them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use elomill_model::TimeScale;
use elomill_proto::{LeaseId, WorkerId};

use super::live_test::{LiveTest, WorkerState};
use super::pace::{BATCH_TIME, Pace, SHORTEST_PART, request_interval};
use super::speeds::Speeds;
use super::{Assignment, Lease};

/// A part of a batch takes this share of the time that the test has been played, which bounds the
/// wait that it adds whenever the test ends.
const PART_OF_TEST: f64 = 0.002;
/// A batch that takes this many times what it should holds up the count for too long.
const DEADLINE_IN_BATCHES: u32 = 3;

impl LiveTest {
    /// Whether a pair that is late holds up a decision that the later ones might bring.
    pub(super) fn is_sequential(&self) -> bool {
        self.spec().goal.fixed_pairs().is_none() && self.results.order.is_by_index()
    }

    pub(super) fn update_speeds(&mut self) {
        // Sorted, so that the rounding of the sums is the same in every run of a simulation.
        let holders: BTreeSet<_> = self.leases.holders().collect();
        let playing = holders.into_iter().filter_map(|worker| {
            let pace = self.pace(worker).filter(|pace| pace.measured)?;
            let pairs = self.leases.outstanding_with(worker);
            Some((pace, pairs.min(pace.games_at_once.get().into()) as f64))
        });
        self.speeds = Speeds::of(&playing.collect::<Vec<_>>(), self.spec().setup.is_timed());
    }

    pub(super) fn lease_batch(
        &mut self,
        worker: WorkerId,
        id: LeaseId,
        mut pace: Pace,
        timeout: Duration,
        fleet_size: usize,
        now: Instant,
    ) -> Assignment {
        let is_shared = self.is_sequential() && self.worker_states.len() > 1;
        let pairs = if is_shared {
            self.next_part(&mut pace, fleet_size, now)
        } else {
            pace.pairs_due = 0;
            self.free_run(0, self.batch_size(pace, now), 0)
        };
        pace.is_owed_batch = false;
        self.worker_states.insert(worker, WorkerState::Ready(pace));
        let tune = self.results.tune.iter();
        let trials = tune.flat_map(|tune| pairs.clone().map(|pair| tune.tuner.trial(pair)));
        let trials = trials.collect();

        self.note_batch(now);
        let is_timed = self.spec().setup.is_timed();
        let lease = Lease {
            id,
            worker,
            pairs: pairs.clone(),
            lapsed: false,
            time_scale: is_timed.then(|| TimeScale::of(pace.time_scale)),
        };
        let deadline = is_shared.then(|| now + DEADLINE_IN_BATCHES * (timeout + BATCH_TIME));
        self.leases.grant(lease, now, timeout, deadline);
        Assignment::Batch {
            test: self.id(),
            lease: id,
            pairs,
            time_scale: pace.time_scale,
            trials,
        }
    }

    fn batch_size(&self, pace: Pace, now: Instant) -> u64 {
        let free = self.leases.free_below(self.results.index_limit());
        let pairs_left: u64 = free.map(|range| range.end - range.start).sum();
        let size = pace.batch_size(pairs_left as f64 / self.pairs_per_second(now));
        self.results.tune.as_ref().map_or(size, |tune| {
            size.min(tune.batch_limit(pace.games_at_once.get().into(), self.worker_states.len()))
        })
    }

    fn next_part(&self, pace: &mut Pace, fleet_size: usize, now: Instant) -> Range<u64> {
        if pace.pairs_due == 0 {
            pace.pairs_due = self.batch_size(*pace, now);
        }
        let age = self.results.order.len() as f64 / self.pairs_per_second(now);
        let shortest = SHORTEST_PART.max(request_interval(fleet_size));
        let seconds = (PART_OF_TEST * age).max(shortest.as_secs_f64());
        let size = if pace.measured {
            pace.pairs_in(seconds)
        } else {
            u64::MAX
        };
        let size = size.min(pace.pairs_due);
        let pairs = self.free_run(self.speeds.overtaking(pace), size, size / 2);
        pace.pairs_due = pace.pairs_due.saturating_sub(pairs.end - pairs.start);
        pairs
    }

    /// Up to `size` free pairs in a row, after the lowest `skipped`, or else the lowest of all. It
    /// takes in up to `slack` pairs at either end that would be left over, since each small run costs
    /// a later request for work.
    fn free_run(&self, mut skipped: u64, size: u64, slack: u64) -> Range<u64> {
        let free = || self.leases.free_below(self.results.index_limit());
        let later = free().find_map(|run| {
            let start = run
                .start
                .saturating_add(if skipped > slack { skipped } else { 0 });
            skipped = skipped.saturating_sub(run.end - run.start);
            (start.saturating_add(slack) < run.end || start == run.start).then_some(start..run.end)
        });
        let run = later.or_else(|| free().next()).unwrap_or_default();
        if run.end - run.start > size + slack {
            run.start..run.start + size
        } else {
            run
        }
    }
}
