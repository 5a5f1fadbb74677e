//! The part of a test that changes.

use elomill_arena::Side;
use elomill_proto::{FailureKind, Measurement};
use elomill_stats::Speedup;

use crate::{Caveats, State, Tally, Timing};

/// The part of a test that changes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Its stage.
    pub state: State,
    /// Whether it is kept from all workers until it is approved.
    pub awaits_approval: bool,
    /// Why it ended without a verdict.
    pub reason: Option<String>,
    /// The step that failed, in [`State::Error`].
    pub failure: Option<FailureKind>,
    /// The side whose engine is to blame for that, if one is.
    pub failed_side: Option<Side>,
    /// The counted pairs.
    pub tally: Tally,
    /// The first accepted benches, with which later workers must agree and to whose speed their
    /// clocks are scaled.
    pub bench: Option<Measurement>,
    #[doc(hidden)]
    pub caveats: Caveats,
    /// For a test of speed, one for each model of processor. Internal to Elomill.
    #[doc(hidden)]
    pub timings: Vec<Timing>,
}

impl Progress {
    /// For a test of speed, the mean over the models of processor.
    #[doc(hidden)]
    pub fn speedup(&self) -> Option<Speedup> {
        Speedup::mean(&self.timings.iter().map(Timing::speedup).collect::<Vec<_>>())
    }
}
