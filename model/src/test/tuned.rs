//! What a tune has found.

use elomill_arena::EngineOption;
use elomill_stats::Parameter;
use elomill_stats::tuning::Tunable;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::Test;
use crate::tuned_option;

/// As JSON, a map of each parameter's name to its exact value.
pub(crate) struct Params<'a>(&'a Test);

/// A number, a check's state or a combo's choice.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum ParamValue {
    Number(f64),
    Check(bool),
    Choice(String),
}

impl Test {
    /// A tune's parameters with the values that they have reached. It needs the test's details.
    pub fn tuned(&self) -> impl Iterator<Item = (&Parameter, f64)> {
        let parameters = self
            .spec
            .goal
            .tune()
            .filter(|_| self.frozen.auto_parameters.is_none())
            .into_iter()
            .flat_map(|tune| &tune.parameters);
        parameters.zip(
            self.details
                .iter()
                .flat_map(|details| details.params.iter().copied()),
        )
    }

    /// The same, with what else is known of each parameter.
    #[doc(hidden)]
    pub fn tuned_values(&self) -> Vec<(Tunable, f64)> {
        let tunables = self.frozen.tunables(&self.spec.goal).into_iter();
        tunables.zip(self.tuned().map(|(_, value)| value)).collect()
    }

    /// Those values as the engine takes them.
    pub(crate) fn tuned_options(&self) -> Vec<EngineOption> {
        let values = self.tuned_values().into_iter();
        values.map(|(it, value)| tuned_option(&it, value)).collect()
    }

    pub(crate) fn params(&self) -> Option<Params<'_>> {
        self.tuned().next().map(|_| Params(self))
    }
}

impl Serialize for Params<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entry = |(tunable, value): (Tunable, f64)| {
            let text = tunable.text(value);
            let value = match tunable.choices() {
                [] => ParamValue::Number(value),
                _ => (text.parse().map(ParamValue::Check)).unwrap_or(ParamValue::Choice(text)),
            };
            (tunable.parameter.name, value)
        };
        serializer.collect_map(self.0.tuned_values().into_iter().map(entry))
    }
}
