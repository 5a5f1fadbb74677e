//! Noticing that the worker itself was stopped for a while, which is no engine's fault.

use std::time::{Duration, Instant};

/// How often a running worker shows that it is running.
pub const BEAT: Duration = Duration::from_millis(100);
/// A longer gap between beats is a pause: a SIGSTOP, a frozen container or a suspended machine.
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);

/// When the worker last stood still.
pub struct Pauses {
    last_beat: Instant,
    last_pause_end: Option<Instant>,
}

impl Pauses {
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

    /// Whether the worker stood still between `start` and `now`. A game can end on waking, before
    /// the next beat, so this counts as one.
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
        let at = |beats: u32| zero + BEAT * beats;
        let mut pauses = Pauses::new(zero);
        (1..50).for_each(|beats| pauses.beat(at(beats)));
        assert!(!pauses.any_since(at(0), at(50)));

        assert!(pauses.any_since(at(40), at(90)));
        assert!(pauses.any_since(at(45), at(91)));
        assert!(!pauses.any_since(at(91), at(95)));
    }
}
