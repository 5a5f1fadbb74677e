//! The settings that say when a test ends.

use std::num::NonZeroU64;

use elomill_model::Goal;
use elomill_stats::{Bounds, Model, Precision, Sprt, SprtError};

use super::SettingError;

const DEFAULT_BOUNDS: Bounds = Bounds {
    elo0: 0.0,
    elo1: 5.0,
};
pub const GAMES_PER_PAIR: NonZeroU64 = NonZeroU64::new(2).unwrap();
/// With the builds, a test of speed then takes about two minutes.
const DEFAULT_SECONDS: NonZeroU64 = NonZeroU64::new(90).unwrap();
const DEFAULT_ERROR_RATE: f64 = 0.05;

/// An SPRT, a precision, a number of games or a test of speed, as far as one layer describes it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GoalSettings {
    pub(super) games: Option<NonZeroU64>,
    pub(super) precision: Option<Precision>,
    pub(super) bounds: Option<Bounds>,
    pub(super) alpha: Option<f64>,
    pub(super) beta: Option<f64>,
    pub(super) model: Option<Model>,
    pub(super) max_games: Option<NonZeroU64>,
    /// Makes it a test of speed.
    pub(super) seconds: Option<NonZeroU64>,
}

/// When work that is never an SPRT ends, if the user does not say.
#[derive(Clone, Copy, Debug)]
pub struct DefaultLength {
    games: NonZeroU64,
    takes_precision: bool,
}

impl DefaultLength {
    /// For work that needs to know its games beforehand.
    pub const fn fixed(games: u64) -> Self {
        Self {
            games: NonZeroU64::new(games).expect("a constant above zero"),
            takes_precision: false,
        }
    }

    /// For work that measures Elo, and so may also play to a precision.
    pub const fn measuring(games: u64) -> Self {
        Self {
            takes_precision: true,
            ..Self::fixed(games)
        }
    }

    /// The goal to lay under `typed`: that of the lower layers if they are a named preset's and it
    /// suits the work, or else the default number of games.
    pub(super) fn under(
        self,
        typed: GoalSettings,
        lower: GoalSettings,
        is_named_preset: bool,
    ) -> Result<GoalSettings, SettingError> {
        let preset = if is_named_preset {
            lower
        } else {
            GoalSettings::default()
        };
        if self.takes_precision && typed.precision.or(preset.precision).is_some() {
            return Ok(GoalSettings {
                precision: preset.precision,
                max_games: lower.max_games,
                ..GoalSettings::default()
            });
        }
        if let (None, None, Some(_)) = (typed.games, typed.precision, typed.max_games) {
            let problem = "here it caps only a test for `precision`; add that, or use `games`";
            return Err(SettingError::new("max-games", problem));
        }
        Ok(GoalSettings {
            games: preset.games.or(Some(self.games)),
            ..GoalSettings::default()
        })
    }
}

impl GoalSettings {
    /// A test of speed of the usual length.
    pub(super) fn speed() -> Self {
        Self {
            seconds: Some(DEFAULT_SECONDS),
            ..Self::default()
        }
    }

    /// Refuses bounds and rates that make no SPRT, and settings of two kinds of goal.
    pub(super) fn check(self) -> Result<(), String> {
        self.sprt().map_err(|error| error.to_string())?;
        self.conflict().map_or(Ok(()), |(_, problem)| Err(problem))
    }

    pub(super) fn over(self, lower: Self) -> Self {
        if self.games.or(self.seconds).is_some() {
            return self;
        }
        let max_games = self.max_games.or(lower.max_games);
        if self.precision.is_some() {
            return Self { max_games, ..self };
        }
        Self {
            games: lower.games.filter(|_| self.bounds.is_none()),
            precision: lower.precision.filter(|_| self.bounds.is_none()),
            bounds: self.bounds.or(lower.bounds),
            alpha: self.alpha.or(lower.alpha),
            beta: self.beta.or(lower.beta),
            model: self.model.or(lower.model),
            max_games,
            seconds: lower.seconds.filter(|_| self.bounds.is_none()),
        }
    }

    /// Whether it gives the bounds of an SPRT.
    pub fn has_bounds(self) -> bool {
        self.bounds.is_some()
    }

    /// The goal, with defaults for what is not set.
    pub fn resolve(self, warnings: &mut Vec<String>) -> Result<Goal, SettingError> {
        if let Some((key, problem)) = self.conflict() {
            return Err(SettingError::new(key, problem));
        }
        if let Some(seconds) = self.seconds {
            return Ok(Goal::Speed { seconds });
        }
        let mut pairs_of = |games: NonZeroU64| {
            let pairs = games.div_ceil(GAMES_PER_PAIR);
            if games.get() % 2 == 1 {
                let even = games.get() + 1;
                warnings.push(format!(
                    "games are played in pairs, so {games} is rounded up to {even}"
                ));
            }
            pairs
        };
        Ok(match (self.games, self.precision) {
            (Some(games), _) => Goal::Games {
                pairs: pairs_of(games),
            },
            (None, Some(precision)) => Goal::Precision {
                precision,
                max_pairs: self.max_games.map(pairs_of),
            },
            (None, None) => Goal::Sprt {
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

    /// A setting that belongs to another kind of test than the rest, and what to say about it.
    fn conflict(self) -> Option<(&'static str, String)> {
        let of_sprt = [
            self.bounds.map(|_| "sprt"),
            self.alpha.map(|_| "alpha"),
            self.beta.map(|_| "beta"),
            self.model.map(|_| "model"),
        ];
        let of_sprt = of_sprt.into_iter().flatten().next();
        if let Some(key) = self
            .seconds
            .and(of_sprt.or(self.max_games.map(|_| "max-games")))
        {
            return Some((
                key,
                "a test of speed has no use for it; leave it out".to_owned(),
            ));
        }
        let (asked, key) = match (self.games, self.precision) {
            (Some(_), Some(_)) => {
                let problem = "`games` and `precision` both say when the test ends; keep one. A cap is `max-games`";
                return Some(("precision", problem.to_owned()));
            }
            (Some(_), None) => (
                "`games` asks for a fixed number of games",
                of_sprt.or(self.max_games.map(|_| "max-games"))?,
            ),
            (None, Some(_)) => ("`precision` asks for an estimate of Elo", of_sprt?),
            (None, None) => return None,
        };
        let problem = format!(
            "{asked} and `{key}` for an SPRT; keep one. An SPRT with a cap is `sprt` with `max-games`"
        );
        Some((key, problem))
    }
}
