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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::flags::{Request, parse};

    /// The figures are those that fastchess 1.8.2 printed.
    #[test]
    fn each_model_gives_the_ratio_and_the_ratings_of_fastchess() {
        // The pairs that were won and lost, won and drawn, and won twice.
        for (flags, pairs, expected) in [
            ("elo1=150", [2, 1, 4], [2.28, 265.10, 358.68, 181.99, 99.99]),
            (
                "elo0=300 elo1=400 model=logistic",
                [4, 1, 5],
                [-1.57, 214.85, 286.46, 152.27, 99.99],
            ),
            (
                "elo1=100 model=bayesian -report penta=false",
                [1, 1, 4],
                [2.25, 338.04, 437.86, 196.58, 100.0],
            ),
            (
                "elo1=150 -report penta=false",
                [1, 1, 3],
                [2.26, 301.33, 379.82, 215.34, 99.97],
            ),
        ] {
            let line = format!("-sprt alpha=0.1 beta=0.1 {flags}");
            let Ok(Request::Play(settings)) =
                parse(&line.split(' ').map(String::from).collect::<Vec<_>>())
            else {
                panic!("{line} is refused");
            };
            let pairs = (0..)
                .zip(pairs)
                .flat_map(|(other, count)| vec![Tally::of(&[2, other]); count]);
            let tally = pairs.fold(Tally::default(), std::ops::Add::add);
            let (llr, it) = (
                Test::new(&settings).unwrap().llr(tally),
                tally.rating(settings.report_penta),
            );
            let figures = [llr, it.elo, it.nelo, it.nelo_error, it.los];
            assert_eq!(
                format!("{figures:.2?}"),
                format!("{expected:.2?}"),
                "{flags}"
            );
        }
    }
}
