//! Evaluating a position by what has changed since the last one.
#![expect(
    clippy::inline_always,
    reason = "only what is inlined into `evaluate_with_avx2` is compiled for AVX2"
)]

use std::sync::Arc;

use super::{HIDDEN_ONE, INPUTS, OUTPUT_ONE, Row, WIDTH, Weights, bucket, input, is_mirrored};
use crate::chess::{Color, Position, Square};

static NO_PIECE: Row = Row([0; WIDTH]);

/// The hidden layer of a network, for the positions that it has seen last.
///
/// Positions that a search evaluates one after another differ in few pieces. Each accumulator
/// stores the position that it was last updated for, so playing or taking back a move needs no
/// update.
#[derive(Clone)]
pub struct HiddenLayer {
    weights: Arc<Weights>,
    /// Indexed by the king's bucket, by perspective, and by whether the board is mirrored.
    views: Vec<[[Accumulator; 2]; Color::ALL.len()]>,
    #[cfg(target_arch = "x86_64")]
    has_avx2: bool,
}

#[derive(Clone)]
struct Accumulator {
    sums: Row,
    seen: Position,
}

impl HiddenLayer {
    /// The accumulators of an empty board.
    pub fn new(weights: Arc<Weights>, allows_avx2: bool) -> Self {
        let empty = |_| Accumulator {
            sums: weights.biases,
            seen: Position::empty(0),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let _ = allows_avx2;
        Self {
            views: vec![
                Color::ALL.map(|_| std::array::from_fn(empty));
                weights.king_buckets.count()
            ],
            weights,
            #[cfg(target_arch = "x86_64")]
            has_avx2: allows_avx2
                && is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("popcnt"),
        }
    }

    /// How good the position is for the side to move, in centipawns.
    #[inline]
    pub fn evaluate(&mut self, position: &Position) -> i32 {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2 {
            #[expect(
                unsafe_code,
                reason = "no safe call can choose instructions at run time"
            )]
            // SAFETY: `new` has found that the processor has each of those features.
            return unsafe { self.evaluate_with_avx2(position) };
        }
        self.evaluate_portably(position)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn evaluate_with_avx2(&mut self, position: &Position) -> i32 {
        self.forward(position)
    }

    #[inline(never)]
    fn evaluate_portably(&mut self, position: &Position) -> i32 {
        self.forward(position)
    }

    /// The AVX2 and portable paths both compile this integer code, so their scores are equal.
    #[inline(always)]
    fn forward(&mut self, position: &Position) -> i32 {
        let (weights, turn) = (&*self.weights, position.turn());
        let output = bucket(position.occupied().0.count_ones() as usize);
        let mut sum = 0;
        for (perspective, outputs) in [turn, !turn].into_iter().zip(&weights.outputs[output]) {
            let king = position.king(perspective).seen_by(perspective).index();
            let king_bucket = weights.king_buckets.of(king);
            let accumulator =
                &mut self.views[king_bucket][perspective as usize][usize::from(is_mirrored(king))];
            accumulator.update(
                &weights.inputs[king_bucket * INPUTS..],
                perspective,
                position,
            );
            sum += i64::from(weighted_sum(&accumulator.sums, outputs));
        }
        let [hidden_one, output_one] = [HIDDEN_ONE, OUTPUT_ONE].map(i64::from);
        let logit = sum / hidden_one + i64::from(weights.output_biases[output]);
        let centipawns = logit * i64::from(weights.scale) / (hidden_one * output_one);
        i32::try_from(centipawns).unwrap_or_default()
    }
}

impl Accumulator {
    #[inline(always)]
    fn update(&mut self, inputs: &[Row], perspective: Color, position: &Position) {
        let king = position.king(perspective).index();
        let weights = |position: &Position, square: Square| {
            let role = position.role_at(square).map_or(0, |role| role as usize);
            let is_viewers = position.side(perspective).contains(square);
            &inputs[input(is_viewers, role, square.seen_by(perspective).index(), king)]
        };
        let changed = position.differences(&self.seen);
        let (gone, come) = (
            changed & self.seen.occupied(),
            changed & position.occupied(),
        );
        let mut old_rows = gone.into_iter().map(|square| weights(&self.seen, square));
        let mut new_rows = come.into_iter().map(|square| weights(position, square));
        // Most pieces that have gone have come somewhere else, so one pass does one of each.
        for _ in 0..gone.count().max(come.count()) {
            let old = old_rows.next().unwrap_or(&NO_PIECE);
            let new = new_rows.next().unwrap_or(&NO_PIECE);
            for (sum, (&old, &new)) in self.sums.0.iter_mut().zip(old.0.iter().zip(&new.0)) {
                *sum = sum.wrapping_sub(old).wrapping_add(new);
            }
        }
        self.seen.clone_from(position);
    }
}

/// The weighted sum of the squared neurons. The neuron is multiplied by the weight first, which
/// fits 16 bits, so that the rest compiles to one multiply-and-add instruction.
#[inline(always)]
fn weighted_sum(sums: &Row, weights: &Row) -> i32 {
    let mut total = 0_i32;
    for (&sum, &weight) in sums.0.iter().zip(&weights.0) {
        let neuron = sum.clamp(0, HIDDEN_ONE);
        total = total.wrapping_add(i32::from(neuron.wrapping_mul(weight)) * i32::from(neuron));
    }
    total
}
