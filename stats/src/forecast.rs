//! How a running test is likely to end.
//!
//! The log-likelihood ratio is taken as a Brownian motion. Its time is measured in accumulated
//! variance and its drift is `strength / 2`, where strength is -1 at `elo0` and 1 at `elo1`.

use serde::Serialize;

use crate::{
    Bounds, Model, Pentanomial, Sprt, Verdict,
    likelihood::Sample,
    model::{NELO_PER_DEVIATION, lead_of_elo},
    pentanomial::LEADS,
};

/// Fewer pairs say too little about the variance.
const MIN_PAIRS: u64 = 20;

/// The scale of the Cauchy prior on strength: the distance between the bounds. Without a prior, a
/// young test would count on strengths that patches seldom have and promise too early an end.
const PRIOR_SCALE: f64 = 2.0;

/// How many standard errors around the measured strength are considered.
const REACH: f64 = 6.0;

/// How many strengths are averaged.
const GRID_POINTS: u32 = 200;

/// Below this, strength times the distance between the limits is as good as no drift.
const NO_DRIFT: f64 = 1e-6;

/// The outlook of a test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Forecast {
    /// The probability that the test passes, from 0 to 1.
    pub pass_chance: f64,
    /// The expected number of further pairs until a verdict.
    pub pairs_left: f64,
}

impl Sprt {
    /// The outlook from these counts, or `None` while they are too few or all in one class.
    pub fn forecast(self, counts: Pentanomial) -> Option<Forecast> {
        if let Some(verdict) = self.verdict(counts) {
            return Some(Forecast {
                pass_chance: f64::from(verdict == Verdict::Passed),
                pairs_left: 0.0,
            });
        }
        if counts.pairs() < MIN_PAIRS || !counts.varies() {
            return None;
        }
        let llr = self.llr(counts);
        let (_, pair_variance) = counts.moments(self.evidence(Sample::new(counts)));
        let elapsed = pair_variance * counts.pairs() as f64;

        let (mut total, mut passes, mut time_left) = (0.0, 0.0, 0.0);
        for (strength, weight) in plausible_strengths(llr, elapsed) {
            let (chance, time) = walk(strength, llr - self.lower(), self.upper() - llr);
            total += weight;
            passes += weight * chance;
            time_left += weight * time;
        }
        let pairs_left = time_left / total / pair_variance;
        pairs_left.is_finite().then(|| Forecast {
            pass_chance: (passes / total).clamp(0.0, 1.0),
            pairs_left: pairs_left.max(1.0),
        })
    }

    /// The outlook before the first game, if dev's true strength is `elo` on the scale of the bounds.
    ///
    /// Logistic bounds take the variance of a pair's score from the `typical` counts, and have no
    /// outlook unless those differ. Normalized bounds do not depend on it.
    pub fn prospect(self, elo: f64, typical: Pentanomial) -> Option<Forecast> {
        let Bounds { elo0, elo1 } = self.bounds();
        let (_, variance) = typical.moments(LEADS);
        // The lead of a pair in its standard deviations.
        let [low, high, actual] = [elo0, elo1, elo].map(|elo| match self.model() {
            Model::Normalized => elo / NELO_PER_DEVIATION,
            Model::Logistic => lead_of_elo(elo) / variance.sqrt(),
        });
        let strength = (2.0 * actual - low - high) / (high - low);
        let (pass_chance, time) = walk(strength, -self.lower(), self.upper());
        let pairs = time / (high - low).powi(2);
        pairs.is_finite().then(|| Forecast {
            pass_chance,
            pairs_left: pairs.max(1.0),
        })
    }
}

/// Strengths, and their relative probabilities given that the walk reached `llr` in `elapsed`.
fn plausible_strengths(llr: f64, elapsed: f64) -> impl Iterator<Item = (f64, f64)> {
    let measured = 2.0 * llr / elapsed;
    let error = 2.0 / elapsed.sqrt();
    // Even steps in asinh(strength) are densest near the bounds, where the outlook changes fastest.
    let [first, last] = [-REACH, REACH].map(|reach| (measured + reach * error).asinh());
    (0..=GRID_POINTS).map(move |point| {
        let position = first + (last - first) * f64::from(point) / f64::from(GRID_POINTS);
        let strength = position.sinh();
        let likelihood = (-((strength - measured) / error).powi(2) / 2.0).exp();
        let prior = 1.0 / (1.0 + (strength / PRIOR_SCALE).powi(2));
        (strength, likelihood * prior * position.cosh())
    })
}

/// For a walk with limits at the distances `below` and `above`: the chance that it reaches the
/// upper one first, and the expected time until it reaches either.
fn walk(strength: f64, below: f64, above: f64) -> (f64, f64) {
    let width = below + above;
    if (strength * width).abs() < NO_DRIFT {
        (below / width, below * above)
    } else if strength < 0.0 {
        // Mirrored, so that no exponential overflows.
        let (chance, time) = walk(-strength, above, below);
        (1.0 - chance, time)
    } else {
        let chance = (-strength * below).exp_m1() / (-strength * width).exp_m1();
        (chance, (chance * width - below) * 2.0 / strength)
    }
}
