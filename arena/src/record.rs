//! What is kept of a game once it has been played.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use shakmaty::{Color, uci::UciMove};

/// One of the two engines of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    /// The engine with the change.
    Dev,
    /// The engine that it is compared with.
    Base,
}

impl Side {
    /// Dev, then base.
    pub const BOTH: [Self; 2] = [Self::Dev, Self::Base];

    /// The opponent.
    #[must_use]
    pub fn other(self) -> Self {
        match self {
            Self::Dev => Self::Base,
            Self::Base => Self::Dev,
        }
    }
}

/// The engine that plays `color` when `white` has White.
pub(crate) fn side_with(color: Color, white: Side) -> Side {
    color.fold_wb(white, white.other())
}

/// A value for each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Sides<T> {
    /// Dev's value.
    pub dev: T,
    /// Base's value.
    pub base: T,
}

impl<T> Sides<T> {
    /// Makes dev's value, then base's.
    pub fn from_fn(mut make: impl FnMut(Side) -> T) -> Self {
        Self {
            dev: make(Side::Dev),
            base: make(Side::Base),
        }
    }

    /// Makes dev's value, then base's, and stops at the first error.
    pub fn try_from_fn<E>(mut make: impl FnMut(Side) -> Result<T, E>) -> Result<Self, E> {
        Ok(Self {
            dev: make(Side::Dev)?,
            base: make(Side::Base)?,
        })
    }
}

impl<T> Index<Side> for Sides<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Dev => &self.dev,
            Side::Base => &self.base,
        }
    }
}

impl<T> IndexMut<Side> for Sides<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Dev => &mut self.dev,
            Side::Base => &mut self.base,
        }
    }
}

/// One opening played with both colours.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The game in which dev has White, then the one in which it has Black.
    pub games: [Game; 2],
}

impl Pair {
    /// Each game with the colour that dev had in it.
    pub fn with_dev_color(&self) -> [(&Game, Color); 2] {
        [
            (&self.games[0], Color::White),
            (&self.games[1], Color::Black),
        ]
    }
}

/// A finished game as a worker reports it. It is unverified until the referee has replayed it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    /// The moves after the opening.
    pub plies: Vec<Ply>,
    /// Who won.
    pub outcome: Outcome,
    /// Why the game ended.
    pub ending: Ending,
    /// Present exactly when the ending is a fault.
    pub evidence: Option<Box<Evidence>>,
}

/// A move and what its engine said about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ply {
    /// The move, with castling written as the test's variant writes it.
    pub uci: UciMove,
    /// The last exact score of the first principal variation, from the mover's side.
    pub score: Option<Score>,
    /// The depth of that score; 0 if the engine gave none.
    pub depth: u16,
    /// The time that the move took.
    pub millis: u32,
}

/// An engine's opinion of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// An advantage in hundredths of a pawn.
    Centipawns(i32),
    /// Mate in this many moves; zero or negative if the engine is being mated.
    Mate(i32),
}

/// The result of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// This colour won.
    Won(Color),
    /// Neither did.
    Drawn,
}

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The side to move is mated.
    #[strum(to_string = "checkmate")]
    Checkmate,
    /// The side to move has no move.
    #[strum(to_string = "stalemate")]
    Stalemate,
    /// Neither side can mate.
    #[strum(to_string = "insufficient material")]
    InsufficientMaterial,
    /// A position stood for the third time.
    #[strum(to_string = "threefold repetition")]
    Repetition,
    /// Fifty moves went by with no capture or pawn move.
    #[strum(to_string = "fifty-move rule")]
    FiftyMoves,
    /// The [`ResignRule`](crate::ResignRule) was met.
    #[strum(to_string = "resignation")]
    Resignation,
    /// The [`DrawRule`](crate::DrawRule) was met.
    #[strum(to_string = "draw adjudication")]
    DrawAdjudication,
    /// The position is in the tablebases.
    #[strum(to_string = "tablebase adjudication")]
    Tablebase,
    /// The cap on moves was reached.
    #[strum(to_string = "move cap")]
    MoveCap,
    /// An engine ran out of time.
    #[strum(to_string = "time loss")]
    TimeLoss,
    /// An engine answered with something other than a legal move.
    #[strum(to_string = "illegal move")]
    IllegalMove,
    /// An engine's process ended.
    #[strum(to_string = "crash")]
    Crash,
    /// An engine stopped answering.
    #[strum(to_string = "stall")]
    Stall,
}

impl Ending {
    /// Whether an engine failed, as opposed to being outplayed.
    pub fn is_fault(self) -> bool {
        matches!(
            self,
            Self::TimeLoss | Self::IllegalMove | Self::Crash | Self::Stall
        )
    }
}

/// The most text that one game's evidence may hold.
pub(crate) const MAX_EVIDENCE_BYTES: usize = 128 * 1024;

/// What is needed to find out why an engine failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Evidence {
    /// The engine that failed.
    pub side: Side,
    /// One line on what happened, with the text of an illegal move or the size of an overrun.
    pub summary: String,
    /// The exit status or signal, if the process ended by itself.
    pub exit: Option<String>,
    /// The end of its standard error.
    pub stderr: String,
    /// The last UCI lines, marked `>` if sent and `<` if received.
    pub transcript: String,
    /// A shell command that gives the engine the same position and search again.
    pub replay: String,
}
