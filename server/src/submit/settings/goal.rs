//! The settings that say when a test ends.

use std::num::NonZeroU64;

use elomill_stats::{Bounds, Model, Sprt, SprtError};

use super::values::{self, parsed, rate};
use super::{SettingError, once};
use crate::Goal;

const DEFAULT_BOUNDS: Bounds = Bounds {
    elo0: 0.0,
    elo1: 5.0,
};
const DEFAULT_ERROR_RATE: f64 = 0.05;

/// An SPRT or a number of games, as far as one layer describes it.
#[derive(Clone, Copy, Debug, Default)]
pub struct GoalSettings {
    games: Option<NonZeroU64>,
    bounds: Option<Bounds>,
    alpha: Option<f64>,
    beta: Option<f64>,
    model: Option<Model>,
    max_games: Option<NonZeroU64>,
}

impl GoalSettings {
    pub(super) fn assign(&mut self, name: &str, text: &str) -> Result<(), String> {
        let mut goal = *self;
        match name {
            "games" => once(&mut goal.games, values::games(text)?),
            "sprt" => once(&mut goal.bounds, parsed(text)?),
            "alpha" => once(&mut goal.alpha, rate(text)?),
            "beta" => once(&mut goal.beta, rate(text)?),
            "model" => once(&mut goal.model, parsed(text)?),
            "max-games" => once(&mut goal.max_games, values::games(text)?),
            _ => Err("there is no such setting".to_owned()),
        }?;
        goal.sprt().map_err(|error| error.to_string())?;
        if let Some(key) = goal.clash() {
            return Err(clash_problem(key));
        }
        *self = goal;
        Ok(())
    }

    pub(super) fn over(self, lower: Self) -> Self {
        if self.games.is_some() {
            return self;
        }
        Self {
            games: lower.games.filter(|_| self.bounds.is_none()),
            bounds: self.bounds.or(lower.bounds),
            alpha: self.alpha.or(lower.alpha),
            beta: self.beta.or(lower.beta),
            model: self.model.or(lower.model),
            max_games: self.max_games.or(lower.max_games),
        }
    }

    /// The goal, with defaults for what is not set.
    pub fn resolve(self, warnings: &mut Vec<String>) -> Result<Goal, SettingError> {
        if let Some(key) = self.clash() {
            return Err(SettingError::new(key, clash_problem(key)));
        }
        let mut pairs_of = |games: NonZeroU64| {
            let pairs = games.div_ceil(const { NonZeroU64::new(2).unwrap() });
            if games.get() % 2 == 1 {
                let even = games.get() + 1;
                warnings.push(format!(
                    "games are played in pairs, so {games} is rounded up to {even}"
                ));
            }
            pairs
        };
        Ok(match self.games {
            Some(games) => Goal::Games {
                pairs: pairs_of(games),
            },
            None => Goal::Sprt {
                sprt: (self.sprt()).map_err(|error| SettingError::new("sprt", error))?,
                max_pairs: self.max_games.map(pairs_of),
            },
        })
    }

    fn sprt(self) -> Result<Sprt, SprtError> {
        Sprt::new(
            self.bounds.unwrap_or(DEFAULT_BOUNDS),
            self.alpha.unwrap_or(DEFAULT_ERROR_RATE),
            self.beta.unwrap_or(DEFAULT_ERROR_RATE),
            self.model.unwrap_or_default(),
        )
    }

    /// A setting of the SPRT that is given although the number of games is fixed.
    fn clash(self) -> Option<&'static str> {
        let given = [
            self.bounds.map(|_| "sprt"),
            self.alpha.map(|_| "alpha"),
            self.beta.map(|_| "beta"),
            self.model.map(|_| "model"),
            self.max_games.map(|_| "max-games"),
        ];
        self.games.and(given.into_iter().flatten().next())
    }
}

fn clash_problem(key: &str) -> String {
    format!(
        "`games` asks for a fixed number of games and `{key}` for an SPRT; keep one. \
         An SPRT with a cap is `sprt` with `max-games`"
    )
}
