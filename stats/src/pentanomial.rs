//! The results of a test, counted by pair score.

use std::{array, fmt, iter::Sum, ops::Add, str::FromStr};

use serde::{Deserialize, Serialize};

/// Dev's score per game in each class of pair, less the ½ of an even result.
pub(crate) const LEADS: [f64; 5] = [-0.5, -0.25, 0.0, 0.25, 0.5];

/// How many game pairs gave dev 0, ½, 1, 1½ and 2 points. Sums saturate instead of overflowing.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Pentanomial(pub [u64; 5]);

impl Pentanomial {
    /// Counts one pair in which dev scored `half_points`.
    ///
    /// # Panics
    ///
    /// If `half_points` is above 4, which two games cannot yield.
    pub fn record(&mut self, half_points: usize) {
        self.0[half_points] = self.0[half_points].saturating_add(1);
    }

    /// The number of pairs counted.
    pub fn pairs(self) -> u64 {
        self.0.into_iter().fold(0, u64::saturating_add)
    }

    /// The counts as floats.
    pub(crate) fn weights(self) -> [f64; 5] {
        self.0.map(|count| count as f64)
    }

    /// Whether the pairs have at least two different scores, and so a variance.
    pub(crate) fn varies(self) -> bool {
        self.0.iter().filter(|&&count| count > 0).count() > 1
    }

    /// The mean and the variance, over the pairs, of a figure that has one value per class.
    pub(crate) fn moments(self, values: [f64; 5]) -> (f64, f64) {
        let weights = self.weights();
        let mean = average(weights, values);
        let variance = average(weights, values.map(|value| (value - mean).powi(2)));
        (mean, variance)
    }
}

/// The sum of one value per class, each times the weight of its class.
pub(crate) fn weighted_sum(weights: [f64; 5], values: [f64; 5]) -> f64 {
    weights.iter().zip(values).map(|(w, v)| w * v).sum()
}

/// The weighted average of one value per class.
pub(crate) fn average(weights: [f64; 5], values: [f64; 5]) -> f64 {
    weighted_sum(weights, values) / weights.iter().sum::<f64>()
}

impl Add for Pentanomial {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(array::from_fn(|i| self.0[i].saturating_add(other.0[i])))
    }
}

impl Sum for Pentanomial {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), Add::add)
    }
}

impl fmt::Display for Pentanomial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = self.0.map(|count| count.to_string());
        f.pad(&format!("[{}]", counts.join(", ")))
    }
}

/// Text that is not five pair counts.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[error(
    "{0:?} is not five pair counts; give the numbers of pairs in which dev scored \
     0, 0.5, 1, 1.5 and 2 points, such as 12,240,510,270,15"
)]
pub struct ParsePentanomialError(String);

impl FromStr for Pentanomial {
    type Err = ParsePentanomialError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        crate::parse_list(text)
            .map(Self)
            .ok_or_else(|| ParsePentanomialError(text.to_owned()))
    }
}
