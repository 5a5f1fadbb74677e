//! The position that a pair of games starts from.

use serde::{Deserialize, Serialize};
use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position, fen::Fen};

/// The rules of castling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Variant {
    /// Orthodox chess.
    #[default]
    Standard,
    /// Chess960, with equal or different back ranks.
    Chess960,
}

impl Variant {
    /// How castling is written in this variant.
    pub fn castling_mode(self) -> CastlingMode {
        CastlingMode::from_chess960(self == Self::Chess960)
    }
}

/// A legal position and the legal book moves that follow it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Opening {
    start: Chess,
    moves: Vec<Move>,
}

/// A book move that cannot be played.
#[derive(Debug, thiserror::Error)]
#[error("book move {0} is illegal")]
pub struct IllegalOpening(Move);

impl Opening {
    /// Checks that `moves` can be played from `start`.
    pub fn new(start: Chess, moves: Vec<Move>) -> Result<Self, IllegalOpening> {
        moves.iter().try_fold(start.clone(), |position, &mv| {
            position.play(mv).map_err(|_| IllegalOpening(mv))
        })?;
        Ok(Self { start, moves })
    }

    /// The position before the book moves.
    pub fn start(&self) -> &Chess {
        &self.start
    }

    /// The book moves; none for an opening that was given as a position.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The position in which the engines take over.
    pub fn position(&self) -> Chess {
        let mut position = self.start.clone();
        for &mv in &self.moves {
            position.play_unchecked(mv);
        }
        position
    }

    /// [`Self::position`] as a FEN.
    pub fn fen(&self) -> String {
        Fen::from_position(&self.position(), EnPassantMode::Legal).to_string()
    }
}

impl From<Chess> for Opening {
    fn from(start: Chess) -> Self {
        let moves = Vec::new();
        Self { start, moves }
    }
}
