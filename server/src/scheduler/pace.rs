//! How fast a worker plays a test, and so how much it is given and how long it is waited for.

use std::num::{NonZeroU32, NonZeroU64};
use std::time::Duration;

use elomill_arena::{Limit, Side};
use elomill_model::TimeScale;
use elomill_proto::Setup;

/// Long enough that asking for a batch costs nothing, short enough to follow a new priority.
pub(super) const BATCH_TIME: Duration = Duration::from_secs(20);
/// The least time for which a part of a batch is leased.
pub(super) const SHORTEST_PART: Duration = Duration::from_secs(1);
const MAX_BATCH_PAIRS: f64 = 5000.0;
/// All workers together should ask for work no more often than this.
const MAX_REQUESTS_PER_SECOND: f64 = 500.0;

/// Guesses that serve until a worker has reported its first pair.
const MOVES_PER_GAME: u32 = 70;
const NODES_PER_SECOND: f64 = 500_000.0;
const MOVE_AT_FIXED_DEPTH: Duration = Duration::from_millis(100);

/// Workers report their own times and speeds, so these bounds prevent overflow and division by
/// zero.
const SHORTEST_PAIR: Duration = Duration::from_millis(1);
pub(super) const LONGEST_PAIR: Duration = Duration::from_hours(24);
const MAX_TIME_SCALE: f64 = 20.0;

/// The weight of the latest pair in the average.
const SMOOTHING: f64 = 0.2;

/// One worker's speed in one test.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    pub games_at_once: NonZeroU32,
    pub time_scale: f64,
    pub pair_time: Duration,
    pub measured: bool,
    /// What is left of a batch that is leased in parts.
    pub pairs_due: u64,
    /// Whether it must play this test before it prepares another.
    pub is_owed_batch: bool,
    /// How many of its latest pairs each had a fault.
    pub faults_in_a_row: u32,
    /// The index of its latest pair.
    pub last_index: u64,
}

impl Pace {
    pub fn new(setup: &Setup, games_at_once: NonZeroU32, time_scale: f64) -> Self {
        Self {
            games_at_once,
            time_scale,
            pair_time: guess_pair_time(setup, time_scale),
            measured: false,
            pairs_due: 0,
            is_owed_batch: false,
            faults_in_a_row: 0,
            last_index: 0,
        }
    }

    pub fn observe(&mut self, pair_time: Duration) {
        let weight = if self.measured { SMOOTHING } else { 1.0 };
        let latest = pair_time.clamp(SHORTEST_PAIR, LONGEST_PAIR);
        self.pair_time = self.pair_time.mul_f64(1.0 - weight) + latest.mul_f64(weight);
        self.measured = true;
    }

    /// Unknown until a pair has been observed.
    pub fn games_per_second(&self) -> Option<f64> {
        let games = 2.0 * f64::from(self.games_at_once.get());
        self.measured.then(|| games / self.pair_time.as_secs_f64())
    }

    /// The pairs that keep the worker busy for a batch's time. Near the end of a test, batches
    /// shrink to half the `seconds_left`, so that all workers finish together.
    pub fn batch_size(&self, seconds_left: f64) -> u64 {
        let slots = self.games_at_once.get().into();
        if self.measured {
            let seconds = BATCH_TIME.as_secs_f64().min(seconds_left / 2.0);
            self.pairs_in(seconds).max(slots)
        } else {
            slots
        }
    }

    /// The pairs that it finishes in so many seconds, but at least one.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "clamped"
    )]
    pub fn pairs_in(&self, seconds: f64) -> u64 {
        let rounds = seconds / self.pair_time.as_secs_f64();
        (f64::from(self.games_at_once.get()) * rounds).clamp(1.0, MAX_BATCH_PAIRS) as u64
    }
}

/// The least time between each worker's requests for work, in a fleet of this size.
pub(super) fn request_interval(workers: usize) -> Duration {
    Duration::from_secs_f64(workers as f64 / MAX_REQUESTS_PER_SECOND)
}

/// The factor on the clocks that lets a machine search as many nodes as the reference machine.
pub(super) fn time_scale(reference: Option<NonZeroU64>, measured: Option<NonZeroU64>) -> f64 {
    reference
        .zip(measured)
        .map_or(1.0, |(reference, measured)| {
            let ratio = reference.get() as f64 / measured.get() as f64;
            // Rounded as it is stored, so that the PGN has the clocks that were played.
            TimeScale::of(ratio.clamp(1.0 / MAX_TIME_SCALE, MAX_TIME_SCALE)).factor()
        })
}

/// How long a pair may be expected to take, from its limits alone.
pub(super) fn guess_pair_time(setup: &Setup, time_scale: f64) -> Duration {
    let moves = f64::from(MOVES_PER_GAME);
    let thinking_seconds = |side| match setup.engines[side].limit.scaled(time_scale) {
        Limit::Clock(clock) => {
            let periods = clock
                .moves
                .map_or(1, |period| MOVES_PER_GAME.div_ceil(period.get()));
            clock.base.as_secs_f64() * f64::from(periods) + clock.increment.as_secs_f64() * moves
        }
        Limit::MoveTime(time) => time.as_secs_f64() * moves,
        Limit::Nodes(nodes) => nodes.get() as f64 / NODES_PER_SECOND * moves,
        Limit::Depth(_) => MOVE_AT_FIXED_DEPTH.as_secs_f64() * moves,
    };
    let seconds = 2.0 * (thinking_seconds(Side::Dev) + thinking_seconds(Side::Base));
    Duration::from_secs_f64(seconds.min(LONGEST_PAIR.as_secs_f64())).max(SHORTEST_PAIR)
}
