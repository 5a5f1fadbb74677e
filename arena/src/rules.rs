//! The rules that a test adds to those of chess.

use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Variant;

/// The plies with no capture or pawn move after which chess itself draws a game.
pub(crate) const FIFTY_MOVES_IN_PLIES: u32 = 100;

/// How the games of a test are decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rules {
    /// Standard chess or Chess960.
    pub variant: Variant,
    /// When a game is given up as lost.
    pub resign: Option<ResignRule>,
    /// When a game is given up as drawn.
    pub draw: Option<DrawRule>,
    /// The moves that each engine may play before the game is drawn.
    pub max_moves: Option<NonZeroU32>,
}

/// A game is lost once both engines have agreed on it for long enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResignRule {
    /// Consecutive moves of each engine.
    pub move_count: NonZeroU32,
    /// The least advantage, in centipawns.
    pub score: u32,
}

/// A game is drawn once both engines have seen it level for long enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DrawRule {
    /// The moves that must have been played, those of the opening included.
    pub move_number: u32,
    /// Consecutive moves of each engine.
    pub move_count: NonZeroU32,
    /// The greatest advantage, in centipawns.
    pub score: u32,
}

/// How a test departs from the usual reading of its [`Rules`] and tablebases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Adjudication {
    /// An engine resigns by its own scores, whatever its opponent thinks.
    pub one_sided: bool,
    /// Positions with more pieces are not looked up. A referee with no tables takes the results of
    /// the others on trust.
    pub tablebase_pieces: Option<u32>,
    /// A win that the fifty-move rule would spoil counts as a win.
    pub tablebase_ignores_fifty: bool,
    /// The results that end a game.
    pub tablebase_outcomes: TablebaseOutcomes,
}

/// Which results from the tablebases end a game.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum TablebaseOutcomes {
    /// Any.
    #[default]
    Both,
    /// Wins and losses.
    Wins,
    /// Draws.
    Draws,
}

/// A rule for resigning as users write it, which may say `twosided=false`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resign {
    /// The moves and the score.
    pub rule: ResignRule,
    /// As in [`Adjudication`].
    pub one_sided: bool,
}

/// How long the runner waits for an engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Timeouts {
    /// The overrun of a clock or move time that is forgiven.
    #[serde(rename = "time_margin_ms", serialize_with = "millis")]
    #[cfg_attr(feature = "schema", schemars(with = "u64"))]
    pub time_margin: Duration,
    /// The longest wait for a move under a node or depth limit.
    #[serde(rename = "move_timeout_ms", serialize_with = "millis")]
    #[cfg_attr(feature = "schema", schemars(with = "u64"))]
    pub move_timeout: Duration,
    /// The longest wait for `uciok` and `readyok`.
    #[serde(rename = "startup_timeout_ms", serialize_with = "millis")]
    #[cfg_attr(feature = "schema", schemars(with = "u64"))]
    pub startup_timeout: Duration,
}

fn millis<S: serde::Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    time.as_millis().serialize(serializer)
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            variant: Variant::Standard,
            resign: Some(ResignRule {
                move_count: const { NonZeroU32::new(3).unwrap() },
                score: 600,
            }),
            draw: Some(DrawRule {
                move_number: 34,
                move_count: const { NonZeroU32::new(8).unwrap() },
                score: 20,
            }),
            max_moves: None,
        }
    }
}

impl Default for Timeouts {
    fn default() -> Self {
        Self {
            time_margin: Duration::from_millis(100),
            move_timeout: Duration::from_mins(1),
            startup_timeout: Duration::from_secs(30),
        }
    }
}
