//! Where a test stands.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    JsonSchema,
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

    /// Whether an SPRT has crossed a bound. Internal to Elomill.
    #[doc(hidden)]
    pub fn has_verdict(self) -> bool {
        matches!(self, Self::Passed | Self::Failed)
    }

    /// Whether the test was cut short, so that it can be resumed.
    pub fn is_interrupted(self) -> bool {
        matches!(self, Self::Stopped | Self::Error)
    }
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
    JsonSchema,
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
    #[doc(hidden)]
    pub fn is_open_to_doubt(self) -> bool {
        matches!(self, Self::Counted | Self::Outlier)
    }
}

/// How a worker's games have fared against other owners' replays of them, and theirs against its.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct AuditRecord {
    /// The audits in which it took part.
    pub compared: u64,
    /// Those in which two other owners agreed against it.
    pub outvoted: u64,
}
