//! The most likely distribution of pair scores under a hypothesis about dev's strength.

use std::{array, ops::Range};

use crate::{
    Model, Pentanomial,
    model::{NELO_PER_DEVIATION, lead_of_elo},
    pentanomial::{LEADS, average, weighted_sum},
};

/// The weight of an empty class, which lets a hypothesis give it some probability.
const EMPTY_CLASS: f64 = 0.001;

/// The relative step at which a search has converged. The likelihood is off by about its square.
const TOLERANCE: f64 = 1e-8;

/// More than any search needs: even one that only halves its range reaches the tolerance.
const MAX_STEPS: usize = 200;

/// Pair counts in which no class is empty.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) weights: [f64; 5],
}

/// The factors that turn a sample's frequencies into a fitted distribution.
type Tilt = [f64; 5];

/// What one pair of each class says in favour of the fit `a` over the fit `b`.
pub(crate) fn log_ratios(a: Tilt, b: Tilt) -> [f64; 5] {
    array::from_fn(|i| (a[i] / b[i]).ln())
}

impl Sample {
    pub(crate) fn new(counts: Pentanomial) -> Self {
        Self {
            weights: counts.weights().map(|weight| weight.max(EMPTY_CLASS)),
        }
    }

    /// The most likely distribution in which dev is `elo` stronger than base.
    pub(crate) fn fit(self, model: Model, elo: f64) -> Tilt {
        match model {
            Model::Normalized => self.fit_deviations(elo / NELO_PER_DEVIATION),
            Model::Logistic => {
                let expected = lead_of_elo(elo);
                self.fit_zero_mean(LEADS.map(|lead| lead - expected))
            }
        }
    }

    /// The most likely distribution whose mean lead is `t` standard deviations.
    ///
    /// That is the same as a mean lead of `c·r`, with `c = t/√(1+t²)` and `r` the root mean square
    /// lead, which is easier to search for.
    fn fit_deviations(self, t: f64) -> Tilt {
        let c = t / t.hypot(1.0);
        // No lead is above ½, and none but zero is below ¼, which brackets `r`.
        let (low, high) = (c.abs() / 4.0, 0.5);
        let observed = self.root_mean_square([1.0; 5]);

        // A sample that falls short of the hypothesis can get there by more narrow wins (`r` below
        // the split) or by more double wins, and each way can be a local maximum. The first is
        // ruled out when the sample's narrow wins alone put `r` above the split.
        let split = c.abs() * 3.0 / 8.0;
        let falls_short = average(self.weights, LEADS) * c < c * c * observed;
        let narrow_wins = LEADS.map(|lead| f64::from(lead * c > 0.0 && lead.abs() < 0.5));
        if !falls_short || self.root_mean_square(narrow_wins) > split {
            return self.fit_ratio(c, low..high, observed.clamp(low, high));
        }
        let narrow = self.fit_ratio(c, low..split, low);
        let double = self.fit_ratio(c, split..high, high);
        if weighted_sum(self.weights, log_ratios(narrow, double)) > 0.0 {
            narrow
        } else {
            double
        }
    }

    /// The most likely distribution with a mean lead of `c·r`, for `r` in `range`.
    ///
    /// For a guess of `r` the condition's tangent is linear, and the fit to the tangent has a root
    /// mean square of its own. That is the next guess, unless bisection would be faster.
    fn fit_ratio(self, c: f64, range: Range<f64>, mut guess: f64) -> Tilt {
        let fit_tangent =
            |r: f64| self.fit_zero_mean(LEADS.map(|lead| lead - c * (r + lead * lead / r) / 2.0));

        let (mut low, mut high) = (range.start, range.end);
        let mut last_step = f64::INFINITY;
        let mut tilt = fit_tangent(guess);
        for _ in 0..MAX_STEPS {
            let fitted = self.root_mean_square(tilt);
            let step = (fitted - guess).abs();
            if fitted > guess {
                low = guess;
            } else {
                high = guess;
            }
            if step.min(high - low) <= TOLERANCE * guess {
                break;
            }
            let converging = step < last_step / 2.0 && (low..high).contains(&fitted);
            guess = if converging {
                fitted
            } else {
                low.midpoint(high)
            };
            last_step = last_step.min(step);
            tilt = fit_tangent(guess);
        }
        tilt
    }

    fn root_mean_square(self, tilt: Tilt) -> f64 {
        let squares = array::from_fn(|i| tilt[i] * LEADS[i] * LEADS[i]);
        average(self.weights, squares).sqrt()
    }

    /// The most likely distribution under which `values`, which have both signs, average zero.
    ///
    /// Its tilt is `1/(1 + θ·value)` for one `θ`. The unknown here is instead the smallest of
    /// these divisors, `u`, which keeps its precision when a nearly empty class has to grow a
    /// billionfold. The tilted mean times `u` is concave in `u`, so Newton's method descends from
    /// 1 to the root without ever overshooting it.
    fn fit_zero_mean(self, values: [f64; 5]) -> Tilt {
        let favoured = if average(self.weights, values) > 0.0 {
            values.into_iter().fold(0.0, f64::min)
        } else {
            values.into_iter().fold(0.0, f64::max)
        };
        let ratios = values.map(|value| value / favoured);
        let tilt_at = |u: f64| ratios.map(|ratio| 1.0 / (1.0 - ratio + u * ratio));

        let mut u = 1.0;
        for _ in 0..MAX_STEPS {
            // Newton's tangent, as intercept and descent so that tiny roots do not cancel out.
            let (mut intercept, mut descent) = (0.0, 0.0);
            for ((weight, ratio), tilt) in self.weights.into_iter().zip(ratios).zip(tilt_at(u)) {
                let term = weight * ratio * tilt * tilt;
                intercept += term * ratio * u * u;
                descent += term * (ratio - 1.0);
            }
            let next = intercept / descent;
            let converged = u - next <= TOLERANCE * u;
            u = next;
            if converged {
                break;
            }
        }
        tilt_at(u)
    }
}
