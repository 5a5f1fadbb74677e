//! The machines, and the people who lend them.

use std::num::NonZeroU64;

use elomill_model::OnlineWorker;
use elomill_proto::TestId;
use schemars::JsonSchema;
use serde::Serialize;

/// The totals of the whole coordinator.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Fleet {
    /// The workers that are connected.
    pub workers: usize,
    /// Those of them that have nothing to do.
    pub idle_workers: usize,
    /// The cores that they lend.
    pub cores: u64,
    /// The tests that want games.
    pub active_tests: usize,
    /// Over about the last minute.
    pub games_per_second: f64,
    /// Whether reports have lately come faster than the coordinator can store them.
    #[doc(hidden)]
    pub behind: bool,
}

/// A connected worker, with its speed and its record.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "Worker")]
pub struct WorkerProfile {
    /// Who it is.
    #[serde(flatten)]
    pub worker: OnlineWorker,
    /// Its operating system and architecture.
    pub platform: String,
    /// What it is playing.
    pub playing: Option<Playing>,
    /// What it has given to all tests.
    #[serde(flatten)]
    pub given: Given,
}

/// How fast a worker plays its present test.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Playing {
    /// The test.
    pub test: TestId,
    /// The test's name.
    pub name: String,
    /// The speed of base's bench, if the test has a clock.
    pub nps: Option<NonZeroU64>,
    /// Known once it has reported a pair.
    pub games_per_second: Option<f64>,
}

/// Work that has been done, whether or not it came to count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Given {
    /// The games that were stored.
    pub games: u64,
    /// The time that they took, times the cores that they used.
    pub core_hours: f64,
}

/// Someone whose workers have played.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Contributor {
    /// Their name.
    pub name: String,
    /// Their workers that have played, connected or not.
    pub workers: u64,
    /// Those of their games that were played for `OpenBench`, whose time is not known.
    #[doc(hidden)]
    pub imported_games: u64,
    /// The sum over those workers, and their imported games.
    #[serde(flatten)]
    pub given: Given,
}
