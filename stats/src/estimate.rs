//! The measured strength of dev against base.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::{
    Model, Pentanomial,
    model::{NELO_PER_DEVIATION, elo_of_lead},
    pentanomial::LEADS,
};

/// The half-width of a 95% interval, in standard errors.
pub(crate) const Z_95: f64 = 1.959_963_984_540_054;

/// With fewer pairs the variance is often underestimated, which would overstate the likelihood of
/// superiority.
const MIN_PAIRS_FOR_LOS: u64 = 10;

/// What the pairs say about dev's strength. A figure is finite, or `None` where it does not exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Estimate {
    /// Logistic Elo; `None` while one side has all the points.
    pub elo: Option<f64>,
    /// Half the width of the 95% interval of `elo`; `None` while it is empty or unbounded.
    pub elo_error95: Option<f64>,
    /// Normalized Elo; `None` while all pairs have the same score.
    pub nelo: Option<f64>,
    /// The likelihood of superiority, from 0 to 1; `None` while all pairs have the same score, or
    /// there are fewer than 10.
    pub los: Option<f64>,
}

impl Estimate {
    /// Estimates dev's strength from its pair counts.
    pub fn of(counts: Pentanomial) -> Self {
        Self::against_field(&[counts])
    }

    /// Estimates from dev's mean score against several opponents. Each opponent has the same
    /// weight, however many pairs it has played. Internal to Elomill.
    #[doc(hidden)]
    pub fn against_field(opponents: &[Pentanomial]) -> Self {
        let played = || opponents.iter().filter(|counts| counts.pairs() > 0);
        let weight = 1.0 / played().count() as f64;
        let (mut lead, mut variance, mut squared_error) = (0.0, 0.0, 0.0);
        for counts in played() {
            let (own_lead, own_variance) = counts.moments(LEADS);
            lead += weight * own_lead;
            variance += weight * own_variance;
            let pairs = counts.pairs() as f64;
            let own_squared_error = if counts.varies() {
                own_variance / pairs
            } else {
                error_of_equal_scores(own_lead, pairs).powi(2)
            };
            squared_error += weight * weight * own_squared_error;
        }
        let pairs = played().copied().sum::<Pentanomial>().pairs();
        let elo = finite(elo_of_lead(lead)).filter(|_| pairs > 0);
        if !played().any(|counts| counts.varies()) {
            return Self {
                elo,
                ..Self::default()
            };
        }
        let standard_error = f64::sqrt(squared_error);
        let margin = Z_95 * standard_error;
        let width = elo_of_lead(lead + margin) - elo_of_lead(lead - margin);
        Self {
            elo,
            elo_error95: finite(width / 2.0).filter(|&error| error > 0.0),
            nelo: finite(lead / f64::sqrt(variance) * NELO_PER_DEVIATION),
            los: finite(Normal::standard().cdf(lead / standard_error))
                .filter(|_| pairs >= MIN_PAIRS_FOR_LOS),
        }
    }
}

/// Equal scores show no variance, yet their mean is not certain. Its standard error is taken to be
/// the most that one more score could move it.
pub(crate) fn error_of_equal_scores(lead: f64, count: f64) -> f64 {
    (0.5 + lead.abs()) / (count + 1.0)
}

/// The upper end of the 95% interval of dev's strength, on the scale of `model`.
pub fn upper_estimate(counts: Pentanomial, model: Model) -> Option<f64> {
    let estimate = Estimate::of(counts);
    Some(match model {
        Model::Logistic => estimate.elo? + estimate.elo_error95?,
        Model::Normalized => {
            estimate.nelo? + Z_95 * NELO_PER_DEVIATION / (counts.pairs() as f64).sqrt()
        }
    })
}

/// Keeps a figure that can be shown. Adding zero turns -0.0 into 0.0.
fn finite(figure: f64) -> Option<f64> {
    figure.is_finite().then_some(figure + 0.0)
}
