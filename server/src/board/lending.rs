//! Which pairs a worker is lent, and how many.
//!
//! A test that stops on its results cannot count past its earliest missing pair, and whatever is
//! played beyond the pair that ends it is wasted. So its batches are lent in small parts, and a slow
//! worker is given later pairs, which are not needed until it has finished them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use elomill_model::TimeScale;
use elomill_proto::{LeaseId, WorkerId};

use super::pace::{BATCH_TIME, Pace};
use super::test::{LiveTest, Seat};
use super::{Assignment, Lease};

/// A part of a batch takes this share of the time that the test has been played, which bounds the
/// wait that it adds whenever the test ends.
const PART_OF_TEST: f64 = 0.002;
const SHORTEST_PART: Duration = Duration::from_secs(1);
/// Parts grow with the fleet, so that all its workers together ask no more than 500 times a second.
const PART_SECONDS_PER_WORKER: f64 = 0.002;
/// The longest pairs, which hold up the count, take about this many times the mean.
const LONG_PAIR: f64 = 1.5;
/// A batch that takes this many times what it should holds up the count for too long.
const BATCHES_OF_PATIENCE: u32 = 3;

/// How fast the workers that play a test are.
#[derive(Debug, Default)]
pub(super) struct Speeds {
    /// On a clock, the mean seconds of a pair before scaling. It gives each worker's time with less
    /// noise than that worker's own few pairs.
    unscaled_seconds: Option<f64>,
    /// Quickest first.
    workers: Vec<Speed>,
}

/// One worker's time for a pair, with sums over it and all quicker ones.
#[derive(Clone, Copy, Debug, Default)]
struct Speed {
    pair_seconds: f64,
    pairs_in_play: f64,
    pairs_per_second: f64,
}

impl Speeds {
    /// `playing` has each worker's pace, and the pairs that it has in play.
    fn of(playing: &[(Pace, f64)], is_timed: bool) -> Self {
        let unscaled =
            |(pace, pairs): &(Pace, f64)| pairs * pace.pair_time.as_secs_f64() / pace.time_scale;
        let pairs: f64 = playing.iter().map(|(_, pairs)| pairs).sum();
        let mean = playing.iter().map(unscaled).sum::<f64>() / pairs;
        let mut speeds = Self {
            unscaled_seconds: (is_timed && pairs > 0.0).then_some(mean),
            workers: Vec::new(),
        };
        let times = playing
            .iter()
            .map(|(pace, pairs)| (speeds.pair_seconds(pace), *pairs));
        let mut times: Vec<_> = times.collect();
        times.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut sums = Speed::default();
        for (seconds, pairs) in times {
            sums.pair_seconds = seconds;
            sums.pairs_in_play += pairs;
            sums.pairs_per_second += pairs / seconds;
            speeds.workers.push(sums);
        }
        speeds
    }

    /// A worker of unknown speed is taken to be the slowest.
    fn pair_seconds(&self, pace: &Pace) -> f64 {
        match self.unscaled_seconds {
            Some(seconds) => seconds * pace.time_scale,
            None if pace.measured => pace.pair_time.as_secs_f64(),
            None => self.workers.last().map_or(0.0, |it| it.pair_seconds),
        }
    }

    /// The pairs that quicker workers will start after this one has started a pair, and yet finish
    /// before it.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "the cast saturates"
    )]
    fn overtaking(&self, pace: &Pace) -> u64 {
        let seconds = self.pair_seconds(pace);
        // Quick pairs are soon over on any worker, and gaps among them would make for tiny batches.
        if seconds < SHORTEST_PART.as_secs_f64() {
            return 0;
        }
        let quicker = self.workers.partition_point(|it| it.pair_seconds < seconds);
        let sums = self.workers[..quicker].last().copied().unwrap_or_default();
        let pairs = sums.pairs_per_second * seconds - sums.pairs_in_play;
        // The bound keeps one absurd report from sending all others far ahead.
        (LONG_PAIR * pairs.min(4.0 * sums.pairs_in_play)) as u64
    }
}

impl LiveTest {
    /// Whether a pair that is late holds up a decision that the later ones might bring.
    pub(super) fn is_sequential(&self) -> bool {
        self.spec().goal.fixed_pairs().is_none() && self.ledger.order.is_by_index()
    }

    pub(super) fn survey_speeds(&mut self) {
        // Sorted, so that the rounding of the sums is the same in every run of a simulation.
        let holders: BTreeSet<_> = self.leases.holders().collect();
        let playing = holders.into_iter().filter_map(|worker| {
            let pace = self.pace(worker).filter(|pace| pace.measured)?;
            let pairs = self.leases.outstanding_with(worker);
            Some((pace, pairs.min(pace.games_at_once.get().into()) as f64))
        });
        self.speeds = Speeds::of(&playing.collect::<Vec<_>>(), self.spec().setup.is_timed());
    }

    pub(super) fn lend(
        &mut self,
        worker: WorkerId,
        id: LeaseId,
        mut pace: Pace,
        patience: Duration,
        now: Instant,
    ) -> Assignment {
        let is_shared = self.is_sequential() && self.seats.len() > 1;
        let pairs = if is_shared {
            self.next_part(&mut pace, now)
        } else {
            pace.pairs_due = 0;
            self.free_run(0, self.batch_size(pace, now))
        };
        self.seats.insert(worker, Seat::Ready(pace));
        let tuner = self.ledger.tuner.iter();
        let trials = tuner.flat_map(|tuner| pairs.clone().map(|pair| tuner.trial(pair)));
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
        let deadline = is_shared.then(|| now + BATCHES_OF_PATIENCE * (patience + BATCH_TIME));
        self.leases.grant(lease, now, patience, deadline);
        Assignment::Batch {
            test: self.id(),
            lease: id,
            pairs,
            time_scale: pace.time_scale,
            trials,
        }
    }

    fn batch_size(&self, pace: Pace, now: Instant) -> u64 {
        let free = self.leases.free_below(self.ledger.index_limit());
        let pairs_left: u64 = free.map(|range| range.end - range.start).sum();
        let size = pace.batch_size(pairs_left as f64 / self.pairs_per_second(now));
        self.ledger.tuner.as_ref().map_or(size, |tuner| {
            size.min(tuner.batch_limit(pace.games_at_once.get().into()))
        })
    }

    fn next_part(&self, pace: &mut Pace, now: Instant) -> Range<u64> {
        if pace.pairs_due == 0 {
            pace.pairs_due = self.batch_size(*pace, now);
        }
        let age = self.ledger.order.len() as f64 / self.pairs_per_second(now);
        let seconds = (PART_OF_TEST * age)
            .max(SHORTEST_PART.as_secs_f64())
            .max(PART_SECONDS_PER_WORKER * self.seats.len() as f64);
        let size = if pace.measured {
            pace.pairs_in(seconds)
        } else {
            u64::MAX
        };
        let pairs = self.free_run(self.speeds.overtaking(pace), size.min(pace.pairs_due));
        pace.pairs_due -= pairs.end - pairs.start;
        pairs
    }

    /// Up to `size` free pairs in a row, after the lowest `skipped`, or else the lowest of all.
    fn free_run(&self, mut skipped: u64, size: u64) -> Range<u64> {
        let free = || self.leases.free_below(self.ledger.index_limit());
        let later = free().find_map(|run| {
            let start = run.start.saturating_add(skipped);
            skipped = skipped.saturating_sub(run.end - run.start);
            (start < run.end).then_some(start..run.end)
        });
        let run = later.or_else(|| free().next()).unwrap_or_default();
        run.start..run.end.min(run.start + size)
    }
}
