//! Noticing that reports come faster than they can be stored.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A report is late if it is turned away, or if its acknowledgement takes longer than this.
const PATIENCE: Duration = Duration::from_secs(1);
/// The coordinator is behind if over a tenth of the reports are late in two such spans in a row. One
/// could be a single slow write.
const WINDOW: Duration = Duration::from_secs(3);
/// It has caught up when it has not been behind for this long. The warning is repeated as often.
const MEMORY: Duration = Duration::from_secs(30);

pub(super) struct Lag(Mutex<State>);

struct State {
    window_start: Instant,
    reports: u64,
    late: u64,
    /// Whether the last span that had reports had too many late ones.
    was_slow: bool,
    last_behind: Option<Instant>,
    last_warning: Option<Instant>,
}

impl Lag {
    pub fn new(now: Instant) -> Self {
        Self(Mutex::new(State {
            window_start: now,
            reports: 0,
            late: 0,
            was_slow: false,
            last_behind: None,
            last_warning: None,
        }))
    }

    /// Takes in how long a report has waited, unless it was turned away.
    pub fn note(&self, wait: Option<Duration>) {
        let mut state = self.0.lock();
        state.reports += 1;
        state.late += u64::from(wait.is_none_or(|it| it > PATIENCE));
    }

    pub fn is_behind(&self) -> bool {
        self.0.lock().last_behind.is_some()
    }

    /// Judges the window if it is over, and logs what has changed.
    pub fn review(&self, now: Instant) {
        let mut state = self.0.lock();
        if now - state.window_start < WINDOW {
            return;
        }
        let State { reports, late, .. } = *state;
        (state.window_start, state.reports, state.late) = (now, 0, 0);
        let is_slow = 10 * late > reports;
        if reports > 0 && std::mem::replace(&mut state.was_slow, is_slow) && is_slow {
            state.last_behind = Some(now);
            if state.last_warning.is_none_or(|it| now - it >= MEMORY) {
                state.last_warning = Some(now);
                tracing::warn!(
                    "the coordinator is falling behind: {late} of the last {reports} reports waited \
                     over a second or were turned away. Workers keep their results, but may idle"
                );
            }
        } else if state
            .last_behind
            .take_if(|it| now - *it >= MEMORY)
            .is_some()
        {
            tracing::info!("the coordinator has caught up");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_behind_while_over_a_tenth_are_late_and_for_a_while_after() {
        let mut now = Instant::now();
        let lag = Lag::new(now);
        let mut after = |late| {
            (0..100).for_each(|it| lag.note(Some(PATIENCE * (1 + u32::from(it < late)))));
            now += WINDOW;
            lag.review(now);
            lag.is_behind()
        };
        assert!([100, 0, 10, 10, 11].into_iter().all(|late| !after(late)));
        assert!(after(11));
        assert_eq!((0..20).filter(|_| after(0)).count(), 9);
    }
}
