//! What to expect of an SPRT before it is run.

use elomill_stats::{Bounds, Model, Pentanomial, Sprt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::chart::round_step;
use crate::error::{Error, Result};

/// Closer bounds would need more games than any test may play.
const MIN_WIDTH: f64 = 0.01;

/// The calculator's fields, as they were typed.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct CalculatorQuery {
    /// The bounds. By default 0,5.
    pub sprt: String,
    /// The scale of the bounds and of `elo`. By default normalized.
    #[schemars(with = "Model")]
    pub model: String,
    /// The false-pass rate. By default 0.05.
    #[schemars(with = "f64")]
    pub alpha: String,
    /// The false-fail rate. By default 0.05.
    #[schemars(with = "f64")]
    pub beta: String,
    /// Five pair counts of an earlier test, which give logistic bounds their draw rate.
    pub pentanomial: String,
}

/// A query that has been validated.
#[derive(Clone, Copy)]
pub struct Calculator {
    pub sprt: Sprt,
    typical: Pentanomial,
}

/// What becomes of a test whose dev has some true strength.
#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Prospect {
    pub elo: f64,
    pub pass_chance: f64,
    pub games: f64,
}

impl Default for CalculatorQuery {
    fn default() -> Self {
        Self {
            sprt: "0, 5".into(),
            model: Model::default().to_string(),
            alpha: "0.05".into(),
            beta: "0.05".into(),
            pentanomial: "2, 22, 52, 22, 2".into(),
        }
    }
}

impl Calculator {
    pub fn new(query: &CalculatorQuery) -> Result<Self> {
        let rate = |name: &str, text: &str| {
            let message = format!("{name} is {text:?}; give a number such as 0.05");
            text.trim().parse().map_err(|_| Error::bad_request(message))
        };
        let bounds: Bounds = query.sprt.parse().map_err(Error::bad_request)?;
        let model = query.model.parse().map_err(Error::bad_request)?;
        let typical = query.pentanomial.parse().map_err(Error::bad_request)?;
        let (alpha, beta) = (rate("alpha", &query.alpha)?, rate("beta", &query.beta)?);
        let sprt = Sprt::new(bounds, alpha, beta, model).map_err(Error::bad_request)?;
        if bounds.elo1 - bounds.elo0 < MIN_WIDTH {
            let message = format!("the bounds are too close; keep them {MIN_WIDTH} or more apart");
            return Err(Error::bad_request(message));
        }
        match sprt.prospect(bounds.elo0, typical) {
            Some(_) => Ok(Self { sprt, typical }),
            None => Err(Error::bad_request(
                "the typical pairs all have one score; give the counts of a real test",
            )),
        }
    }

    /// Prospects at round strengths, from well below the bounds to well above, in at most about
    /// `steps` steps.
    pub fn prospects(self, steps: u16) -> Vec<Prospect> {
        let Bounds { elo0, elo1 } = self.sprt.bounds();
        let reach = 0.8 * (elo1 - elo0);
        let (low, high) = (elo0 - reach, elo1 + reach);
        let step = round_step((high - low) / f64::from(steps));
        (0..=steps)
            .map(|place| ((low / step).ceil() + f64::from(place)) * step)
            .take_while(|&elo| elo <= high)
            .filter_map(|elo| self.prospect(elo))
            .collect()
    }

    fn prospect(self, elo: f64) -> Option<Prospect> {
        let forecast = self.sprt.prospect(elo, self.typical)?;
        Some(Prospect {
            elo,
            pass_chance: forecast.pass_chance,
            games: 2.0 * forecast.pairs_left,
        })
    }
}
