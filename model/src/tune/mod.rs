//! A tune's parameters and its method.

mod auto;
mod findings;
mod method;
mod tuner;

use std::num::NonZeroU64;

use elomill_arena::EngineOption;
use elomill_proto::validate::{line, positive};
use elomill_proto::{Invalid, v1};
use elomill_stats::tuning::{Form, Tunable};
use elomill_stats::{Parameter, ParameterKind};
use schemars::JsonSchema;
use serde::Serialize;

pub use findings::TuneFindings;
pub use method::{Method, MethodName};
pub use tuner::Tuner;

/// The most parameters of one tune.
pub const MAX_PARAMETERS: usize = 2000;

/// A tune, with one pair to an iteration. A pair's perturbation follows from the test's seed and the
/// pair's index, so it need not be stored, and results may arrive in any order.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Tune {
    /// The pairs to play.
    pub iterations: NonZeroU64,
    /// What to tune.
    pub parameters: Vec<Parameter>,
}

/// The values of a tune's parameters on its way.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Waypoint {
    /// The pairs that had been counted.
    pub pairs: u64,
    /// In the order of the parameters.
    pub values: Vec<f64>,
}

impl Tune {
    /// The values that it starts from.
    pub fn start(&self) -> Vec<f64> {
        self.parameters
            .iter()
            .map(|parameter| parameter.start)
            .collect()
    }

    /// The tune of these, and the forms to keep beside it.
    #[doc(hidden)]
    pub fn of(iterations: NonZeroU64, tunables: Vec<Tunable>) -> (Self, Vec<Form>) {
        let parts = tunables.into_iter().map(|it| (it.parameter, it.form));
        let (parameters, mut forms): (_, Vec<_>) = parts.unzip();
        // Without forms, an older coordinator can take the tune.
        if forms.iter().all(|it| *it == Form::Stepped) {
            forms.clear();
        }
        let tune = Self {
            iterations,
            parameters,
        };
        (tune, forms)
    }
}

/// A parameter's value as the engine takes it.
pub fn tuned_option(tunable: &Tunable, value: f64) -> EngineOption {
    EngineOption::named(&tunable.parameter.name, &tunable.text(value))
}

/// What a worker checks before it plays.
pub fn values_to_check(tunable: &Tunable) -> v1::assignment::TunedOption {
    let parameter = &tunable.parameter;
    let (range, others) = match tunable.choices() {
        _ if parameter.is_frozen() => ([parameter.start; 2], &[][..]),
        [_, others @ .., _] => ([parameter.min, parameter.max], others),
        _ => ([parameter.min, parameter.max], &[][..]),
    };
    let [min, max] = range.map(|value| tunable.text(value));
    v1::assignment::TunedOption {
        name: parameter.name.clone(),
        min,
        max,
        line: parameter.line,
        other_choices: others.to_vec(),
    }
}

pub(crate) fn decode_form(form: v1::ParameterForm) -> Result<Form, Invalid> {
    let choices = form.choices.into_iter().map(|it| line("choice", it));
    Ok(match choices.collect::<Result<Vec<_>, _>>()? {
        choices if !choices.is_empty() => Form::Choice(choices),
        _ if form.step_free => Form::StepFree,
        _ => Form::Stepped,
    })
}

pub(crate) fn encode_form(form: Form) -> v1::ParameterForm {
    v1::ParameterForm {
        step_free: form == Form::StepFree,
        choices: match form {
            Form::Choice(choices) => choices,
            Form::Stepped | Form::StepFree => Vec::new(),
        },
    }
}

impl TryFrom<v1::Tune> for Tune {
    type Error = Invalid;

    fn try_from(tune: v1::Tune) -> Result<Self, Invalid> {
        if !(1..=MAX_PARAMETERS).contains(&tune.parameters.len()) {
            return Err(Invalid::new(
                "tune",
                format!("it needs from 1 to {MAX_PARAMETERS} parameters"),
            ));
        }
        let checked = |message: v1::Parameter| {
            let parameter = Parameter {
                name: line("parameter name", message.name)?,
                kind: if message.is_float {
                    ParameterKind::Float
                } else {
                    ParameterKind::Int
                },
                start: message.start,
                min: message.min,
                max: message.max,
                c_end: message.c_end,
                r_end: message.r_end,
                line: message.line,
            };
            parameter
                .check()
                .map_err(|error| Invalid::new("parameter", error))?;
            Ok(parameter)
        };
        Ok(Self {
            iterations: positive("number of iterations", tune.iterations)?,
            parameters: tune
                .parameters
                .into_iter()
                .map(checked)
                .collect::<Result<_, _>>()?,
        })
    }
}

impl From<Tune> for v1::Tune {
    fn from(tune: Tune) -> Self {
        let message = |Parameter {
                           name,
                           kind,
                           start,
                           min,
                           max,
                           c_end,
                           r_end,
                           line,
                       }| v1::Parameter {
            name,
            is_float: kind == ParameterKind::Float,
            start,
            min,
            max,
            c_end,
            r_end,
            line,
        };
        Self {
            iterations: tune.iterations.get(),
            parameters: tune.parameters.into_iter().map(message).collect(),
        }
    }
}
