//! The relative speeds of a test's workers, by which a slow one is given later pairs.

use super::pace::{Pace, SHORTEST_PART};

/// The longest pairs, which hold up the count, take about this many times the mean.
const LONG_PAIR: f64 = 1.5;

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
    pub fn of(playing: &[(Pace, f64)], is_timed: bool) -> Self {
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
    pub fn overtaking(&self, pace: &Pace) -> u64 {
        let seconds = self.pair_seconds(pace);
        // Quick pairs are soon over on any worker, and gaps among them would make for tiny batches.
        if seconds < SHORTEST_PART.as_secs_f64() {
            return 0;
        }
        let quicker = self.workers.partition_point(|it| it.pair_seconds < seconds);
        let sums = self.workers[..quicker].last().copied().unwrap_or_default();
        let pairs = sums.pairs_per_second * seconds - sums.pairs_in_play;
        // Without the bound, one worker that claims a tiny time would push all others far ahead.
        (LONG_PAIR * pairs.min(4.0 * sums.pairs_in_play)) as u64
    }
}
