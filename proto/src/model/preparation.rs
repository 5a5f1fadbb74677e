//! The result of a worker's attempt to build and bench a test's engines.

use std::num::NonZeroU64;

use elomill_arena::{Side, Sides};
use serde::Serialize;

use super::game::{decode_side, encode_side};
use crate::{Invalid, mirror_enum, v1};

/// Longer explanations lose their middle.
const MAX_MESSAGE_BYTES: usize = 16 * 1024;

/// What a worker does with the engines' benches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BenchPlan {
    /// It does not run them.
    Skip,
    /// It runs each once, for its node count.
    Count,
    /// It also measures base's speed, with one copy on each core that the games will use.
    Speed,
}

/// The figures of the benches. One is absent if the engine has no bench or it was not asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Measurement {
    /// Each side's node count.
    pub nodes: Sides<Option<u64>>,
    /// Base's nodes a second under load.
    pub nps: Option<NonZeroU64>,
}

/// Why a worker cannot play a test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The step that failed.
    pub kind: FailureKind,
    /// The engine concerned, if it is one of them.
    pub side: Option<Side>,
    /// The cause, naming the side, then the end of the log and the remedy.
    pub message: String,
}

/// The step at which a worker failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr, strum::EnumString)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FailureKind {
    /// A fault of the machine, such as a full disk or an unreadable file.
    Machine,
    /// An engine did not build.
    Build,
    /// A bench crashed, hung or gave the wrong count.
    Bench,
    /// An engine lacks an option that the user named, or refuses its value.
    Option,
    /// An engine did not start.
    Start,
    /// An engine failed in most games.
    Games,
}

mirror_enum!(pub encode_bench_plan, decode_bench_plan: BenchPlan = v1::BenchPlan, "bench plan",
    [Skip, Count, Speed]);
mirror_enum!(pub encode_failure_kind, decode_failure_kind: FailureKind = v1::FailureKind,
    "kind of failure", [Machine, Build, Bench, Option, Start, Games]);

impl From<v1::Measurement> for Measurement {
    fn from(measurement: v1::Measurement) -> Self {
        Self {
            nodes: Sides {
                dev: measurement.dev_nodes,
                base: measurement.base_nodes,
            },
            nps: measurement.base_nps.and_then(NonZeroU64::new),
        }
    }
}

impl From<Measurement> for v1::Measurement {
    fn from(measurement: Measurement) -> Self {
        Self {
            dev_nodes: measurement.nodes.dev,
            base_nodes: measurement.nodes.base,
            base_nps: measurement.nps.map(NonZeroU64::get),
        }
    }
}

impl TryFrom<v1::Failure> for Failure {
    type Error = Invalid;

    fn try_from(failure: v1::Failure) -> Result<Self, Invalid> {
        Ok(Self {
            kind: decode_failure_kind(failure.kind)?,
            side: decode_side(failure.side).ok(),
            message: truncate_middle(failure.message),
        })
    }
}

impl From<Failure> for v1::Failure {
    fn from(failure: Failure) -> Self {
        Self {
            kind: encode_failure_kind(failure.kind),
            side: failure
                .side
                .map_or(v1::Side::Unspecified.into(), encode_side),
            message: truncate_middle(failure.message),
        }
    }
}

fn truncate_middle(message: String) -> String {
    if message.len() <= MAX_MESSAGE_BYTES {
        return message;
    }
    let kept = MAX_MESSAGE_BYTES / 3;
    let head = &message[..message.floor_char_boundary(kept)];
    let tail = &message[message.ceil_char_boundary(message.len() - kept)..];
    format!("{head}\n[...]\n{tail}")
}
