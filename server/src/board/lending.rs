//! Which pairs a worker is lent, and how many.
//!
//! A test that stops on its results cannot count past its earliest missing pair, and whatever is
//! played beyond the pair that ends it is wasted. So its batches are lent in small parts, and a slow
//! worker is given later pairs, which are not needed until it has finished them.

use std::ops::Range;
use std::time::{Duration, Instant};

use elomill_proto::{LeaseId, WorkerId};

use super::pace::{BATCH_TIME, Pace};
use super::test::{LiveTest, Seat};
use super::{Assignment, Lease};
use crate::caveats::TimeScale;

/// A part of a batch takes this share of the time that the test has been played, which bounds the
/// wait that it adds whenever the test ends.
const PART_OF_TEST: f64 = 0.01;
const SHORTEST_PART: Duration = Duration::from_secs(1);
/// The longest pairs, which hold up the count, take about this many times the mean.
const LONG_PAIR: f64 = 1.6;
/// A batch that takes this many times what it should holds up the count for too long.
const BATCHES_OF_PATIENCE: u32 = 3;

/// How fast the workers that play a test are, quickest first.
#[derive(Debug, Default)]
pub(super) struct Speeds(Vec<Speed>);

/// One worker's time for a pair, with sums over it and all quicker ones.
#[derive(Clone, Copy, Debug, Default)]
struct Speed {
    pair_seconds: f64,
    pairs_in_play: f64,
    pairs_per_second: f64,
}

impl Speeds {
    /// The pairs that quicker workers will start after this one has started a pair, and yet finish
    /// before it.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "the cast saturates"
    )]
    fn overtaking(&self, pair_time: Duration) -> u64 {
        let seconds = pair_time.as_secs_f64();
        let quicker = self.0.partition_point(|it| it.pair_seconds < seconds);
        let sums = self.0[..quicker].last().copied().unwrap_or_default();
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
        let playing = self.leases.holders().filter_map(|worker| {
            let pace = self.pace(worker).filter(|pace| pace.measured)?;
            let pairs = self.leases.outstanding_with(worker);
            Some((pace.pair_time, pairs.min(pace.games_at_once.get().into())))
        });
        let mut playing: Vec<_> = playing.collect();
        playing.sort_unstable();
        let sums = (playing.into_iter()).scan(Speed::default(), |sums, (time, pairs)| {
            sums.pair_seconds = time.as_secs_f64();
            sums.pairs_in_play += pairs as f64;
            sums.pairs_per_second += pairs as f64 / sums.pair_seconds;
            Some(*sums)
        });
        self.speeds = Speeds(sums.collect());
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
        let pairs = if is_shared && pace.measured {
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
        let seconds = (PART_OF_TEST * age).max(SHORTEST_PART.as_secs_f64());
        let size = pace.pairs_in(seconds).min(pace.pairs_due);
        // Quick pairs are soon over on any worker, and gaps among them would make for tiny batches.
        let is_quick = pace.pair_time < SHORTEST_PART;
        let skipped = if is_quick {
            0
        } else {
            self.speeds.overtaking(pace.pair_time)
        };
        let pairs = self.free_run(skipped, size);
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
