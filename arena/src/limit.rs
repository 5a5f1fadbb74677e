//! How long an engine may think.

mod notation;

use std::num::{NonZeroU32, NonZeroU64};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use notation::LimitError;

/// The longest base time, increment or move time. It keeps all arithmetic on clocks in range.
const MAX_TIME: Duration = Duration::from_hours(100);
/// The shortest time that UCI can express.
const UCI_TICK: Duration = Duration::from_millis(1);

/// What ends an engine's search for a move.
///
/// ```
/// # use elomill_arena::Limit;
/// let limit: Limit = "40/1:30+1".parse()?;
/// assert_eq!(limit.scaled(0.5).to_string(), "40/45.0+0.5s");
/// # Ok::<(), elomill_arena::LimitError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub enum Limit {
    /// A chess clock.
    Clock(Clock),
    /// The same time for every move.
    MoveTime(Duration),
    /// A number of nodes for every move.
    Nodes(NonZeroU64),
    /// A depth for every move.
    Depth(NonZeroU32),
}

/// A time control such as `8+0.08` or `40/60`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    /// The moves after which `base` is added again; `None` for sudden death.
    pub moves: Option<NonZeroU32>,
    /// The time to start with.
    pub base: Duration,
    /// The time added for each move.
    pub increment: Duration,
}

impl Limit {
    /// Whether the machine's speed decides how far the engine gets.
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Clock(_) | Self::MoveTime(_))
    }

    /// Multiplies every time by `factor`. Counts of moves, nodes and plies stay as they are, and
    /// no time shrinks to where an engine would be told zero.
    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        match self {
            Self::Clock(clock) => Self::Clock(Clock {
                moves: clock.moves,
                base: scale(clock.base, factor),
                increment: scale(clock.increment, factor),
            }),
            Self::MoveTime(time) => Self::MoveTime(scale(time, factor)),
            Self::Nodes(_) | Self::Depth(_) => self,
        }
    }
}

fn scale(time: Duration, factor: f64) -> Duration {
    if time.is_zero() || factor.is_nan() {
        return time;
    }
    Duration::try_from_secs_f64(time.as_secs_f64() * factor.max(0.0))
        .unwrap_or(MAX_TIME)
        .clamp(time.min(UCI_TICK), MAX_TIME)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scaled(text: &str, factor: f64) -> String {
        text.parse::<Limit>().unwrap().scaled(factor).to_string()
    }

    #[test]
    fn only_times_are_scaled() {
        assert_eq!(scaled("0.5+0.005", 0.72), "0.36+0.0036s");
        assert_eq!(scaled("40/60", 0.5), "40/30.0+0.0s");
        assert_eq!(scaled("MT=100", 1.255), "MT=125.5");
        assert_eq!(scaled("N=5000", 2.0), "N=5000");
        assert_eq!(scaled("D=8", 2.0), "D=8");
    }

    #[test]
    fn an_increment_never_becomes_zero() {
        assert_eq!(scaled("1+0.001", 0.1), "0.1+0.001s");
        assert_eq!(scaled("1+0.0005", 0.1), "0.1+0.0005s");
    }

    #[test]
    fn any_factor_gives_a_valid_limit() {
        for factor in [0.0, -1.0, f64::NEG_INFINITY] {
            assert_eq!(scaled("8+0.08", factor), "0.001+0.001s");
        }
        for factor in [1e9, f64::MAX, f64::INFINITY] {
            assert_eq!(scaled("8", factor), "360000.0+0.0s");
        }
        assert_eq!(scaled("8+0.08", f64::NAN), "8.0+0.08s");
    }
}
