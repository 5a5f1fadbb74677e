//! Simultaneous perturbation stochastic approximation, with one pair of games to an iteration.

use std::num::NonZeroU64;

use crate::{Parameter, ParameterKind};

/// With a smaller perturbation, both sides could round to the same integer and learn nothing.
pub(crate) const LEAST_INTEGER_PERTURBATION: f64 = 0.5;

/// How fast the steps and the perturbations shrink. Internal to Elomill.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GainSchedule {
    /// The exponent of the steps.
    pub alpha: f64,
    /// The exponent of the perturbations.
    pub gamma: f64,
    /// The stability constant A, as a share of the iterations. It damps the first steps.
    pub a_ratio: f64,
}

impl Default for GainSchedule {
    fn default() -> Self {
        Self {
            alpha: 0.602,
            gamma: 0.101,
            a_ratio: 0.1,
        }
    }
}

/// One iteration of a tune.
#[derive(Clone, Copy, Debug)]
pub struct Iteration {
    /// The factors on a parameter's final perturbation and on its final gain.
    perturbation: f64,
    pub(crate) gain: f64,
}

/// The random part of one parameter's perturbation: its sign, and how an integer is rounded.
#[derive(Clone, Copy, Debug)]
pub struct RandomDraw {
    pub(crate) sign: f64,
    rounding: f64,
}

impl From<u64> for RandomDraw {
    /// Takes 64 random bits.
    fn from(bits: u64) -> Self {
        Self {
            sign: if bits.is_multiple_of(2) { 1.0 } else { -1.0 },
            rounding: (bits >> 32) as f64 / 2_f64.powi(32),
        }
    }
}

impl RandomDraw {
    /// What the engine is given for `value`.
    pub(crate) fn playable(self, parameter: &Parameter, value: f64) -> f64 {
        match parameter.kind {
            ParameterKind::Int => parameter.clipped((value + self.rounding).floor()),
            ParameterKind::Float => parameter.clipped(value),
        }
    }
}

impl Iteration {
    /// The iteration at `index`, from 0. Those beyond the end are like the last.
    pub fn new(index: u64, iterations: NonZeroU64) -> Self {
        Self::on_schedule(index, iterations, GainSchedule::default())
    }

    pub(crate) fn on_schedule(index: u64, iterations: NonZeroU64, schedule: GainSchedule) -> Self {
        let total = iterations.get() as f64;
        let number = (index as f64 + 1.0).min(total);
        let offset = schedule.a_ratio * total;
        Self {
            perturbation: (total / number).powf(schedule.gamma),
            gain: ((offset + total) / (offset + number)).powf(schedule.alpha),
        }
    }

    /// The values around `value` with which dev and base play.
    pub fn trial(self, parameter: &Parameter, value: f64, draw: RandomDraw) -> [f64; 2] {
        if parameter.is_frozen() {
            return [parameter.rounded(value); 2];
        }
        let shift = draw.sign * self.perturbation(parameter);
        [value + shift, value - shift].map(|tried| draw.playable(parameter, tried))
    }

    /// What `value` becomes once dev has won `net_wins` more games of the trial than it has lost.
    pub fn step(self, parameter: &Parameter, value: f64, draw: RandomDraw, net_wins: i8) -> f64 {
        if parameter.is_frozen() {
            return value;
        }
        let gain = parameter.r_end * parameter.c_end.powi(2) * self.gain;
        let step_size = gain / self.perturbation(parameter);
        parameter.clipped(value + draw.sign * step_size * f64::from(net_wins))
    }

    fn perturbation(self, parameter: &Parameter) -> f64 {
        let size = parameter.c_end * self.perturbation;
        match parameter.kind {
            ParameterKind::Int => size.max(LEAST_INTEGER_PERTURBATION),
            ParameterKind::Float => size,
        }
    }
}
