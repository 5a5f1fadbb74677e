//! The ratings and the cross table of a field of players.

use std::collections::BTreeMap;

use elomill_stats::{Encounter, Ratings};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Figures;

/// The most players that a warning names.
const MAX_NAMED: usize = 5;

/// A field, best first.
#[derive(Clone, Debug, PartialEq)]
pub struct Standings {
    /// The players.
    pub ratings: Vec<Rating>,
    /// Sentences on what the ratings cannot tell.
    pub warnings: Vec<String>,
}

/// One player of a field.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Rating {
    /// What it is called.
    pub name: String,
    /// Its Elo above the mean of the field.
    pub elo: Option<f64>,
    /// Half the width of the 95% interval of `elo`.
    pub error95: Option<f64>,
    /// Against all its opponents.
    #[serde(flatten)]
    pub total: Scored,
    /// Its row of the cross table, by the names of the opponents that it has met.
    pub against: BTreeMap<String, Scored>,
}

/// Points out of games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Scored {
    /// One for a win, and a half for a draw.
    pub points: f64,
    /// The games that were played.
    pub games: u64,
}

impl Standings {
    /// Rates the players of these `encounters`, which name them by their indices in `names`.
    pub fn of(names: &[String], encounters: &[Encounter]) -> Self {
        let fit = Ratings::fit(names.len(), encounters);
        let rating = |(player, name): (usize, &String)| Rating {
            name: name.clone(),
            elo: fit.elo[player],
            error95: fit.error95[player],
            total: Scored::default(),
            against: BTreeMap::new(),
        };
        let mut ratings: Vec<_> = names.iter().enumerate().map(rating).collect();
        for it in encounters.iter().filter(|it| it.games() > 0) {
            let ([first, second], games) = (it.players, it.games());
            let conceded = games as f64 - it.points();
            for (own, other, points) in [(first, second, it.points()), (second, first, conceded)] {
                let Rating { total, against, .. } = &mut ratings[own];
                for scored in [total, against.entry(names[other].clone()).or_default()] {
                    scored.points += points;
                    scored.games += games;
                }
            }
        }

        let sweeps = fit.sweeps.iter();
        let sweeps =
            sweeps.map(|&[winner, loser]| format!("{} against {}", names[winner], names[loser]));
        let apart = ratings
            .iter()
            .filter(|it| it.elo.is_none() && it.total.games > 0);
        let warnings = [
            warning(
                "These won every game, so the gap may be far larger than it is shown",
                sweeps.collect(),
            ),
            warning(
                "These are not rated, as no games link them to the others",
                apart.map(|it| it.name.clone()).collect(),
            ),
        ];
        let rank = |rating: &Rating| rating.elo.unwrap_or(f64::NEG_INFINITY);
        ratings.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        let warnings = warnings.into_iter().flatten().collect();
        Self { ratings, warnings }
    }
}

impl Rating {
    /// Its Elo with the error, such as `6.12 +- 4.01`.
    pub fn elo_text(&self) -> String {
        Figures::with_error(self.elo, self.error95)
    }

    /// Its cell of the cross table, such as `12.5/20`; `-` if the two have not met.
    pub fn cell(&self, opponent: &Self) -> String {
        (self.against.get(&opponent.name)).map_or("-".to_owned(), ToString::to_string)
    }
}

impl std::fmt::Display for Scored {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.points, self.games)
    }
}

fn warning(start: &str, mut items: Vec<String>) -> Option<String> {
    if items.len() > MAX_NAMED {
        let more = items.split_off(MAX_NAMED).len();
        items.push(format!("and {more} more"));
    }
    (!items.is_empty()).then(|| format!("{start}: {}.", items.join(", ")))
}
