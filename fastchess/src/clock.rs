//! Time as fastchess keeps it: in whole milliseconds, with the first increment paid in advance.

use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};

/// How long a move is awaited after it is too late.
const GRACE_MILLIS: i64 = 100;

/// Times are in milliseconds, and zero stands for none.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
pub struct TimeControl {
    pub increment: i64,
    pub fixed_time: i64,
    pub time: i64,
    pub moves: u32,
    pub timemargin: u32,
}

impl TimeControl {
    pub fn has_clock(self) -> bool {
        self.time > 0 || self.increment > 0
    }

    pub fn is_timed(self) -> bool {
        self.has_clock() || self.fixed_time > 0
    }

    /// The control with so many significant digits in its time and in its increment.
    pub fn text(self, [time, increment]: [usize; 2]) -> String {
        if self.fixed_time > 0 {
            return format!("{}/move", rounded_seconds(self.fixed_time, 8));
        }
        if !self.has_clock() {
            return "-".into();
        }
        let moves = (self.moves > 0).then(|| format!("{}/", self.moves));
        let increment = (self.increment > 0)
            .then(|| format!("+{}", rounded_seconds(self.increment, increment)));
        let time = rounded_seconds(self.time, time);
        format!(
            "{}{time}{}",
            moves.unwrap_or_default(),
            increment.unwrap_or_default()
        )
    }
}

/// One player's time during a game.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub control: TimeControl,
    /// Below zero once the player has lost on time.
    pub left: i64,
    pub moves_to_go: u32,
}

impl Clock {
    pub fn new(control: TimeControl) -> Self {
        Self {
            control,
            left: control
                .fixed_time
                .max(control.time.saturating_add(control.increment)),
            moves_to_go: control.moves,
        }
    }

    /// How long to wait for a move.
    pub fn timeout(self) -> Duration {
        let extra = i64::from(self.control.timemargin) + GRACE_MILLIS;
        Duration::from_millis(self.left.saturating_add(extra).unsigned_abs())
    }

    /// Charges a move, and says whether it came in time.
    pub fn charge(&mut self, millis: i64) -> bool {
        let control = self.control;
        if !control.is_timed() {
            return true;
        }
        if self.moves_to_go == 1 {
            (self.moves_to_go, self.left) = (control.moves, self.left.saturating_add(control.time));
        } else {
            self.moves_to_go = self.moves_to_go.saturating_sub(1);
        }
        self.left = self.left.saturating_sub(millis);
        if self.left < -i64::from(control.timemargin) {
            return false;
        }
        self.left = match control.fixed_time {
            0 => self.left.max(0).saturating_add(control.increment),
            fixed => fixed,
        };
        true
    }
}

/// Milliseconds, which display as `1.234s`.
pub struct Seconds(pub i64);

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (sign, size) = (if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs());
        write!(f, "{sign}{}.{:03}s", size / 1000, size % 1000)
    }
}

pub fn hours_minutes_seconds(time: Duration) -> String {
    let seconds = time.as_secs();
    format!(
        "{:02}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

fn rounded_seconds(millis: i64, digits: usize) -> f64 {
    let seconds = millis as f64 / 1000.0;
    format!("{seconds:.*e}", digits - 1)
        .parse()
        .unwrap_or(seconds)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values::time_control;

    #[test]
    fn a_period_brings_new_time_and_the_margin_leaves_no_debt() {
        let control = TimeControl {
            timemargin: 50,
            ..time_control("2/1+0.1").unwrap()
        };
        let mut clock = Clock::new(control);
        let seen = [300, 400, 1650, 1151]
            .map(|millis| (clock.charge(millis), clock.left, clock.moves_to_go));
        assert_eq!(
            seen,
            [
                (true, 900, 1),
                (true, 1600, 2),
                (true, 100, 1),
                (false, -51, 2)
            ]
        );
    }

    #[test]
    fn controls_are_written_in_seconds() {
        for (given, tag, heading) in [
            ("40/1:30+0.125", "40/90+0.125", "40/90+0.12"),
            ("1234.567+1.001s", "1234.57+1.001", "1234.567+1"),
            ("inf/0.0609", "0.06", "0.06"),
            ("inf", "-", "-"),
        ] {
            let control = time_control(given).unwrap();
            assert_eq!(
                [[6, 6], [15, 2]].map(|digits| control.text(digits)),
                [tag, heading]
            );
        }
    }
}
