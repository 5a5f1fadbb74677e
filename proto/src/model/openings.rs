//! Where the games of a pair start.

use elomill_arena::{Book, BookError, Opening};
use serde::Serialize;

use crate::validate::line;
use crate::{Invalid, Setup, v1::setup};

/// How games get their openings. An engine that plays itself would repeat a game with the colours
/// changed, so in self-play each game has its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Openings {
    /// Both games of a pair start from one opening of the book.
    #[default]
    Paired,
    /// Each game has its own opening of the book.
    Single,
    /// Each game has its own opening, from the engine's `genfens` command.
    Genfens {
        /// Whether the engine is given openings of the book to start from.
        from_book: bool,
        /// Added to the command.
        arguments: String,
    },
}

impl Setup {
    /// The openings of a pair's games, unless the engine generates them.
    pub fn book_openings(&self, book: &Book, pair: u64) -> Result<Option<[Opening; 2]>, BookError> {
        let opening = |index| book.opening(self.seed, index);
        Ok(match self.openings {
            Openings::Paired => {
                let shared = opening(pair)?;
                Some([shared.clone(), shared])
            }
            Openings::Single => {
                let first = pair.wrapping_mul(2);
                Some([opening(first)?, opening(first + 1)?])
            }
            Openings::Genfens { .. } => None,
        })
    }
}

impl Openings {
    pub(super) fn decode(field: Option<setup::Openings>) -> Result<Self, Invalid> {
        Ok(match field {
            None => Self::Paired,
            Some(setup::Openings::Single(_)) => Self::Single,
            Some(setup::Openings::Genfens(genfens)) => Self::Genfens {
                from_book: genfens.from_book,
                arguments: line("genfens arguments", genfens.arguments)?,
            },
        })
    }

    pub(super) fn encode(self) -> Option<setup::Openings> {
        match self {
            Self::Paired => None,
            Self::Single => Some(setup::Openings::Single(setup::Single {})),
            Self::Genfens {
                from_book,
                arguments,
            } => Some(setup::Openings::Genfens(setup::Genfens {
                from_book,
                arguments,
            })),
        }
    }
}
