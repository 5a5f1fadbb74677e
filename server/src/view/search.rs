//! Looking for tests.

use elomill_model::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The tests to list. Each condition that is given must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestFilter {
    /// Words, each of which is the test's number or occurs, in any case, in its name, its engine's
    /// or its author's, or in either side's label, commit or subject.
    #[serde(rename = "q")]
    pub words: Option<String>,
    /// The name of the engine's project.
    pub engine: Option<String>,
    /// Who submitted it.
    pub author: Option<String>,
    /// Where it stands.
    pub state: Option<State>,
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
