//! A test's pairs, to be listed and played through.

use elomill_arena::{Ending, Opening, Pair, Side};
use elomill_model::TimeScale;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The pairs to list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::Display, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum PairFilter {
    /// Every stored pair.
    #[default]
    All,
    /// Those that did not end level.
    Decisive,
    /// Those in which dev scored more than base.
    Won,
    /// Those in which it scored less.
    Lost,
    /// Those in which an engine's process ended.
    Crash,
    /// Those in which an engine ran out of time.
    TimeLoss,
    /// Those in which an engine stopped answering.
    Stall,
    /// Those in which an engine made an illegal move.
    IllegalMove,
}

/// Some of a test's pairs, in the order of their indices.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PairList {
    /// The pairs.
    pub items: Vec<PairSummary>,
    /// The index from which the list goes on, if it does.
    pub next: Option<u64>,
}

/// A pair without its moves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PairSummary {
    /// Its index, from 0.
    pub pair: u64,
    /// The name of the machine that played it.
    pub worker: String,
    /// False if its turn has not come, or if it is from a worker that is excluded or from a
    /// generated opening that was used before.
    pub counted: bool,
    /// The game in which dev had White, then the one in which it had Black.
    pub games: [GameSummary; 2],
    #[serde(skip)]
    pub(crate) time_scale: Option<TimeScale>,
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct GameSummary {
    /// Who won, unless it was drawn.
    pub winner: Option<Side>,
    /// Why it ended.
    pub ending: Ending,
}

/// A pair with all that is kept of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PairRecord {
    /// Its results.
    pub summary: PairSummary,
    /// Its games, unless their moves are no longer kept.
    pub games: Option<PlayedGames>,
}

/// The games of a pair, and where they start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayedGames {
    /// One for each game. They differ only in self-play.
    pub openings: [Opening; 2],
    /// The games.
    pub pair: Pair,
}
