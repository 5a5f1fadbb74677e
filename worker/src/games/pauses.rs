//! Noticing that the worker itself was stopped for a while, which is no engine's fault.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// How often the worker notes that it is running.
pub const HEARTBEAT: Duration = Duration::from_millis(25);
/// A longer gap between beats is a pause: a SIGSTOP, a frozen container or a suspended machine.
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// A beat that is later than this is a stall. No clock is expected to mind a shorter one.
const SHORTEST_STALL: Duration = Duration::from_millis(50);
/// A machine is unsteady once it has stalled this often within [`STALL_MEMORY`].
const REPEATED_STALLS: usize = 3;
const STALL_MEMORY: Duration = Duration::from_mins(1);

/// Knows when the worker was last paused, and how much it has stalled lately.
pub struct PauseDetector {
    last_beat: Instant,
    last_pause_end: Option<Instant>,
    /// The end and the length of each recent stall, oldest first.
    stalls: VecDeque<(Instant, Duration)>,
}

impl PauseDetector {
    pub fn new(now: Instant) -> Self {
        Self {
            last_beat: now,
            last_pause_end: None,
            stalls: VecDeque::new(),
        }
    }

    /// Notes that the worker is running `now`.
    pub fn beat(&mut self, now: Instant) {
        let gap = now.saturating_duration_since(self.last_beat);
        if gap > SHORTEST_PAUSE {
            self.last_pause_end = Some(now);
        }
        let lateness = gap.saturating_sub(HEARTBEAT);
        self.stalls
            .extend((lateness > SHORTEST_STALL).then_some((now, lateness)));
        self.stalls.retain(|&(end, _)| now - end < STALL_MEMORY);
        self.last_beat = now;
    }

    /// The length that several recent stalls have reached. A single one, such as a laptop's sleep,
    /// says nothing of what is to come.
    pub fn repeated_stall(&self) -> Duration {
        let mut lengths: Vec<_> = self.stalls.iter().map(|it| it.1).collect();
        lengths.sort();
        lengths
            .into_iter()
            .nth_back(REPEATED_STALLS - 1)
            .unwrap_or_default()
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
        let at = |beats: u32| zero + Duration::from_millis(100) * beats;
        let mut pauses = PauseDetector::new(zero);
        (1..50).for_each(|beats| pauses.beat(at(beats)));
        assert!(!pauses.any_since(at(0), at(50)));

        assert!(pauses.any_since(at(40), at(90)));
        assert!(pauses.any_since(at(45), at(91)));
        assert!(!pauses.any_since(at(91), at(95)));
    }

    #[test]
    fn stalls_count_once_they_repeat_and_are_forgotten_after_a_minute() {
        let mut now = Instant::now();
        let mut pauses = PauseDetector::new(now);
        let mut late_by = |millis| {
            now += HEARTBEAT + Duration::from_millis(millis);
            pauses.beat(now);
            pauses.repeated_stall().as_millis()
        };
        let seen = [40, 40, 40, 5000, 300, 200, 400].map(&mut late_by);
        assert_eq!(seen, [0, 0, 0, 0, 0, 200, 300]);
        assert_eq!((0..2400).map(|_| late_by(0)).last(), Some(0));
    }
}
