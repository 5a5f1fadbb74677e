//! Elomill's SPRT, on pairs or on single games, in each of fastchess's models.

use std::f64::consts::SQRT_2;

use anyhow::{Result, bail};
use elomill_stats::{Bounds, Model, Pentanomial, Sprt};

use crate::settings::Settings;
use crate::tally::Tally;

#[derive(Clone, Copy)]
pub struct Test {
    pub sprt: Sprt,
    in_pairs: bool,
    is_bayesian: bool,
}

impl Test {
    pub fn new(settings: &Settings) -> Result<Self> {
        let given = &settings.sprt;
        let model = match given.model.as_str() {
            "normalized" => Model::Normalized,
            "logistic" | "bayesian" => Model::Logistic,
            other => bail!("model: {other:?} is not one of normalized, logistic, bayesian"),
        };
        let bounds = Bounds {
            elo0: given.elo0,
            elo1: given.elo1,
        };
        Ok(Self {
            sprt: Sprt::new(bounds, given.alpha, given.beta, model)?,
            in_pairs: settings.report_penta,
            is_bayesian: given.model == "bayesian",
        })
    }

    pub fn llr(self, tally: Tally) -> f64 {
        let convert = |elo| match self.sprt.model() {
            // A game is counted as a pair would be, whose normalized Elo is per two games.
            Model::Normalized if !self.in_pairs => elo / SQRT_2,
            Model::Logistic if self.is_bayesian => logistic_elo(elo, tally),
            _ => elo,
        };
        let Bounds { elo0, elo1 } = self.sprt.bounds();
        let bounds = Bounds {
            elo0: convert(elo0),
            elo1: convert(elo1),
        };
        // Without both a win and a loss, Bayesian bounds have no value.
        let sprt = self.sprt.with_bounds(bounds);
        sprt.map_or(0.0, |sprt| {
            sprt.llr(Pentanomial(tally.counts(self.in_pairs)))
        })
    }

    /// The hypothesis that `llr` accepts, if any.
    pub fn accepted(self, llr: f64) -> Option<&'static str> {
        (llr >= self.sprt.upper())
            .then_some("H1")
            .or((llr <= self.sprt.lower()).then_some("H0"))
    }
}

/// The Elo that a Bayesian Elo amounts to, at the draw rate of `tally`.
fn logistic_elo(bayesian: f64, tally: Tally) -> f64 {
    let odds_against = |count: u32| tally.games() as f64 / f64::from(count) - 1.0;
    let draw_odds = (odds_against(tally.wins) * odds_against(tally.losses)).sqrt();
    let chance_to_win = |elo: f64| 1.0 / (1.0 + draw_odds * 10_f64.powf(-elo / 400.0));
    let lead = chance_to_win(bayesian) - chance_to_win(-bayesian);
    400.0 * ((1.0 + lead) / (1.0 - lead)).log10()
}
