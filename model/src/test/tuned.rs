//! What a tune has found.

use elomill_arena::EngineOption;
use elomill_stats::Parameter;
use serde::{Serialize, Serializer};

use super::Test;

/// As JSON, a map of each parameter's name to its exact value.
pub(crate) struct Params<'a>(&'a Test);

impl Test {
    /// A tune's parameters with the values that they have reached. It needs the test's details.
    pub fn tuned(&self) -> impl Iterator<Item = (&Parameter, f64)> {
        let parameters = self
            .spec
            .goal
            .tune()
            .into_iter()
            .flat_map(|tune| &tune.parameters);
        parameters.zip(
            self.details
                .iter()
                .flat_map(|details| details.params.iter().copied()),
        )
    }

    /// Those values as the engine takes them.
    pub(crate) fn tuned_options(&self) -> Vec<EngineOption> {
        let both = self.spec.goal.tune().zip(self.details.as_ref());
        both.map_or_else(Vec::new, |(tune, details)| tune.options(&details.params))
    }

    pub(crate) fn params(&self) -> Option<Params<'_>> {
        self.tuned().next().map(|_| Params(self))
    }
}

impl Serialize for Params<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.0
                .tuned()
                .map(|(parameter, value)| (&parameter.name, value)),
        )
    }
}
