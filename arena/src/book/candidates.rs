//! Random positions for an engine to score, as candidates for a generated book.

use std::collections::HashSet;

use shakmaty::{Board, ByRole, Chess, Color, Move, Position};

use super::entry::{is_over, position_key};
use super::{chess960, permutation};
use crate::Variant;
use crate::rules::FIFTY_MOVES_IN_PLIES;

/// After this many random games in a row give no new position, the iterator ends.
const MAX_FAILED_TRIES: usize = 20_000;

const PIECE_VALUES: ByRole<usize> = ByRole {
    pawn: 1,
    knight: 3,
    bishop: 3,
    rook: 5,
    queen: 9,
    king: 0,
};

/// Distinct, playable, quiet positions, in an order that depends only on the seed.
pub(super) struct Candidates {
    variant: Variant,
    plies: u32,
    seed: u64,
    draws: u64,
    seen: HashSet<u64>,
}

impl Candidates {
    pub(super) fn new(variant: Variant, plies: u32, seed: u64) -> Self {
        Self {
            variant,
            plies,
            seed,
            draws: 0,
            seen: HashSet::new(),
        }
    }

    fn random_game(&mut self) -> Option<Chess> {
        let mut position = match self.variant {
            Variant::Standard => Chess::new(),
            Variant::Chess960 => chess960::start_position(self.below(chess960::START_POSITIONS)?)?,
        };
        for _ in 0..self.plies {
            if position.halfmoves() >= FIFTY_MOVES_IN_PLIES {
                return None;
            }
            let moves = position.legal_moves();
            position.play_unchecked(moves[self.below(moves.len())?]);
        }
        Some(position)
    }

    /// A random number below `bound`, unless that is zero.
    fn below(&mut self, bound: usize) -> Option<usize> {
        self.draws += 1;
        let number = permutation::hash(self.seed, self.draws).checked_rem(bound as u64)?;
        number.try_into().ok()
    }
}

impl Iterator for Candidates {
    type Item = Chess;

    fn next(&mut self) -> Option<Chess> {
        (0..MAX_FAILED_TRIES).find_map(|_| {
            let position = self.random_game()?;
            let is_fit = is_quiet(&position) && !is_over(&position);
            (is_fit && self.seen.insert(position_key(&position))).then_some(position)
        })
    }
}

/// A cheap filter before the search: material is level, and no capture wins any.
fn is_quiet(position: &Chess) -> bool {
    let board = position.board();
    material(board, Color::White) == material(board, Color::Black)
        && !position.is_check()
        && !position
            .capture_moves()
            .into_iter()
            .any(|capture| wins_material(position, capture))
}

fn material(board: &Board, color: Color) -> usize {
    let counts = board.material_side(color).zip(PIECE_VALUES);
    counts
        .into_iter()
        .map(|(count, value)| usize::from(count) * value)
        .sum()
}

fn wins_material(position: &Chess, capture: Move) -> bool {
    let board = position.board();
    let defenders = board.attacks_to(capture.to(), !position.turn(), board.occupied());
    defenders.is_empty()
        || capture
            .capture()
            .is_some_and(|victim| PIECE_VALUES.get(victim) > PIECE_VALUES.get(capture.role()))
}
