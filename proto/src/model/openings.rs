//! Where the games of a pair start.

use serde::Serialize;

use crate::validate::line;
use crate::{Invalid, v1::setup};

/// How games get their openings. An engine that plays itself would repeat a game with the colours
/// changed, so in self-play each game has its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
