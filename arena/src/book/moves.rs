//! A move as people write it: SAN, long algebraic or UCI, with or without annotations.

use shakmaty::san::{San, SanError};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingSide, Chess, Move, Role};

/// From the furthest from a move to the nearest.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(crate) enum MoveError {
    #[error("is not a move")]
    Unreadable,
    #[error("is not a legal move in its position")]
    Illegal,
    #[error("could be more than one move; add the file or rank that the piece comes from")]
    Ambiguous,
}

/// The one legal move that `word` can mean.
pub(crate) fn read_move(word: &str, position: &Chess) -> Result<Move, MoveError> {
    let word = word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    let word = word.strip_suffix("e.p").unwrap_or(word);
    if let Some(mv) = (word.parse().ok()).and_then(|san: San| san.to_move(position).ok()) {
        return Ok(mv);
    }
    let bare = word.replace(['-', '–', 'x', ':', '='], "");
    if let Ok(uci @ UciMove::Normal { .. }) = bare.to_ascii_lowercase().parse()
        && let Ok(mv) = uci.to_move(position)
    {
        return Ok(mv);
    }
    let san = loose_san(&bare).ok_or(MoveError::Unreadable)?;
    match san.to_move(position) {
        Err(SanError::IllegalSan) => as_capture(san).to_move(position),
        result => result,
    }
    .map_err(|error| match error {
        SanError::IllegalSan => MoveError::Illegal,
        SanError::AmbiguousSan => MoveError::Ambiguous,
    })
}

/// Reads SAN from which all punctuation has been taken.
fn loose_san(bare: &str) -> Option<San> {
    if bare.chars().all(|c| matches!(c, 'O' | 'o' | '0')) {
        return match bare.len() {
            2 => Some(San::Castle(CastlingSide::KingSide)),
            3 => Some(San::Castle(CastlingSide::QueenSide)),
            _ => None,
        };
    }
    let squares = bare.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    match &bare[squares.len()..] {
        "" => bare.parse().ok(),
        promotion => format!("{squares}={promotion}").parse().ok(),
    }
}

/// A pawn move that names no file stays a push: `e5` never means `dxe5`.
fn as_capture(mut san: San) -> San {
    if let San::Normal {
        role,
        file,
        capture,
        ..
    } = &mut san
    {
        *capture = *role != Role::Pawn || file.is_some();
    }
    san
}
