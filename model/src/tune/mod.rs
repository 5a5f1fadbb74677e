//! A tune's parameters, and what each pair does to them.

use std::num::NonZeroU64;

use elomill_arena::{EngineOption, stable_hash};
use elomill_proto::validate::{line, positive};
use elomill_proto::{Invalid, v1};
use elomill_stats::{Iteration, Parameter, ParameterKind, RandomDraw};
use schemars::JsonSchema;
use serde::Serialize;

/// The most parameters of one tune.
pub const MAX_PARAMETERS: usize = 2000;

/// SPSA, with one pair to an iteration. A pair's perturbation follows from the test's seed and the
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

    /// `values` as options for the engine.
    #[doc(hidden)]
    pub fn options(&self, values: &[f64]) -> Vec<EngineOption> {
        let options = self.parameters.iter().zip(values);
        options
            .map(|(parameter, &value)| EngineOption::named(&parameter.name, &parameter.text(value)))
            .collect()
    }

    /// The values around `values` with which each side plays a pair.
    #[doc(hidden)]
    pub fn trial(&self, values: &[f64], seed: u64, pair: u64) -> v1::assignment::Trial {
        let iteration = Iteration::new(pair, self.iterations);
        let sides = self
            .draws(seed, pair)
            .zip(values)
            .map(|((parameter, draw), &value)| {
                let [dev, base] = iteration.trial(parameter, value, draw);
                (parameter.text(dev), parameter.text(base))
            });
        let (dev, base) = sides.unzip();
        v1::assignment::Trial { dev, base }
    }

    /// Moves `values` by the result of a pair.
    #[doc(hidden)]
    pub fn step(&self, values: &mut [f64], seed: u64, pair: u64, net_wins: i8) {
        let iteration = Iteration::new(pair, self.iterations);
        for ((parameter, draw), value) in self.draws(seed, pair).zip(values) {
            *value = iteration.step(parameter, *value, draw, net_wins);
        }
    }

    /// What a worker checks before it plays.
    #[doc(hidden)]
    pub fn tuned_options(&self) -> Vec<v1::assignment::TunedOption> {
        let option = |parameter: &Parameter| {
            let range = if parameter.is_frozen() {
                [parameter.start; 2]
            } else {
                [parameter.min, parameter.max]
            };
            let [min, max] = range.map(|value| parameter.text(value));
            v1::assignment::TunedOption {
                name: parameter.name.clone(),
                min,
                max,
                line: parameter.line,
            }
        };
        self.parameters.iter().map(option).collect()
    }

    fn draws(&self, seed: u64, pair: u64) -> impl Iterator<Item = (&Parameter, RandomDraw)> {
        let own_seed = stable_hash(seed, pair);
        let draws = (0..).map(move |place| stable_hash(own_seed, place).into());
        self.parameters.iter().zip(draws)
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
