//! The rules of chess, in the order in which fastchess applies them.

use elomill_arena::{Variant, with_rook_files};
use shakmaty::{Chess, EnPassantMode, Move, Position, fen::Fen};

/// A way for a game to end by the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Checkmate,
    Stalemate,
    FiftyMoves,
    Material,
    Repetition,
}

/// A position and those before it.
pub struct Board {
    positions: Vec<Chess>,
}

impl Board {
    pub fn new(start: Chess) -> Self {
        Self {
            positions: vec![start],
        }
    }

    pub fn plies(&self) -> usize {
        self.positions.len() - 1
    }

    pub fn position(&self) -> &Chess {
        self.after(self.plies())
    }

    pub fn after(&self, plies: usize) -> &Chess {
        &self.positions[plies]
    }

    pub fn play(&mut self, mv: Move) {
        let last = self.plies();
        self.positions.extend_from_within(last..);
        self.positions[last + 1].play_unchecked(mv);
    }

    pub fn go_back_to(&mut self, plies: usize) {
        self.positions.truncate(plies + 1);
    }

    pub fn end(&self) -> Option<End> {
        let position = self.position();
        let is_stuck = position.legal_moves().is_empty();
        if is_stuck && position.is_check() {
            return Some(End::Checkmate);
        }
        self.draw_with_moves_left()
            .or(is_stuck.then_some(End::Stalemate))
    }

    /// [`Self::end`] for a caller that knows of a legal move, which saves generating them.
    pub fn draw_with_moves_left(&self) -> Option<End> {
        let position = self.position();
        let reversible = position.halfmoves() as usize;
        let same_turn = self.positions.iter().rev().take(reversible + 1).step_by(2);
        if reversible >= 100 {
            Some(End::FiftyMoves)
        } else if position.board().occupied().count() <= 4 && position.is_insufficient_material() {
            // With three or more bishops on one colour, fastchess plays on.
            Some(End::Material)
        } else {
            let is_third = reversible >= 8 && same_turn.filter(|&old| old == position).count() >= 3;
            is_third.then_some(End::Repetition)
        }
    }
}

pub fn fen(position: &Chess, variant: Variant) -> String {
    let fen = Fen::from_position(position, EnPassantMode::Legal);
    match variant {
        Variant::Standard => fen.to_string(),
        Variant::Chess960 => with_rook_files(&fen),
    }
}
