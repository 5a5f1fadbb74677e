//! What weakens a result.

use std::fmt;

use elomill_arena::Sides;
use serde::{Deserialize, Serialize};

use crate::State;

/// What has come up in a test's games that its tally does not show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Caveats {
    /// The counted pairs that have the moves of an earlier one.
    pub repeated_pairs: u64,
    /// The least and the greatest of the counted pairs.
    pub time_scales: Option<[TimeScale; 2]>,
    /// How the test had ended, and after how many games, before it was first recounted.
    pub first_result: Option<(State, u64)>,
    /// Whether a worker has built it that runs engines without the files of their source.
    pub has_old_worker: bool,
    /// The games in which each side gave a bad principal variation, if those were checked.
    pub bad_pv_games: Sides<u64>,
    /// The usual choice of positions from the counted pairs of data generation, unless one of those
    /// was stored without its count.
    pub positions: Option<u64>,
}

/// A factor on the clocks, in thousandths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TimeScale(pub u32);

impl TimeScale {
    /// Clocks as given.
    pub const ONE: Self = Self(1000);

    /// The nearest to `factor`.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "the cast saturates"
    )]
    pub fn of(factor: f64) -> Self {
        Self((factor * 1000.0).round() as u32)
    }

    /// As a number.
    pub fn factor(self) -> f64 {
        f64::from(self.0) / 1000.0
    }
}

impl fmt::Display for TimeScale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.factor().fmt(f)
    }
}

impl Caveats {
    /// Widens the range of scales to hold a counted pair's.
    pub fn note_time_scale(&mut self, scale: TimeScale) {
        let [least, greatest] = self.time_scales.unwrap_or([scale; 2]);
        self.time_scales = Some([least.min(scale), greatest.max(scale)]);
    }
}
