//! Waits between tries, which grow and are random so that many workers do not return at once.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

const FIRST_DELAY: Duration = Duration::from_millis(50);
/// Jitter may double it.
const LONGEST_DELAY: Duration = Duration::from_secs(5);

/// The delays for one run of failures.
pub struct Backoff(ExponentialBackoff);

impl Default for Backoff {
    fn default() -> Self {
        let delays = ExponentialBuilder::new()
            .with_min_delay(FIRST_DELAY)
            .with_max_delay(LONGEST_DELAY)
            .with_jitter()
            .without_max_times();
        Self(delays.build())
    }
}

impl Backoff {
    /// Sleeps for the next delay.
    pub async fn wait(&mut self) {
        tokio::time::sleep(self.next_delay()).await;
    }

    fn next_delay(&mut self) -> Duration {
        self.0.next().unwrap_or(LONGEST_DELAY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_grow_to_a_cap_and_stay_random() {
        let mut backoff = Backoff::default();
        let delays: Vec<_> = (0..1000).map(|_| backoff.next_delay()).collect();
        assert!(delays[0] <= 3 * FIRST_DELAY);
        let capped = &delays[10..];
        let range = LONGEST_DELAY..=2 * LONGEST_DELAY;
        assert!(capped.iter().all(|delay| range.contains(delay)));
        assert!(capped.iter().any(|&delay| delay != capped[0]));
    }
}
