//! Correction history: how far searches have differed from the evaluation in positions with the
//! same pawns, or with the same pieces of one side.

use super::{Params, history_tables::apply_bonus, score::Score};
use crate::{
    chess::{Color, Position, Role},
    random::{self, Random},
};

const SLOTS: usize = 1 << 14;
/// The pawns, White's other pieces and Black's.
const KEYS: usize = 3;
const LIMIT: i32 = 1024;
/// One search moves a value by at most this.
const MAX_STEP: i32 = LIMIT / 4;
/// The depth of a search whose error counts in full.
const FULL_DEPTH: i32 = 8;

/// Multiplies Black's pawns in the key, so that it differs when a pawn changes colour. It is odd so
/// that no bit is lost.
const ODD: u64 = Random::new(3).bits() | 1;

/// Indexed by the side to move, the kind of key, and the key's hash.
pub struct Corrections(Vec<i16>);

impl Corrections {
    pub fn new() -> Self {
        Self(vec![0; Color::ALL.len() * KEYS * SLOTS])
    }

    pub fn clear(&mut self) {
        self.0.fill(0);
    }

    /// What to add to the evaluation.
    pub fn of(&self, position: &Position, params: &Params) -> Score {
        let [pawns, white, black] = slots(position).map(|slot| i32::from(self.0[slot]));
        (pawns * params.pawn_correction + (white + black) * params.piece_correction) / LIMIT
    }

    /// Takes note that a search to `depth` came out `error` above the corrected evaluation.
    pub fn learn(&mut self, position: &Position, error: Score, depth: i32) {
        let step = (error * depth / FULL_DEPTH).clamp(-MAX_STEP, MAX_STEP);
        for slot in slots(position) {
            apply_bonus(&mut self.0[slot], step, LIMIT);
        }
    }
}

fn slots(position: &Position) -> [usize; KEYS] {
    let [white, black] = Color::ALL.map(|color| position.side(color).0);
    let pawns = position.all(Role::Pawn).0;
    let keys = [
        (pawns & white).wrapping_add((pawns & black).wrapping_mul(ODD)),
        white & !pawns,
        black & !pawns,
    ];
    let first = position.turn() as usize * KEYS;
    std::array::from_fn(|key| {
        (first + key) * SLOTS + random::scale(Random::new(keys[key]).bits(), SLOTS)
    })
}
