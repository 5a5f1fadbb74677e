//! Looking for tests.

use elomill_model::State;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The tests to list. Each condition that is given must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestFilter {
    /// Words, each of which is the test's number or occurs, in any case, in its name or notes, the
    /// name of its engine, author or series, or in either side's label, commit or subject.
    #[serde(rename = "q")]
    pub words: Option<String>,
    /// The name of the engine's project.
    pub engine: Option<String>,
    /// Who submitted it.
    pub author: Option<String>,
    /// Where it stands.
    pub state: Option<State>,
    /// The limit of either side, such as `8+0.08` or `N=25000`.
    pub tc: Option<String>,
    /// A part of the name, or the start of the hash, of either side's network.
    pub network: Option<String>,
    /// The first day of submission, in UTC.
    pub since: Option<Date>,
    /// The last day of submission, in UTC.
    pub until: Option<Date>,
    /// With false, the active tests that wait for approval.
    pub approved: Option<bool>,
    /// Whether it is from `OpenBench`.
    pub imported: Option<bool>,
    /// With true, the tests that are deleted, which are otherwise left out.
    pub deleted: Option<bool>,
}

/// The values that a [`TestFilter`] can choose from, in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Facets {
    /// The engines that have tests.
    pub engines: Vec<String>,
    /// Those who have submitted tests.
    pub authors: Vec<String>,
}
