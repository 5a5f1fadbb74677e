//! How long an engine may think.

use std::num::{NonZeroU32, NonZeroU64};
use std::time::Duration;

/// What ends an engine's search for a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}
