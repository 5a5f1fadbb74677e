//! The operator's choices about scheduling.

use std::time::Duration;

/// The pairs' worth of time that a worker may go without reporting one.
const TIMEOUT_IN_PAIRS: u32 = 4;

/// How a coordinator hands out work.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Policy {
    /// The least time that a lease is given to show progress.
    pub lease_timeout: Duration,
    /// Whether a test is played only while a command follows it, as on one person's machine, where
    /// a test whose command was killed must not take cores from the next one.
    pub followed_only: bool,
    /// The share of pairs, from 0 to 1, that a worker of another owner plays again, in tests whose
    /// games are repeatable.
    pub audit_share: f64,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            lease_timeout: Duration::from_mins(1),
            followed_only: false,
            audit_share: 0.02,
        }
    }
}

impl Policy {
    pub(super) fn timeout(&self, pair_time: Duration) -> Duration {
        self.lease_timeout.max(pair_time * TIMEOUT_IN_PAIRS)
    }
}
