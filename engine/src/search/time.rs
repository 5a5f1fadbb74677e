//! How long to think about a move.

use std::time::Duration;

/// The clock is spread over at most so many moves.
const MOVES_HORIZON: u32 = 24;
/// Less than all of the increment is planned with, which leaves a reserve on the clock.
const INCREMENT_PERCENT: u32 = 60;
/// The soft and hard limits, of a move's share of the clock.
const SOFT_LIMIT_PERCENT: u32 = 65;
const HARD_LIMIT_PERCENT: u32 = 300;
/// No move takes more of the time that is left.
const MAX_CLOCK_PERCENT: u32 = 60;

/// The clock of the side to move.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// The time that is left.
    pub remaining: Duration,
    /// What is added after each move.
    pub increment: Duration,
    /// The moves until the clock is refilled, if it ever is.
    pub moves_to_go: Option<u32>,
}

/// The time for one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// No new iteration starts after this.
    pub soft: Duration,
    /// The search breaks off here.
    pub hard: Duration,
}

impl Budget {
    /// Uses all of `time`, less the `overhead` of getting the move out, which takes at most half.
    pub fn fixed(time: Duration, overhead: Duration) -> Self {
        let limit = time.saturating_sub(overhead).max(time / 2);
        Self {
            soft: limit,
            hard: limit,
        }
    }

    /// Takes a share of the clock, and keeps `overhead` back for getting the move out. Every move
    /// pays the overhead, so it comes off the increment too.
    pub fn share_of(clock: Clock, overhead: Duration) -> Self {
        let usable = clock.remaining.saturating_sub(overhead);
        let moves = clock
            .moves_to_go
            .filter(|&moves| moves > 0)
            .unwrap_or(MOVES_HORIZON);
        let income = clock.increment.saturating_sub(overhead);
        let share = usable / moves.min(MOVES_HORIZON) + percent(income, INCREMENT_PERCENT);
        let hard = percent(share, HARD_LIMIT_PERCENT).min(percent(usable, MAX_CLOCK_PERCENT));
        Self {
            soft: percent(share, SOFT_LIMIT_PERCENT).min(hard),
            hard,
        }
    }

    /// That share of the soft limit. A fixed time is used in full.
    pub(super) fn stretched(self, share: u32) -> Duration {
        if self.soft == self.hard {
            self.hard
        } else {
            percent(self.soft, share).min(self.hard)
        }
    }
}

fn percent(time: Duration, percent: u32) -> Duration {
    time.saturating_mul(percent) / 100
}

#[cfg(test)]
mod tests {
    use super::*;

    const OVERHEAD: Duration = Duration::from_millis(10);

    fn budget(remaining_ms: u64, increment_ms: u64, moves_to_go: Option<u32>) -> Budget {
        let [remaining, increment] = [remaining_ms, increment_ms].map(Duration::from_millis);
        Budget::share_of(
            Clock {
                remaining,
                increment,
                moves_to_go,
            },
            OVERHEAD,
        )
    }

    #[test]
    fn the_limits_stay_within_the_clock() {
        for remaining in [0, 1, 10, 11, 1_000, u64::MAX] {
            for increment in [0, 10, 5_000, u64::MAX] {
                for moves_to_go in [None, Some(0), Some(1), Some(40), Some(u32::MAX)] {
                    let Budget { soft, hard } = budget(remaining, increment, moves_to_go);
                    assert!(soft <= hard);
                    assert!(hard <= Duration::from_millis(remaining).saturating_sub(OVERHEAD));
                }
            }
        }
    }

    #[test]
    fn a_long_fast_game_leaves_a_reserve_even_at_the_hard_limit() {
        let (mut remaining, increment) = (1_000, 10);
        for _ in 0..300 {
            remaining -=
                u64::try_from(budget(remaining, increment, None).hard.as_millis()).unwrap();
            assert!(remaining >= 50, "{remaining} ms left");
            remaining += increment;
        }
    }

    #[test]
    fn an_increment_or_a_near_refill_buys_time() {
        let plain = budget(10_000, 0, None).soft;
        assert!(budget(10_000, 100, None).soft > plain);
        assert!(budget(10_000, 0, Some(3)).soft > plain);
    }
}
