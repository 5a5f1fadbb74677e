//! Where a test stands.

use elomill_arena::Side;
use elomill_proto::{FailureKind, Measurement};
use serde::{Deserialize, Serialize};

use crate::Tally;
use crate::caveats::Caveats;

/// The stages of a test's life.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    /// No worker has taken it up yet.
    #[default]
    Pending,
    /// It is being built or played.
    Running,
    /// The SPRT accepted H1.
    Passed,
    /// The SPRT accepted H0.
    Failed,
    /// It has played its fixed number of games.
    Finished,
    /// It reached its cap on games, or the end of its book, with no verdict.
    Inconclusive,
    /// Someone stopped it.
    Stopped,
    /// It cannot be played.
    Error,
}

impl State {
    /// Whether the test wants more games.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Pending | Self::Running)
    }

    /// Whether the test was cut short, so that it can be resumed.
    pub fn is_interrupted(self) -> bool {
        matches!(self, Self::Stopped | Self::Error)
    }
}

/// The part of a test that changes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Its stage.
    pub state: State,
    /// Whether it is kept from all workers until an admin approves it.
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
    pub(crate) caveats: Caveats,
}

/// How a test treats one worker's pairs.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Standing {
    /// They count.
    #[default]
    Counted,
    /// They count, but differ from the others' by more than chance, so a person should look.
    Outlier,
    /// They do not count, and the worker gets no more.
    Excluded,
    /// They count because a person said so, which no automatic check overrules.
    Restored,
}

impl Standing {
    /// Whether an automatic check may set the worker aside.
    pub(crate) fn is_open_to_doubt(self) -> bool {
        matches!(self, Self::Counted | Self::Outlier)
    }
}

/// How a worker's games have fared against other owners' replays of them, and theirs against its.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct AuditRecord {
    /// The audits in which it took part.
    pub compared: u64,
    /// Those in which two other owners agreed against it.
    pub outvoted: u64,
}
