//! Finding each parameter's step for SPSA, from how much Elo a step costs.
//!
//! The first pairs play all parameters, moved by one of several scales, against the start. That
//! finds a scale at which the engine still plays well, without which no curvature would show. Each
//! parameter's perturbation is then shifted off centre at random. The results measure its curvature,
//! and its step follows from that. `docs/tuning.md` has the formulas.

use serde::{Deserialize, Serialize};

use super::{TrialResult, Tunable};
use crate::spsa::LEAST_INTEGER_PERTURBATION;
use crate::{ParameterKind, RandomDraw};

/// Between near equals, the difference in Elo that makes one net win a pair.
const ELO_PER_NET_WIN: f64 = 173.7;
/// The scales, of which each is twice the one before.
const SCALES: u8 = 9;
const PAIRS_PER_SCALE: u64 = 64;
/// The first steps are the largest that, all together, cost less Elo than this.
const BEARABLE_ELO: f64 = 60.0;
/// The largest step, as a share of the range.
const LARGEST_STEP: f64 = 0.25;
/// How often the steps are revised.
const EPOCHS: u64 = 48;
/// The steps are set so many epochs ahead, so that workers need not wait for them.
const EPOCHS_AHEAD: usize = 2;
/// About half the standard error of a pair, in Elo. It keeps a step from growing on thin evidence.
const CAUTION: f64 = 67.5;
/// A parameter mattered if its curvature or its drift is so many standard errors from zero.
const SIGNIFICANT: f64 = 3.0;

/// What a tune has learned of one parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Influence {
    pub name: String,
    /// The perturbation that the tune has settled on.
    pub step: f64,
    /// The Elo that is lost by being one such step from the best value.
    pub step_elo: f64,
    /// Roughly, the Elo that its change has gained.
    pub gain_elo: f64,
    /// Whether the games show that its value makes a difference.
    pub mattered: bool,
}

#[derive(Clone, Debug)]
pub(super) struct StepSearch {
    /// The Elo that one parameter's step should cost.
    target: f64,
    /// The learning rate at the last iteration.
    rate: f64,
    /// The pairs that try the scales, which come first.
    scale_pairs: u64,
    epoch_pairs: u64,
    seen: u64,
    /// For each scale, the sum over its pairs of the Elo by which it stayed within the bearable.
    margins: [f64; SCALES as usize],
    curvatures: Vec<Curvature>,
    /// Each epoch's steps.
    steps: Vec<Vec<f64>>,
}

/// The sums of a least-squares fit of the Elo that is lost for each squared unit from the best value,
/// and those that show a slope.
#[derive(Clone, Copy, Debug, Default)]
struct Curvature {
    sum: f64,
    weight: f64,
    /// Of `sum`.
    variance: f64,
    /// The net wins of the side with the greater value, each times its step.
    drift: f64,
    drift_variance: f64,
    squared_steps: f64,
}

impl StepSearch {
    pub fn new(tunables: &[Tunable], iterations: u64) -> Self {
        let moving = tunables.iter().filter(|it| !it.parameter.is_frozen());
        let count = moving.count() as f64;
        let target = (100.0 / count).min(2.0);
        let mut search = Self {
            target,
            rate: (300.0 / (target * iterations as f64)).min(0.3 / count) / 1.7,
            scale_pairs: (iterations / 10).min(u64::from(SCALES) * PAIRS_PER_SCALE),
            epoch_pairs: iterations.div_ceil(EPOCHS),
            seen: 0,
            margins: Default::default(),
            curvatures: vec![Curvature::default(); tunables.len()],
            steps: Vec::new(),
        };
        search.revise(tunables);
        search
    }

    pub fn index_limit(&self) -> u64 {
        self.scale_pairs + self.steps.len() as u64 * self.epoch_pairs
    }

    /// How far dev and base are from the present value, in the direction of the pair's sign.
    pub fn offsets(&self, tunable: &Tunable, place: usize, index: u64, bits: u64) -> [f64; 2] {
        match self.epoch(index) {
            None => [scaled_step(tunable, scale_of(index)), 0.0],
            Some(epoch) => [1.0, -1.0].map(|side| self.step(epoch, place) * (shift(bits) + side)),
        }
    }

    /// How far a net win in this pair would move the value at the last iteration.
    pub fn move_per_win(&self, place: usize, index: u64) -> f64 {
        // The first steps may be far too large for a parameter, whose value would then swing.
        let measured = self.epoch(index).filter(|&epoch| epoch >= EPOCHS_AHEAD);
        measured.map_or(0.0, |epoch| self.rate * self.step(epoch, place))
    }

