//! What a test is expected to take, before it is submitted.

use elomill_arena::{Limit, Side};
use elomill_model::{Goal, Spec};
use elomill_stats::{Bounds, Pentanomial};
use schemars::JsonSchema;
use serde::Serialize;

/// The moves that each engine is taken to play in a game, using all of its time.
pub const MOVES: f64 = 60.0;
/// Turns a node limit into time, unless the test has a reference speed.
const NODES_PER_SECOND: f64 = 1e6;
const TYPICAL_PAIRS: Pentanomial = Pentanomial([2, 22, 52, 22, 2]);
const SECONDS_PER_HOUR: f64 = 3600.0;

#[derive(Serialize, JsonSchema)]
pub struct Cost {
    /// The true strength for which it holds, on the scale of an SPRT's bounds.
    pub elo: Option<f64>,
    pub pass_chance: Option<f64>,
    pub games: f64,
    /// Unknown under a depth limit.
    pub core_hours: Option<f64>,
}

/// For an SPRT, the costs at each bound and midway, where it is longest. None for a test that
/// plays to a precision.
pub fn expected(spec: &Spec) -> Vec<Cost> {
    costs(&spec.goal, core_seconds_per_game(spec))
}

fn costs(goal: &Goal, core_seconds_per_game: Option<f64>) -> Vec<Cost> {
    let cost = |elo, pass_chance, pairs: f64| Cost {
        elo,
        pass_chance,
        games: 2.0 * pairs,
        core_hours: core_seconds_per_game.map(|each| 2.0 * pairs * each / SECONDS_PER_HOUR),
    };
    let Some(sprt) = goal.sprt() else {
        let fixed = goal.fixed_pairs();
        return Vec::from_iter(fixed.map(|pairs| cost(None, None, pairs.get() as f64)));
    };
    let cap = goal.max_pairs().map(|pairs| pairs.get() as f64);
    let Bounds { elo0, elo1 } = sprt.bounds();
    let at = |elo| {
        let prospect = sprt.prospect(elo, TYPICAL_PAIRS)?;
        let pairs = prospect.pairs_left.min(cap.unwrap_or(f64::MAX));
        // The formula assumes no cap on games, so a capped test gets no chance.
        let chance = cap.is_none().then_some(prospect.pass_chance);
        Some(cost(Some(elo), chance, pairs))
    };
    [elo0, elo0.midpoint(elo1), elo1]
        .into_iter()
        .filter_map(at)
        .collect()
}

fn core_seconds_per_game(spec: &Spec) -> Option<f64> {
    let speed = spec
        .reference_nps
        .map_or(NODES_PER_SECOND, |it| it.get() as f64);
    let [dev, base] = Side::BOTH.map(|side| seconds(spec.setup.engines[side].limit, speed));
    Some((dev? + base?) * f64::from(spec.setup.cores_per_game().get()))
}

fn seconds(limit: Limit, nodes_per_second: f64) -> Option<f64> {
    match limit {
        Limit::Clock(clock) => {
            let periods = clock
                .moves
                .map_or(1.0, |moves| MOVES / f64::from(moves.get()));
            Some(periods * clock.base.as_secs_f64() + MOVES * clock.increment.as_secs_f64())
        }
        Limit::MoveTime(time) => Some(MOVES * time.as_secs_f64()),
        Limit::Nodes(nodes) => Some(MOVES * nodes.get() as f64 / nodes_per_second),
        Limit::Depth(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU64;

    use elomill_stats::Precision;

    use super::*;

    #[test]
    fn a_cap_is_not_taken_for_the_games_that_will_be_played() {
        let pairs = NonZeroU64::new(500).unwrap();
        assert_eq!(costs(&Goal::Games { pairs }, None).len(), 1);
        let capped = Goal::Precision {
            precision: Precision::new(50.0).unwrap(),
            max_pairs: Some(pairs),
        };
        assert!(costs(&capped, None).is_empty());
    }

    #[test]
    fn each_kind_of_limit_has_its_length() {
        let lengths = ["10+0.5", "40/10", "MT=250", "N=50000", "D=8"];
        let lengths = lengths.map(|limit| seconds(limit.parse().unwrap(), 1e6));
        assert_eq!(
            lengths,
            [Some(40.0), Some(15.0), Some(15.0), Some(3.0), None]
        );
    }
}
