//! An exponentially decaying sum.

use std::time::{Duration, Instant};

/// A sum whose terms fade exponentially, so that it tells of the recent past.
#[derive(Clone, Copy, Debug)]
pub(super) struct DecayingSum {
    memory: Duration,
    started: Instant,
    updated: Instant,
    sum: f64,
}

impl DecayingSum {
    /// A term fades to 1/e of its size in the time `memory`.
    pub fn new(memory: Duration, now: Instant) -> Self {
        Self {
            memory,
            started: now,
            updated: now,
            sum: 0.0,
        }
    }

    pub fn add(&mut self, amount: f64, now: Instant) {
        self.sum = self.sum(now) + amount;
        self.updated = now;
    }

    pub fn sum(&self, now: Instant) -> f64 {
        self.sum * self.fade(now - self.updated)
    }

    /// The recent amount a second, allowing for a sum that is younger than its memory.
    pub fn rate(&self, now: Instant) -> f64 {
        let window = self.memory.as_secs_f64() * (1.0 - self.fade(now - self.started));
        if window > 0.0 {
            self.sum(now) / window
        } else {
            0.0
        }
    }

    fn fade(&self, age: Duration) -> f64 {
        (-age.div_duration_f64(self.memory)).exp()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_rate_is_read_both_early_and_late() {
        let start = Instant::now();
        let mut sum = DecayingSum::new(Duration::from_mins(1), start);
        assert!(sum.rate(start).abs() < f64::EPSILON);
        for tick in 1..=6000 {
            let now = start + Duration::from_millis(100 * tick);
            sum.add(1.0, now);
            assert!((sum.rate(now) - 10.0).abs() < 0.05, "at tick {tick}");
        }
    }
}
