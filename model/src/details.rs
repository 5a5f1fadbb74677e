//! What a test's own page shows beyond its result.

use std::num::NonZeroU64;

use elomill_arena::{Ending, Evidence};
use elomill_proto::WorkerId;
use elomill_stats::Pentanomial;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{AuditRecord, Standing, Tally, TuneFindings};

/// A test's workers, faults and log, each cut to a length that suits a page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Details {
    /// The values that a tune has reached, in the order of its parameters.
    #[serde(skip)]
    pub params: Vec<f64>,
    /// Internal to Elomill.
    #[doc(hidden)]
    #[serde(flatten)]
    pub findings: TuneFindings,
    /// First those that need a look, then those with the most pairs.
    pub workers: Vec<Participant>,
    /// The counted pairs by the processor that played them, most first.
    pub cpus: Vec<CpuSplit>,
    /// The latest games in which an engine failed.
    pub faults: Vec<Fault>,
    /// The latest entries of the log, oldest first.
    pub events: Vec<Event>,
}

/// One worker's part in a test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Participant {
    /// The worker.
    pub id: WorkerId,
    /// Its machine's name.
    pub name: String,
    /// Its processor.
    pub cpu: String,
    /// The speed of base's bench on it.
    pub nps: Option<NonZeroU64>,
    /// Whether its pairs count.
    pub standing: Standing,
    /// What replays have shown.
    pub audits: AuditRecord,
    /// Its pairs.
    #[serde(flatten)]
    pub tally: Tally,
}

/// The pairs of all the workers with one kind of processor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct CpuSplit {
    /// The processor.
    pub cpu: String,
    /// The workers that have it.
    pub workers: u64,
    /// Their pairs.
    pub pentanomial: Pentanomial,
}

/// A game in which an engine failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Fault {
    /// The index of the game's pair.
    pub pair: u64,
    /// The name of the machine that played it.
    pub worker: String,
    /// The kind of failure.
    pub ending: Ending,
    /// What was seen of it.
    #[serde(flatten)]
    pub evidence: Evidence,
}

/// An entry of a test's log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Event {
    /// Later entries have higher numbers.
    pub id: u64,
    /// When it happened.
    pub at: Timestamp,
    /// Whether it needs a look.
    pub severity: Severity,
    /// What happened.
    pub text: String,
}

impl Participant {
    /// A worker with no pairs yet.
    #[doc(hidden)]
    pub fn new(id: WorkerId, name: String, cpu: String) -> Self {
        Self {
            id,
            name,
            cpu,
            nps: None,
            standing: Standing::default(),
            audits: AuditRecord::default(),
            tally: Tally::default(),
        }
    }
}

impl Event {
    #[doc(hidden)]
    pub fn new(id: u64, at: Timestamp, severity: Severity, text: String) -> Self {
        Self {
            id,
            at,
            severity,
            text,
        }
    }
}

/// How much an [`Event`] matters.
#[derive(
    Clone,
    Copy,
    Debug,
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
pub enum Severity {
    /// It is as it should be.
    Info,
    /// It may bear on the result.
    Warning,
}
