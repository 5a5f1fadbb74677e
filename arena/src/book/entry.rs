//! The checks on a single opening, which need none of the others and so can run in parallel.

use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Position};

use super::{encoding, epd};
use crate::legal_move::has_legal_move;
use crate::rules::FIFTY_MOVES_IN_PLIES;
use crate::{Opening, Problem, Variant};

pub(super) enum Entry {
    /// The game is over before an engine can move.
    Finished,
    Playable {
        key: u64,
        packed: Vec<u8>,
    },
}

impl Entry {
    pub(super) fn new(line: u64, opening: &Opening) -> Result<Self, Problem> {
        let position = opening.position();
        let key = position_key(&position);
        if is_over(&position) || earlier_occurrences(opening, key) >= 2 {
            return Ok(Self::Finished);
        }
        let packed = encoding::encode(opening)
            .ok_or_else(|| Problem::new(line, "", "the position cannot be stored"))?;
        Ok(Self::Playable { key, packed })
    }
}

impl Opening {
    /// Reads a position in which a game can start, as a line of an EPD book is read, except that
    /// its castling rights must all be possible.
    pub fn from_fen(text: &str, variant: Variant) -> Result<Self, Problem> {
        let read = epd::position(1, text, variant)?;
        if read.lost_castling_right {
            let message = "has castling rights that do not fit its kings and rooks";
            return Err(Problem::new(1, text, message));
        }
        let position = read.position;
        if is_over(&position) {
            return Err(Problem::new(1, text, "is a game that is over"));
        }
        Ok(position.into())
    }

    /// Equal for openings that lead to the same position.
    pub fn key(&self) -> u64 {
        position_key(&self.position())
    }
}

/// Equal for positions that the repetition rule holds to be the same.
pub(super) fn position_key(position: &Chess) -> u64 {
    position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0
}

pub(super) fn is_over(position: &Chess) -> bool {
    position.halfmoves() >= FIFTY_MOVES_IN_PLIES
        || position.is_insufficient_material()
        || !has_legal_move(position)
}

/// How often the book moves passed through the position with `key`.
fn earlier_occurrences(opening: &Opening, key: u64) -> usize {
    let mut position = opening.start().clone();
    let keys = opening.moves().iter().map(|&mv| {
        let before = position_key(&position);
        position.play_unchecked(mv);
        before
    });
    keys.filter(|&earlier| earlier == key).count()
}
