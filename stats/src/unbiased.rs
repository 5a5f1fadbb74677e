//! The Elo of a test that has stopped at a bound, without the bias that stopping brings.
//!
//! The log-likelihood ratio is taken as a Brownian motion between two absorbing limits. An outcome
//! is worse if it fails sooner, passes later, or stands lower at the same time.

use std::f64::consts::TAU;

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::{
    Bounds, Model, Pentanomial, Sprt,
    model::{NELO_PER_DEVIATION, elo_of_lead, lead_of_elo},
    pentanomial::LEADS,
};

/// The share of outcomes that lie beyond each end of the interval.
const TAIL: f64 = 0.025;
/// The search for each figure goes this far either way.
const MAX_ELO: f64 = 1000.0;
const BISECTIONS: u32 = 40;
/// Mirror images count up to this many standard deviations of the walk away.
const REACH: f64 = 8.0;
const MAX_IMAGES: i32 = 200;

/// Logistic Elo that is as likely too high as too low, and its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UnbiasedElo {
    /// The median-unbiased estimate.
    pub elo: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Sprt {
    /// The estimate from a test that ended on these counts; `None` if they are too one-sided.
    pub fn unbiased_elo(self, counts: Pentanomial) -> Option<UnbiasedElo> {
        let ending = counts.varies().then(|| Ending::new(self, counts))?;
        Some(UnbiasedElo {
            elo: ending.elo_at(0.5)?,
            low: ending.elo_at(1.0 - TAIL)?,
            high: ending.elo_at(TAIL)?,
        })
    }
}

/// Where and when the walk ended.
struct Ending {
    limits: [f64; 2],
    llr: f64,
    pairs: f64,
    /// The measured variance of a pair's lead.
    variance: f64,
    /// The leads that the two hypotheses stand for.
    hypotheses: [f64; 2],
}

impl Ending {
    fn new(sprt: Sprt, counts: Pentanomial) -> Self {
        let (lead, variance) = counts.moments(LEADS);
        let Bounds { elo0, elo1 } = sprt.bounds();
        let hypotheses = [elo0, elo1].map(|elo| match sprt.model() {
            Model::Normalized => elo / NELO_PER_DEVIATION * variance.sqrt(),
            Model::Logistic => lead_of_elo(elo),
        });
        let [lead0, lead1] = hypotheses;
        let pairs = counts.pairs() as f64;
        let free_llr = pairs * (lead - lead0.midpoint(lead1)) * (lead1 - lead0) / variance;
        // A walk that has overshot is taken back to where its straight path met the limit.
        let llr = free_llr.clamp(sprt.lower(), sprt.upper());
        let overshoot = (free_llr / llr).max(1.0);
        Self {
            limits: [sprt.lower(), sprt.upper()],
            llr,
            pairs: pairs / overshoot,
            variance,
            hypotheses,
        }
    }

    /// The true Elo at which a worse outcome has this probability.
    fn elo_at(&self, probability: f64) -> Option<f64> {
        let is_below = |lead| self.chance_of_worse(lead) > probability;
        let [mut low, mut high] = [-MAX_ELO, MAX_ELO].map(lead_of_elo);
        if !is_below(low) || is_below(high) {
            return None;
        }
        for _ in 0..BISECTIONS {
            let middle = low.midpoint(high);
            *(if is_below(middle) {
                &mut low
            } else {
                &mut high
            }) = middle;
        }
        Some(elo_of_lead(low.midpoint(high)))
    }

    fn chance_of_worse(&self, true_lead: f64) -> f64 {
        let [lead0, lead1] = self.hypotheses;
        let walk = Walk {
            limits: self.limits,
            drift: (true_lead - lead0.midpoint(lead1)) / (lead1 - lead0),
            time: self.pairs * (lead1 - lead0).powi(2) / self.variance,
        };
        walk.chance_of_failing() + walk.chance_of_standing_below(self.llr)
    }
}

/// A Brownian motion of unit variance that starts at zero, solved by the method of images.
struct Walk {
    limits: [f64; 2],
    drift: f64,
    time: f64,
}

impl Walk {
    /// The offsets of the images that matter: multiples of twice the distance between the limits.
    fn periods(&self) -> impl Iterator<Item = f64> {
        let period = 2.0 * (self.limits[1] - self.limits[0]);
        let reach = period + REACH * self.time.sqrt();
        let offsets = (-MAX_IMAGES..=MAX_IMAGES).map(move |image| f64::from(image) * period);
        offsets.filter(move |offset| offset.abs() <= reach)
    }

    /// The chance that it has met the lower limit by now, and not the upper one before.
    fn chance_of_failing(&self) -> f64 {
        let (lower, speed, spread) = (self.limits[0], self.drift.abs(), self.time.sqrt());
        let passages = self.periods().map(|offset| {
            let distance = (offset - lower).abs();
            let term = |speed: f64| {
                let z = (speed * self.time - distance) / spread;
                scaled_cdf(self.drift * lower - speed * distance, z)
            };
            (offset - lower).signum() * (term(speed) + term(-speed))
        });
        passages.sum()
    }

    /// The chance that it has met neither limit and is below `level`.
    fn chance_of_standing_below(&self, level: f64) -> f64 {
        let [lower, upper] = self.limits;
        let mass = |source: f64| {
            let [from, to] = [lower, level]
                .map(|end| (end - source - self.drift * self.time) / self.time.sqrt());
            // Mirrored into the lower tail, where the two values are not both near 1 and so do not
            // cancel.
            let [from, to] = if from > 0.0 { [-to, -from] } else { [from, to] };
            scaled_cdf(self.drift * source, to) - scaled_cdf(self.drift * source, from)
        };
        let images = self.periods();
        images
            .map(|offset| mass(offset) - mass(offset + 2.0 * upper))
            .sum()
    }
}

/// e^`exponent` times the normal distribution function at `z`. It adds logarithms, because the
/// first factor may overflow and the second underflow.
fn scaled_cdf(exponent: f64, z: f64) -> f64 {
    const FAR_TAIL: f64 = -30.0;
    let ln_cdf = if z < FAR_TAIL {
        -z * z / 2.0 - (-z * TAU.sqrt()).ln() - z.powi(-2)
    } else {
        Normal::standard().cdf(z).ln()
    };
    (exponent + ln_cdf).exp()
}
