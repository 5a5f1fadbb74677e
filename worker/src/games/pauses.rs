//! Noticing that the worker itself was stopped for a while, which is no engine's fault.

use std::time::{Duration, Instant};

/// How often the worker notes that it is running.
pub const HEARTBEAT: Duration = Duration::from_millis(100);
/// A longer gap between beats is a pause: a SIGSTOP, a frozen container or a suspended machine.
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);

/// Knows when the worker was last paused.
pub struct PauseDetector {
    last_beat: Instant,
    last_pause_end: Option<Instant>,
}

impl PauseDetector {
    pub fn new(now: Instant) -> Self {
        Self {
            last_beat: now,
            last_pause_end: None,
        }
    }

    /// Notes that the worker is running `now`.
    pub fn beat(&mut self, now: Instant) {
        if now.saturating_duration_since(self.last_beat) > SHORTEST_PAUSE {
            self.last_pause_end = Some(now);
        }
        self.last_beat = now;
    }

    /// Whether the worker was paused between `start` and `now`. It takes a beat of its own,
    /// because a game can end right after a pause, before the next regular one.
    pub fn any_since(&mut self, start: Instant, now: Instant) -> bool {
        self.beat(now);
        self.last_pause_end.is_some_and(|end| end > start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_touches_only_the_pairs_that_span_it() {
        let zero = Instant::now();
        let at = |beats: u32| zero + HEARTBEAT * beats;
        let mut pauses = PauseDetector::new(zero);
        (1..50).for_each(|beats| pauses.beat(at(beats)));
        assert!(!pauses.any_since(at(0), at(50)));

        assert!(pauses.any_since(at(40), at(90)));
        assert!(pauses.any_since(at(45), at(91)));
        assert!(!pauses.any_since(at(91), at(95)));
    }
}
