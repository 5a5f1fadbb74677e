//! Counting move sequences, to check and time the move generator.

use super::{Bitboard, Move, Position, Square, Wanted, movegen::Sink};

/// The number of legal sequences of exactly `depth` plies.
pub fn perft(position: &Position, depth: u8) -> u64 {
    match depth {
        0 => 1,
        1 => {
            let mut counter = Counter(0);
            position.generate(Wanted::All, &mut counter);
            counter.0.into()
        }
        _ => position
            .legal_moves()
            .iter()
            .map(|&mv| perft(&position.play(mv), depth - 1))
            .sum(),
    }
}

struct Counter(u32);

impl Sink for Counter {
    fn push(&mut self, _: Move) {
        self.0 += 1;
    }

    fn push_plain(&mut self, _: Square, targets: Bitboard) {
        self.0 += targets.0.count_ones();
    }

    fn push_pawns(&mut self, targets: Bitboard, _: isize) {
        self.0 += targets.0.count_ones();
    }
}
