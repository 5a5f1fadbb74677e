//! What a frozen tune searches, and how.

use elomill_proto::{Capability, Invalid};
use elomill_stats::tuning::Tunable;
use elomill_stats::{GainSchedule, Parameter};

use crate::{Frozen, FrozenSpec, Goal};

const DEFAULT_POPULATION: usize = 32;
const POPULATIONS: std::ops::RangeInclusive<usize> = 4..=1000;
/// The findings hold each generation's winner, and must fit in a message.
const MAX_GENETIC_PARAMETERS: usize = 200;

/// The value of the setting `method`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum MethodName {
    /// Follows the slope.
    Spsa,
    /// Breeds a population.
    Genetic,
}

/// A method with its settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// With this schedule.
    Spsa(GainSchedule),
    /// With so many individuals.
    Genetic(usize),
}

impl Frozen {
    /// The parameters of a test with this goal. There are none while they are yet to be listed.
    pub fn tunables(&self, goal: &Goal) -> Vec<Tunable> {
        let tune = goal.tune().filter(|_| self.auto_parameters.is_none());
        let parameters = tune.into_iter().flat_map(|it| &it.parameters).enumerate();
        let tunable = |(place, parameter): (usize, &Parameter)| Tunable {
            parameter: parameter.clone(),
            form: self.parameter_forms.get(place).cloned().unwrap_or_default(),
        };
        parameters.map(tunable).collect()
    }

    /// The method that `extra_settings` give, which were checked when the test was read or made.
    pub fn method(&self) -> Method {
        (self.read_method()).unwrap_or(Method::Spsa(GainSchedule::default()))
    }

    fn read_method(&self) -> Result<Method, Invalid> {
        let settings = &self.extra_settings;
        if settings.get(Capability::Method)? == Some(MethodName::Genetic) {
            let size = (settings.get(Capability::Population)?).unwrap_or(DEFAULT_POPULATION);
            if POPULATIONS.contains(&size) && size.is_multiple_of(2) {
                return Ok(Method::Genetic(size));
            }
            let (least, most) = POPULATIONS.into_inner();
            let why = format!("give an even number from {least} to {most}");
            return Err(Invalid::new("population", why));
        }
        let usual = GainSchedule::default();
        let number = |key: Capability, usual: f64| match settings.get(key)?.unwrap_or(usual) {
            number @ 0.0..=1.0 => Ok(number),
            _ => Err(Invalid::new(key.into(), "give a number from 0 to 1")),
        };
        Ok(Method::Spsa(GainSchedule {
            alpha: number(Capability::SpsaAlpha, usual.alpha)?,
            gamma: number(Capability::SpsaGamma, usual.gamma)?,
            a_ratio: number(Capability::SpsaARatio, usual.a_ratio)?,
        }))
    }
}

impl FrozenSpec {
    /// Checks that a tune's parameters, their forms and its method go together.
    pub(crate) fn check_tune(&self) -> Result<(), Invalid> {
        let (tunables, forms) = (
            self.frozen.tunables(&self.goal),
            &self.frozen.parameter_forms,
        );
        let is_genetic = matches!(self.frozen.read_method()?, Method::Genetic(_));
        let fits = |it: &Tunable| {
            let (parameter, choices) = (&it.parameter, it.choices().len());
            let places = [0.0, choices as f64 - 1.0, 0.0];
            let found = [parameter.min, parameter.max, parameter.start.fract()];
            choices == 0 || (is_genetic && choices > 1 && found.iter().eq(&places))
        };
        let why = if is_genetic && tunables.len() > MAX_GENETIC_PARAMETERS {
            format!("a genetic one may have at most {MAX_GENETIC_PARAMETERS} parameters")
        } else if !tunables.iter().all(fits) {
            "a check or a combo needs `method genetic`, and a range that numbers its choices"
                .to_owned()
        } else if !(forms.is_empty() || forms.len() == tunables.len())
            || (self.frozen.auto_parameters.is_some() && self.goal.tune().is_none())
        {
            "its parameters do not match what is said of them".to_owned()
        } else {
            return Ok(());
        };
        Err(Invalid::new("tune", why))
    }
}
