//! The two scales on which strength is measured.

use std::{
    f64::consts::{LN_10, SQRT_2},
    fmt,
    str::FromStr,
};

use serde::{Deserialize, Serialize};

/// The normalized Elo of a mean pair score that lies one standard deviation above ½.
pub(crate) const NELO_PER_DEVIATION: f64 = 800.0 / (LN_10 * SQRT_2);

/// Logistic Elo is this multiple of the inverse hyperbolic tangent of twice the lead.
const LOGISTIC_SCALE: f64 = 800.0 / LN_10;

/// By how much the expected score exceeds ½ at a logistic Elo difference.
pub(crate) fn lead_of_elo(elo: f64) -> f64 {
    (elo / LOGISTIC_SCALE).tanh() / 2.0
}

/// The logistic Elo difference at which the score exceeds ½ by `lead`; not finite from ±½ on.
pub(crate) fn elo_of_lead(lead: f64) -> f64 {
    (2.0 * lead).atanh() * LOGISTIC_SCALE
}

/// The scale of an SPRT's bounds.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Model {
    /// The lead divided by its standard deviation: a test's length does not depend on the draw rate.
    #[default]
    Normalized,
    /// The usual Elo, a function of the expected score alone.
    Logistic,
}

impl Model {
    /// What bounds on this scale are labelled with. Internal to Elomill.
    #[doc(hidden)]
    pub fn unit(self) -> &'static str {
        match self {
            Self::Normalized => "nElo",
            Self::Logistic => "Elo",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Normalized => "normalized",
            Self::Logistic => "logistic",
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Text that names no model.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[error("{0:?} is not an Elo model; use normalized or logistic")]
pub struct ParseModelError(String);

impl FromStr for Model {
    type Err = ParseModelError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        [Self::Normalized, Self::Logistic]
            .into_iter()
            .find(|model| model.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| ParseModelError(text.to_owned()))
    }
}