    pub fn count(
        &mut self,
        tunables: &[Tunable],
        result: TrialResult,
        bits: impl Iterator<Item = u64>,
    ) {
        let elo = ELO_PER_NET_WIN * f64::from(result.net_wins);
        if let Some(epoch) = self.epoch(result.index) {
            for (place, bits) in bits.take(tunables.len()).enumerate() {
                // How much further dev is from the centre than base, in squared units.
                let step = self.step(epoch, place);
                let excess = 4.0 * shift(bits) * step.powi(2);
                let curvature = &mut self.curvatures[place];
                curvature.sum -= elo * excess;
                curvature.weight += excess.powi(2);
                curvature.variance += (elo * excess).powi(2);
                let push = RandomDraw::from(bits).sign * step * f64::from(result.net_wins);
                curvature.drift += push;
                curvature.drift_variance += push.powi(2);
                curvature.squared_steps += step.powi(2);
            }
        } else {
            self.margins[usize::from(scale_of(result.index))] += elo + BEARABLE_ELO;
        }
        self.seen += 1;
        self.revise(tunables);
    }

    pub fn influence(&self, tunable: &Tunable, place: usize, value: f64) -> Option<Influence> {
        let (step, fit) = (self.steps.last()?[place], self.curvatures[place]);
        let curvature = (fit.sum / fit.weight).max(0.0);
        // The mean slope tells the gain of a value that has climbed all the way, and met no curve.
        let slope = ELO_PER_NET_WIN * fit.drift / (2.0 * fit.squared_steps);
        let change = value - tunable.parameter.start;
        Some(Influence {
            name: tunable.parameter.name.clone(),
            step,
            step_elo: curvature * step.powi(2),
            gain_elo: (curvature * change.powi(2)).max(slope * change),
            mattered: fit.sum > SIGNIFICANT * fit.variance.sqrt()
                || fit.drift.abs() > SIGNIFICANT * fit.drift_variance.sqrt(),
        })
    }

    /// Sets the steps that are due.
    fn revise(&mut self, tunables: &[Tunable]) {
        let Some(since_scales) = self.seen.checked_sub(self.scale_pairs) else {
            return;
        };
        if since_scales == 0 {
            let scale = self.bearable_scale();
            let steps: Vec<_> = tunables.iter().map(|it| scaled_step(it, scale)).collect();
            // With this weight, a step stays as it is until there is evidence.
            for (fit, step) in self.curvatures.iter_mut().zip(&steps) {
                fit.weight = (CAUTION * step.powi(2) / self.target).powi(2);
            }
            self.steps = vec![steps; EPOCHS_AHEAD];
        } else if since_scales.is_multiple_of(self.epoch_pairs) {
            let all = tunables.iter().zip(&self.curvatures).enumerate();
            let steps = all.map(|(place, (tunable, fit))| {
                let curvature = (fit.sum / fit.weight).max(0.0) + CAUTION / fit.weight.sqrt();
                let most = 2.0 * self.step(self.steps.len() - 1, place);
                within_limits(tunable, (self.target / curvature).sqrt().min(most))
            });
            self.steps.push(steps.collect());
        }
    }

    /// The scale that best divides those that were bearable from those that were not.
    fn bearable_scale(&self) -> u8 {
        let sums = self.margins.iter().scan(0.0, |sum, margin| {
            *sum += margin;
            Some(*sum)
        });
        let best = (0..SCALES).zip(sums).max_by(|a, b| a.1.total_cmp(&b.1));
        best.map_or(0, |(scale, _)| scale)
    }

    /// None for a pair that tries a scale.
    fn epoch(&self, index: u64) -> Option<usize> {
        let epoch = index.checked_sub(self.scale_pairs)? / self.epoch_pairs;
        Some(epoch.try_into().unwrap_or(usize::MAX))
    }

    fn step(&self, epoch: usize, place: usize) -> f64 {
        let steps = self.steps.get(epoch).or(self.steps.last());
        steps.map_or(0.0, |steps| steps[place])
    }
}

fn scale_of(index: u64) -> u8 {
    (index % u64::from(SCALES)).try_into().unwrap_or_default()
}

/// By how many steps both sides are moved off centre. The lowest bit is the sign's.
fn shift(bits: u64) -> f64 {
    match (bits >> 1) % 4 {
        0 => -1.0,
        1 => 1.0,
        _ => 0.0,
    }
}

fn scaled_step(tunable: &Tunable, scale: u8) -> f64 {
    let parameter = &tunable.parameter;
    let range = parameter.max - parameter.min;
    // A range that dwarfs the start is most likely that of a type, and says nothing of the scale.
    let span = match 50.0 * parameter.start.abs() {
        0.0 => range,
        span => span.min(range),
    };
    let halvings = i32::from(SCALES - 1 - scale);
    within_limits(tunable, LARGEST_STEP * span / 2_f64.powi(halvings))
}

fn within_limits(Tunable { parameter, .. }: &Tunable, step: f64) -> f64 {
    let step = step.min(LARGEST_STEP * (parameter.max - parameter.min));
    match parameter.kind {
        ParameterKind::Int => step.max(LEAST_INTEGER_PERTURBATION),
        ParameterKind::Float => step,
    }
}
