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

/// The terms of one search. It displays as the `go` command.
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
    pub fn patience(&self, timeouts: &Timeouts) -> Duration {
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
