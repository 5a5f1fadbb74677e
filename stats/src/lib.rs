//! SPRT, Elo, SPSA and outlier statistics for chess engine tests.
//!
//! Games are played in pairs, one opening with each colour, and everything here works on the
//! counts of the five possible pair scores. `docs/statistics.md` describes the methods.
//!
//! ```
//! use elomill_stats::{Estimate, Model, Pentanomial, Sprt, Verdict};
//!
//! let sprt = Sprt::new("-1.5,0.5".parse()?, 0.05, 0.05, Model::Logistic)?;
//! let counts = Pentanomial([33, 575, 2296, 650, 45]);
//! assert_eq!(sprt.verdict(counts), Some(Verdict::Passed));
//! assert!(Estimate::of(counts).elo > Some(4.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bounds;
mod compat;
mod estimate;
mod faults;
mod forecast;
mod likelihood;
mod model;
mod outliers;
mod parameter;
mod pentanomial;
mod precision;
mod ratings;
mod speedup;
mod sprt;
mod spsa;
mod timeline;
#[doc(hidden)]
pub mod tuning;
mod unbiased;

pub use bounds::{Bounds, ParseBoundsError};
pub use compat::*;
pub use estimate::{Estimate, upper_estimate};
pub use faults::{Rate, exceeds_peers};
pub use forecast::Forecast;
pub use model::{Model, ParseModelError};
pub use outliers::outliers;
pub use parameter::{Parameter, ParameterError, ParameterKind};
pub use pentanomial::{ParsePentanomialError, Pentanomial};
pub use precision::{Precision, PrecisionError};
#[doc(hidden)]
pub use ratings::{Encounter, Ratings};
#[doc(hidden)]
pub use speedup::Speedup;
pub use sprt::{Sprt, SprtError, Verdict};
#[doc(hidden)]
pub use spsa::GainSchedule;
pub use spsa::{Iteration, RandomDraw};
#[doc(hidden)]
pub use timeline::{Comparison, Measured, fit_timeline};
pub use unbiased::UnbiasedElo;

/// Reads `N` values separated by commas or spaces, with or without brackets around them.
fn parse_list<T: std::str::FromStr, const N: usize>(text: &str) -> Option<[T; N]> {
    const BRACKETS: [(char, char); 4] = [('[', ']'), ('<', '>'), ('{', '}'), ('(', ')')];

    let text = text.trim();
    let list = BRACKETS
        .iter()
        .find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close))
        .unwrap_or(text);
    let items: Vec<&str> = if list.contains(',') {
        list.split(',').map(str::trim).collect()
    } else {
        list.split_whitespace().collect()
    };
    let values: Option<Vec<T>> = items.iter().map(|item| item.parse().ok()).collect();
    values?.try_into().ok()
}
