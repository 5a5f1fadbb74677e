//! A player's time during one game, and what its engine is told about it.

use std::fmt;
use std::time::Duration;

use shakmaty::{ByColor, Color};

use crate::{Limit, Timeouts};

/// One player's limit and what is left of its clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timer {
    limit: Limit,
    /// The time for this move and those after it; zero under a node or depth limit.
    remaining: Duration,
    moves_played: u32,
}

impl Timer {
    pub fn new(limit: Limit) -> Self {
        let remaining = match limit {
            // Without its first increment in advance, `0+5` would have no time for a first move.
            Limit::Clock(clock) if clock.base.is_zero() => clock.increment,
            Limit::Clock(clock) => clock.base,
            Limit::MoveTime(time) => time,
            Limit::Nodes(_) | Limit::Depth(_) => Duration::ZERO,
        };
        Self {
            limit,
            remaining,
            moves_played: 0,
        }
    }

    /// Charges a move to the clock. A forgiven overrun empties the clock but leaves no debt.
    pub fn charge(&mut self, elapsed: Duration) {
        let Limit::Clock(clock) = self.limit else {
            return;
        };
        let mut earned = clock.increment;
        if self.moves_to_go() == Some(1) {
            earned = earned.saturating_add(clock.base);
        }
        self.remaining = (self.remaining.saturating_sub(elapsed)).saturating_add(earned);
        self.moves_played += 1;
    }

    /// What is left, if this player has a clock.
    pub fn on_clock(&self) -> Option<Duration> {
        matches!(self.limit, Limit::Clock(_)).then_some(self.remaining)
    }

    fn moves_to_go(&self) -> Option<u32> {
        let Limit::Clock(clock) = self.limit else {
            return None;
        };
        clock.moves.map(|n| n.get() - self.moves_played % n)
    }

    /// The time and increment to announce, in milliseconds, if this player has a clock.
    fn announced(&self) -> Option<(u128, u128)> {
        let Limit::Clock(clock) = self.limit else {
            return None;
        };
        let least_increment = u128::from(!clock.increment.is_zero());
        let increment = clock.increment.as_millis().max(least_increment);
        Some((self.announced_time(), increment))
    }

    /// Never zero, which many engines take to mean no limit.
    fn announced_time(&self) -> u128 {
        self.remaining.as_millis().max(1)
    }
}

/// The limits of one search. It displays as the `go` command.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Go<'a> {
    pub timers: &'a ByColor<Timer>,
    pub turn: Color,
}

impl Go<'_> {
    /// The time that the mover has, if its limit is a time.
    pub fn time_left(&self) -> Option<Duration> {
        let own = &self.timers[self.turn];
        own.limit.is_timed().then_some(own.remaining)
    }

    /// How long to wait for the move.
    pub fn timeout(&self, timeouts: &Timeouts) -> Duration {
        self.time_left().map_or(timeouts.move_timeout, |time| {
            time.saturating_add(timeouts.time_margin)
        })
    }
}

impl fmt::Display for Go<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let own = &self.timers[self.turn];
        match own.limit {
            Limit::Nodes(nodes) => write!(f, "go nodes {nodes}"),
            Limit::Depth(depth) => write!(f, "go depth {depth}"),
            Limit::MoveTime(_) => write!(f, "go movetime {}", own.announced_time()),
            Limit::Clock(_) => {
                // Engines expect two clocks, so an opponent that has none is given the mover's.
                let [(wtime, winc), (btime, binc)] = [Color::White, Color::Black].map(|color| {
                    let clock = self.timers[color].announced();
                    clock.or(own.announced()).unwrap_or_default()
                });
                write!(f, "go wtime {wtime} btime {btime} winc {winc} binc {binc}")?;
                own.moves_to_go()
                    .map_or(Ok(()), |moves| write!(f, " movestogo {moves}"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timers(white: &str, black: &str) -> ByColor<Timer> {
        ByColor { white, black }.map(|limit| Timer::new(limit.parse().unwrap()))
    }

    fn go(timers: &ByColor<Timer>, turn: Color) -> Go<'_> {
        Go { timers, turn }
    }

    #[test]
    fn the_first_command_of_each_kind_of_limit() {
        for (white, black, expected) in [
            ("N=5000", "10+1", "go nodes 5000"),
            ("D=8", "10+1", "go depth 8"),
            ("MT=100", "10+1", "go movetime 100"),
            ("0+5", "3+0", "go wtime 5000 btime 3000 winc 5000 binc 0"),
            ("2+0.0004", "D=8", "go wtime 2000 btime 2000 winc 1 binc 1"),
        ] {
            let timers = timers(white, black);
            assert_eq!(go(&timers, Color::White).to_string(), expected);
        }
    }

    #[test]
    fn fractions_of_a_millisecond_add_up() {
        let mut timer = timers("0.25+0.0025", "D=1").white;
        for _ in 0..100 {
            timer.charge(Duration::from_micros(300));
        }
        assert_eq!(timer.remaining, Duration::from_millis(470));
    }

    #[test]
    fn a_period_adds_its_time_to_what_is_left() {
        let mut timer = timers("3/1+0", "D=1").white;
        let seen = [(); 4].map(|()| {
            timer.charge(Duration::from_millis(100));
            (timer.remaining.as_millis(), timer.moves_to_go().unwrap())
        });
        assert_eq!(seen, [(900, 2), (800, 1), (1700, 3), (1600, 2)]);
    }

    #[test]
    fn an_overrun_still_earns_the_increment() {
        let mut timer = timers("1+0.05", "D=1").white;
        timer.charge(Duration::from_millis(1070));
        assert_eq!(timer.remaining, Duration::from_millis(50));
    }

    #[test]
    fn the_margin_applies_to_times_and_the_time_out_to_the_rest() {
        let mut timers = timers("MT=500", "N=1");
        timers.white.charge(Duration::from_millis(550));
        let timeouts = Timeouts::default();
        let timeout = |turn| go(&timers, turn).timeout(&timeouts);
        let with_margin = Duration::from_millis(500) + timeouts.time_margin;
        assert_eq!(timeout(Color::White), with_margin);
        assert_eq!(timeout(Color::Black), timeouts.move_timeout);
    }
}
