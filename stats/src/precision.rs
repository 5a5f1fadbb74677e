//! Playing until Elo is known well enough.

use serde::Serialize;

use crate::{Estimate, Pentanomial, model::elo_of_lead};

/// The rule of three: a score that has not come up in n pairs has a probability below 3/n, with 95%
/// confidence.
const UNSEEN_PAIRS: f64 = 3.0;
/// A test that has no error bar after this many times `least_pairs` is unlikely ever to get one.
const GIVE_UP_FACTOR: f64 = 10.0;
const SMALLEST: f64 = 0.05;
const LARGEST: f64 = 200.0;

/// The 95% error of Elo at which a test ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Precision(f64);

/// An error that no test could aim for.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the precision is {0}; give a 95% error from {SMALLEST} to {LARGEST} Elo, such as 5")]
pub struct PrecisionError(f64);

impl Precision {
    /// A precision of `error` Elo either way.
    pub fn new(error: f64) -> Result<Self, PrecisionError> {
        let is_sensible = (SMALLEST..=LARGEST).contains(&error);
        is_sensible
            .then_some(Self(error))
            .ok_or(PrecisionError(error))
    }

    /// The error, in Elo.
    pub fn error(self) -> f64 {
        self.0
    }

    /// Whether the error of these counts is small enough, and can be believed.
    pub fn is_reached(self, counts: Pentanomial) -> bool {
        self.pairs_needed(counts)
            .is_some_and(|pairs| counts.pairs() as f64 >= pairs)
    }

    /// Whether the pairs are so alike or so one-sided that they will not give an error at all.
    pub fn is_out_of_reach(self, counts: Pentanomial) -> bool {
        counts.pairs() as f64 >= GIVE_UP_FACTOR * self.least_pairs()
            && self.pairs_needed(counts).is_none()
    }

    /// The pairs in all that it takes if the results go on as they are.
    pub fn pairs_needed(self, counts: Pentanomial) -> Option<f64> {
        let excess = Estimate::of(counts).elo_error95? / self.0;
        Some((counts.pairs() as f64 * excess.powi(2)).max(self.least_pairs()))
    }

    /// A few pairs that happen to be alike have a tiny error bar. From this many on, scores that
    /// have not come up yet could not move Elo by more than the precision.
    fn least_pairs(self) -> f64 {
        const SMALL_LEAD: f64 = 1e-6;
        let elo_per_lead = elo_of_lead(SMALL_LEAD) / SMALL_LEAD;
        UNSEEN_PAIRS * 0.5 * elo_per_lead / self.0
    }
}
