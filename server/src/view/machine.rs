//! All that is known of one worker's machine.

use std::collections::{BTreeMap, BTreeSet};

use elomill_model::{Standing, Tally};
use elomill_proto::{SandboxLevel, TestId, WorkerId};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::Given;

/// A worker, connected or not. What it last said of itself is null or empty if only an older
/// coordinator has seen it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[expect(missing_docs, reason = "the names say it")]
pub struct MachineReport {
    pub id: WorkerId,
    pub name: String,
    pub owner: String,
    pub cpu: String,
    /// Whether an admin keeps all work from it.
    pub blocked: bool,
    /// What it is doing; null while it is offline.
    pub status: Option<String>,
    /// When it last connected.
    pub joined_at: Timestamp,
    pub version: Option<String>,
    pub platform: Option<String>,
    pub cores: Option<u32>,
    pub memory_mb: Option<u64>,
    pub sandbox: Option<SandboxLevel>,
    pub cpu_features: BTreeSet<String>,
    /// Build tools and their versions.
    pub tools: BTreeMap<String, String>,
    pub only_engines: Vec<String>,
    pub preferred_engines: Vec<String>,
    #[serde(flatten)]
    pub given: Given,
    /// The newest 50 in which it has played.
    pub tests: Vec<MachineTest>,
}

/// A worker's part in one test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[expect(missing_docs, reason = "the names say it")]
pub struct MachineTest {
    pub id: TestId,
    pub name: String,
    pub standing: Standing,
    #[serde(flatten)]
    pub tally: Tally,
}
