//! Percentiles of measured times.

use std::time::Duration;

use super::rounded;

/// Every sample, so that percentiles are exact.
pub struct Timings(Vec<Duration>);

impl Timings {
    pub fn new(mut samples: Vec<Duration>) -> Self {
        samples.sort_unstable();
        Self(samples)
    }

    /// The least time that this share of the samples does not exceed.
    pub fn percentile_ms(&self, percent: usize) -> f64 {
        let rank = (self.0.len() * percent).div_ceil(100).max(1);
        let sample = self.0.get(rank - 1);
        sample.map_or(f64::NAN, |time| rounded(time.as_secs_f64() * 1e3))
    }
}
