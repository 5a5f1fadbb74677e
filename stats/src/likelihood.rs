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

/// How finely the likelihood is scanned when it can have several peaks.
const SCAN_CELLS: u32 = 32;

/// The lead of a double win.
const MAX_LEAD: f64 = LEADS[4];

/// Pair counts in which no class is empty.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) weights: [f64; 5],
}

/// The factors that turn a sample's frequencies into a fitted distribution.
type Tilt = [f64; 5];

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
        let range = c.abs() / 4.0..MAX_LEAD;
        let observed = self.root_mean_square([1.0; 5]);

        // A sample that falls short of the hypothesis can get there by more narrow wins or by more
        // double wins, and each way can be a local maximum. The two compete only at an `r` below
        // `|c|`, which is out of reach if the sample's narrow wins alone exceed it.
        let falls_short = average(self.weights, LEADS) * c < c * c * observed;
        let narrow_wins = LEADS.map(|lead| f64::from(lead * c > 0.0 && lead.abs() < MAX_LEAD));
        if falls_short && self.root_mean_square(narrow_wins) < c.abs() {
            self.best_peak(c, range)
        } else {
            self.peak(c, observed.clamp(range.start, range.end), range)
        }
    }

    /// The highest of the likelihood's peaks in `range`, found by a scan of `r` up to `|c|`.
    fn best_peak(self, c: f64, range: Range<f64>) -> Tilt {
        let cell = (c.abs().min(range.end) - range.start) / f64::from(SCAN_CELLS);
        let log_likelihood = |tilt: Tilt| weighted_sum(self.weights, tilt.map(f64::ln));
        let mut best = self.peak(c, range.end, range.clone());
        let mut climbing = true;
        for r in (1..=SCAN_CELLS).map(|i| range.start + cell * f64::from(i)) {
            let climbs_on = self.root_mean_square(self.fit_tangent(c, r)) > r;
            if climbing && !climbs_on {
                let peak = self.peak(c, r, r - cell..r);
                if log_likelihood(peak) > log_likelihood(best) {
                    best = peak;
                }
            }
            climbing = climbs_on;
        }
        best
    }

    /// The fit at an `r` in `range` that is its own root mean square, where the likelihood peaks.
    ///
    /// Each fit's root mean square is the next guess, unless bisection would be faster.
    fn peak(self, c: f64, mut guess: f64, mut range: Range<f64>) -> Tilt {
        let mut last_step = f64::INFINITY;
        let mut tilt = self.fit_tangent(c, guess);
        for _ in 0..MAX_STEPS {
            let fitted = self.root_mean_square(tilt);
            let step = (fitted - guess).abs();
            if fitted > guess {
                range.start = guess;
            } else {
                range.end = guess;
            }
            if step.min(range.end - range.start) <= TOLERANCE * guess {
                break;
            }
            guess = if step < last_step / 2.0 && range.contains(&fitted) {
                fitted
            } else {
                range.start.midpoint(range.end)
            };
            last_step = last_step.min(step);
            tilt = self.fit_tangent(c, guess);
        }
        tilt
    }

    /// The fit to a mean lead of `c` root mean squares, with that condition made linear at `r`.
    fn fit_tangent(self, c: f64, r: f64) -> Tilt {
        self.fit_zero_mean(LEADS.map(|lead| lead - c * (r + lead * lead / r) / 2.0))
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
