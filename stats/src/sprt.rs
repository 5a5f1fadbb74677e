//! The generalized sequential probability ratio test.

use std::array;

use serde::{Deserialize, Serialize};

use crate::{Bounds, Model, Pentanomial, likelihood::Sample, pentanomial::weighted_sum};

/// The largest bound, either way. The normalized fit is sure to have a solution up to 695.
const MAX_ELO: f64 = 500.0;

/// The error rate of a coin toss, which a test has to beat.
const MAX_ERROR_RATE: f64 = 0.5;

/// A valid test of whether dev's strength is at the lower or at the upper of two bounds.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(into = "Settings", try_from = "Settings")]
pub struct Sprt(Settings);

/// The settings of a test as they are stored, valid or not.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Settings {
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
    model: Model,
}

/// The outcome of a test whose log-likelihood ratio has reached a limit.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The results favour the upper bound.
    Passed,
    /// The results favour the lower bound.
    Failed,
}

/// Why settings do not make a test.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SprtError {
    /// A bound is too large, or not a number.
    #[error("the bounds {0} are out of range; keep both between -{MAX_ELO} and {MAX_ELO} Elo")]
    BoundsOutOfRange(Bounds),
    /// The first bound is not below the second.
    #[error("the bounds {0} do not increase; make the first lower than the second, as in 0,5")]
    BoundsOutOfOrder(Bounds),
    /// The false-pass rate is out of range.
    #[error(
        "alpha is {0}; give a false-pass rate above 0 and below {MAX_ERROR_RATE}, such as 0.05"
    )]
    Alpha(f64),
    /// The false-fail rate is out of range.
    #[error("beta is {0}; give a false-fail rate above 0 and below {MAX_ERROR_RATE}, such as 0.05")]
    Beta(f64),
}

impl Sprt {
    /// A test that passes with probability `alpha` at `elo0` and fails with `beta` at `elo1`.
    pub fn new(bounds: Bounds, alpha: f64, beta: f64, model: Model) -> Result<Self, SprtError> {
        let Bounds { elo0, elo1 } = bounds;
        let is_error_rate = |rate| rate > 0.0 && rate < MAX_ERROR_RATE;
        if !(elo0.abs() <= MAX_ELO && elo1.abs() <= MAX_ELO) {
            return Err(SprtError::BoundsOutOfRange(bounds));
        }
        if elo0 >= elo1 {
            return Err(SprtError::BoundsOutOfOrder(bounds));
        }
        if !is_error_rate(alpha) {
            return Err(SprtError::Alpha(alpha));
        }
        if !is_error_rate(beta) {
            return Err(SprtError::Beta(beta));
        }
        Ok(Self(Settings {
            elo0,
            elo1,
            alpha,
            beta,
            model,
        }))
    }

    /// The two hypotheses.
    pub fn bounds(self) -> Bounds {
        let Settings { elo0, elo1, .. } = self.0;
        Bounds { elo0, elo1 }
    }

    /// The false-pass rate.
    pub fn alpha(self) -> f64 {
        self.0.alpha
    }

    /// The false-fail rate.
    pub fn beta(self) -> f64 {
        self.0.beta
    }

    /// The scale of the bounds.
    pub fn model(self) -> Model {
        self.0.model
    }

    /// The same test with other bounds.
    pub fn with_bounds(self, bounds: Bounds) -> Result<Self, SprtError> {
        Self::new(bounds, self.alpha(), self.beta(), self.model())
    }

    /// The test for each of so many independent rivals, with which the chance that any of them
    /// passes falsely is this one's `alpha` (Šidák's correction).
    pub fn shared_among(self, rivals: usize) -> Result<Self, SprtError> {
        let alpha = 1.0 - (1.0 - self.alpha()).powf(1.0 / rivals as f64);
        Self::new(self.bounds(), alpha, self.beta(), self.model())
    }

    /// The log-likelihood ratio at which the test fails.
    pub fn lower(self) -> f64 {
        self.beta().ln() - (1.0 - self.alpha()).ln()
    }

    /// The log-likelihood ratio at which the test passes.
    pub fn upper(self) -> f64 {
        (1.0 - self.beta()).ln() - self.alpha().ln()
    }

    /// The log-likelihood ratio of `elo1` to `elo0`: always finite, and 0 for no pairs.
    pub fn llr(self, counts: Pentanomial) -> f64 {
        if counts.pairs() == 0 {
            return 0.0;
        }
        let sample = Sample::new(counts);
        weighted_sum(sample.weights, self.evidence(sample))
    }

    /// The verdict on these counts, or `None` while the test has to go on.
    pub fn verdict(self, counts: Pentanomial) -> Option<Verdict> {
        let llr = self.llr(counts);
        if llr >= self.upper() {
            Some(Verdict::Passed)
        } else if llr <= self.lower() {
            Some(Verdict::Failed)
        } else {
            None
        }
    }

    /// What one pair of each class adds to the log-likelihood ratio.
    pub(crate) fn evidence(self, sample: Sample) -> [f64; 5] {
        let [fit0, fit1] = [self.0.elo0, self.0.elo1].map(|elo| sample.fit(self.model(), elo));
        array::from_fn(|i| (fit1[i] / fit0[i]).ln())
    }
}

impl From<Sprt> for Settings {
    fn from(sprt: Sprt) -> Self {
        sprt.0
    }
}

impl TryFrom<Settings> for Sprt {
    type Error = SprtError;

    fn try_from(settings: Settings) -> Result<Self, SprtError> {
        let Settings { elo0, elo1, .. } = settings;
        let bounds = Bounds { elo0, elo1 };
        Self::new(bounds, settings.alpha, settings.beta, settings.model)
    }
}
