//! A game that has been played.

use std::time::Duration;

use elomill_arena::Outcome;
use jiff::Zoned;
use shakmaty::{Color, Move};

use crate::board::Board;

pub struct Record {
    pub board: Board,
    /// Each move, and what the PGN says of it; nothing for a move from the book.
    pub moves: Vec<(Move, Option<String>)>,
    pub verdict: Verdict,
    pub began: Zoned,
    pub duration: Duration,
}

pub struct Verdict {
    pub outcome: Outcome,
    pub termination: Termination,
    /// Workers look for words such as `on time` and `disconnects` in this.
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Termination {
    Normal,
    Adjudication,
    #[strum(serialize = "time forfeit")]
    Time,
    /// With the text of the move, if there was any.
    #[strum(serialize = "illegal move")]
    Illegal(Option<String>),
    Abandoned,
}

impl Verdict {
    pub fn drawn(termination: Termination, cause: &str) -> Self {
        Self {
            outcome: Outcome::Drawn,
            termination,
            reason: format!("Draw by {cause}"),
        }
    }

    /// `suffix` follows the name of the winner's colour.
    pub fn won(winner: Color, termination: Termination, suffix: &str) -> Self {
        let reason = format!("{}{suffix}", color_name(winner));
        Self {
            outcome: Outcome::Won(winner),
            termination,
            reason,
        }
    }

    /// `suffix` follows the name of the loser's colour.
    pub fn lost(loser: Color, termination: Termination, suffix: &str) -> Self {
        Self {
            outcome: Outcome::Won(!loser),
            ..Self::won(loser, termination, suffix)
        }
    }

    pub fn result(&self) -> &'static str {
        match self.outcome {
            Outcome::Won(winner) => winner.fold_wb("1-0", "0-1"),
            Outcome::Drawn => "1/2-1/2",
        }
    }
}

pub fn color_name(color: Color) -> &'static str {
    color.fold_wb("White", "Black")
}
