//! The statistics that are shown for a set of pairs.

use elomill_stats::{Estimate, Pentanomial, Sprt, UnbiasedElo};
use schemars::JsonSchema;
use serde::Serialize;

/// A figure that does not exist yet is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Figures {
    /// The log-likelihood ratio, for an SPRT.
    pub llr: Option<f64>,
    /// Elo, its error, normalized Elo and the likelihood of superiority.
    #[serde(flatten)]
    pub estimate: Estimate,
}

impl Figures {
    /// Computes them from the counts.
    pub fn of(counts: Pentanomial, sprt: Option<Sprt>) -> Self {
        Self {
            llr: sprt.map(|sprt| sprt.llr(counts)),
            estimate: Estimate::of(counts),
        }
    }

    /// Those of games that were not played in pairs. Internal to Elomill.
    #[doc(hidden)]
    pub fn of_single_games([losses, draws, wins]: [u64; 3]) -> Self {
        // A game scores like a pair of two equal games, so Elo, its error and LOS follow from these
        // counts. Normalized Elo is defined per game, and `Estimate` takes each count for two.
        let mut figures = Self::of(Pentanomial([losses, 0, draws, 0, wins]), None);
        figures.estimate.nelo = figures
            .estimate
            .nelo
            .map(|nelo| nelo * std::f64::consts::SQRT_2);
        figures
    }

    /// A figure to two decimals: `n/a` if it does not exist, and never `-0.00`.
    pub fn format(figure: Option<f64>) -> String {
        // Adding zero turns a negative zero into a positive one.
        figure.map_or("n/a".to_owned(), |value| {
            format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0)
        })
    }

    /// Elo with its 95% error, such as `6.12 +- 4.01`.
    pub fn elo_text(&self) -> String {
        Self::with_error(self.estimate.elo, self.estimate.elo_error95)
    }

    pub(crate) fn with_error(elo: Option<f64>, error95: Option<f64>) -> String {
        let elo = Self::format(elo);
        match error95 {
            Some(error) => format!("{elo} +- {}", Self::format(Some(error.max(0.01)))),
            None => elo,
        }
    }

    /// As [`Self::elo_text`], with `(95%)` after an error.
    pub fn elo_with_confidence(&self) -> String {
        let confidence = self.estimate.elo_error95.map_or("", |_| " (95%)");
        self.elo_text() + confidence
    }

    /// A median-unbiased Elo with its interval, such as `5.20, 95% interval 1.10 to 9.30`.
    pub fn unbiased_text(UnbiasedElo { elo, low, high }: UnbiasedElo) -> String {
        let [elo, low, high] = [elo, low, high].map(Some).map(Self::format);
        format!("{elo}, 95% interval {low} to {high}")
    }

    /// The LLR with the bounds of `sprt`, such as `2.95 (-2.94, 2.94) [0.00, 5.00]`.
    pub fn llr_text(&self, sprt: Sprt) -> String {
        let llr = Self::format(self.llr);
        format!(
            "{llr} ({:.2}, {:.2}) {}",
            sprt.lower(),
            sprt.upper(),
            sprt.bounds()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_and_tiny_figures_read_well() {
        assert_eq!(Figures::format(Some(-0.001)), "0.00");
        assert_eq!(Figures::format(Some(-0.006)), "-0.01");
        assert_eq!(
            Figures::of(Pentanomial([0, 0, 0, 0, 9]), None).elo_text(),
            "n/a"
        );
    }
}
