//! Random game pairs between engines of known strength.

use std::array;

use elomill_stats::{Estimate, Model, Pentanomial};
use fastrand::Rng;

/// The probability of each pair score.
#[derive(Clone, Copy)]
pub struct Matchup(pub [f64; 5]);

impl Matchup {
    /// Equal engines on a book with few decisive pairs.
    pub const EVEN: Self = Self([0.02, 0.22, 0.52, 0.22, 0.02]);

    /// Engines whose true difference is `elo`.
    pub fn with_strength(model: Model, elo: f64) -> Self {
        let (mut low, mut high) = (0.1_f64, 10.0);
        while high - low > 1e-9 {
            let odds = low.midpoint(high);
            if Self::with_odds(odds).strength(model) < elo {
                low = odds;
            } else {
                high = odds;
            }
        }
        Self::with_odds(low)
    }

    /// Makes each further half point `odds` times as likely as between equal engines.
    fn with_odds(odds: f64) -> Self {
        let weights: [f64; 5] = array::from_fn(|i| Self::EVEN.0[i] * odds.powf(i as f64));
        Self(weights.map(|weight| weight / weights.iter().sum::<f64>()))
    }

    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
    fn strength(self, model: Model) -> f64 {
        let estimate = Estimate::of(Pentanomial(self.0.map(|share| (share * 1e12) as u64)));
        match model {
            Model::Normalized => estimate.nelo.unwrap(),
            Model::Logistic => estimate.elo.unwrap(),
        }
    }

    /// Dev's half points in one pair.
    pub fn pair(self, rng: &mut Rng) -> usize {
        let mut roll = rng.f64();
        let reached = self.0.iter().position(|share| {
            roll -= share;
            roll < 0.0
        });
        reached.unwrap_or(4)
    }
}
