//! Why the referee refuses a pair.

use shakmaty::uci::UciMove;

use crate::record::MAX_EVIDENCE_BYTES;
use crate::{Ending, Side};

/// A game that cannot have gone as it was reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in the game with {white} as White, {flaw}")]
#[non_exhaustive]
pub struct InvalidGame {
    /// The engine that had White in that game.
    pub white: Side,
    /// What does not hold.
    pub flaw: Flaw,
}

/// What is wrong with a reported game. Plies are counted from the end of the opening.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// The move of this ply is illegal, or not in the variant's notation.
    #[error("ply {0} ({1}) is illegal")]
    IllegalMove(usize, UciMove),
    /// Moves follow the end of the game, which came after this many plies.
    #[error("play went on after it had ended by {1} at ply {0}")]
    PlayedOn(usize, Ending),
    /// The moves stop although no rule ends the game.
    #[error("the reported {0} did not occur")]
    Unfinished(Ending),
    /// The game ended in this way, not in the reported one.
    #[error("the real ending was {0}")]
    WrongEnding(Ending),
    /// The outcome is not the one that follows from this ending.
    #[error("the reported result does not follow from the {0}")]
    WrongOutcome(Ending),
    /// The evidence names this engine, which was not the one to move.
    #[error("{0} is blamed for a fault, but it was not to move")]
    WrongCulprit(Side),
    /// A fault has no evidence, or another ending has some.
    #[error("evidence must come with a fault and with nothing else")]
    MisplacedEvidence,
    /// The evidence is larger than the runner ever makes it.
    #[error("the evidence exceeds {MAX_EVIDENCE_BYTES} bytes")]
    OversizedEvidence,
}
