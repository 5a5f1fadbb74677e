//! The two hypotheses of a test.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// The two strengths, in Elo of dev over base, that an SPRT decides between.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Bounds {
    /// The strength at which the test should fail.
    pub elo0: f64,
    /// The strength at which the test should pass.
    pub elo1: f64,
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("[{}, {}]", exact(self.elo0), exact(self.elo1)))
    }
}

/// Writes two decimals, or as many as it takes to read the same number back.
fn exact(elo: f64) -> String {
    // Adding zero turns -0.0 into 0.0.
    let short = format!("{:.2}", elo + 0.0);
    if short.parse() == Ok(elo) {
        short
    } else {
        elo.to_string()
    }
}

/// Text that is not a pair of bounds.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[error("{0:?} is not a pair of Elo bounds; give two numbers, such as 0,5 or [-1.75, 0.25]")]
pub struct ParseBoundsError(String);

impl FromStr for Bounds {
    type Err = ParseBoundsError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        crate::parse_list(text)
            .filter(|elos: &[f64; 2]| elos.iter().all(|elo| elo.is_finite()))
            .map(|[elo0, elo1]| Self { elo0, elo1 })
            .ok_or_else(|| ParseBoundsError(text.to_owned()))
    }
}
