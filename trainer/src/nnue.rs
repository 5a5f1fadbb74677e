//! The engine's network in floating point. Its rows are the weights of each input, the hidden
//! biases, the weights of each bucket for either side, and one row with the buckets' biases.

use std::array;

use bulletformat::ChessBoard;
use elomill_engine::eval::nnue::{
    self, BUCKETS, HIDDEN, HIDDEN_ONE, INPUTS, Network, Neurons, OUTPUT_ONE, Output,
};
use fastrand::Rng;

use crate::data::{FLIP, OPPONENTS};
use crate::model::{Gradient, Model, Row, add_to, quantise};

const HIDDEN_BIASES: usize = INPUTS;
const OUTPUT_WEIGHTS: usize = HIDDEN_BIASES + 1;
const OUTPUT_BIASES: usize = OUTPUT_WEIGHTS + 2 * BUCKETS;

/// The first weights lie within plus or minus this.
const INITIAL_SPREAD: f32 = 0.05;
/// A positive bias starts most neurons above the clipping at zero, where they have a gradient.
const INITIAL_BIAS: f32 = 0.15;
/// The number of partial sums. The compiler may not reorder float additions, so it could not
/// vectorise a single sum.
const LANES: usize = 16;

pub struct Nnue;

impl Model<HIDDEN> for Nnue {
    type Input = ChessBoard;
    /// The clipped sums of the mover and of the other side.
    type Trace = [Row<HIDDEN>; 2];

    const LIMIT: f32 = i8::MAX as f32 / OUTPUT_ONE as f32;

    fn initial(&self, rng: &mut Rng) -> Vec<Row<HIDDEN>> {
        let mut random = || array::from_fn(|_| INITIAL_SPREAD * (2.0 * rng.f32() - 1.0));
        let mut weights: Vec<_> = (0..OUTPUT_BIASES).map(|_| random()).collect();
        weights[HIDDEN_BIASES] = [INITIAL_BIAS; HIDDEN];
        // All buckets start with the same weights, so that their gradients for the shared hidden
        // layer do not pull against each other.
        for row in OUTPUT_WEIGHTS + 2..OUTPUT_BIASES {
            weights[row] = weights[row - 2];
        }
        weights.push([0.0; HIDDEN]);
        weights
    }

    fn input(&self, board: ChessBoard) -> Option<ChessBoard> {
        Some(board)
    }

    fn forward(&self, weights: &[Row<HIDDEN>], board: &ChessBoard) -> (f32, Self::Trace) {
        let mut neurons = [weights[HIDDEN_BIASES]; 2];
        for rows in inputs(board) {
            add_to(&mut neurons[0], &weights[rows[0]]);
            add_to(&mut neurons[1], &weights[rows[1]]);
        }
        let (bucket, mut lanes) = (bucket(board), [0.0; LANES]);
        for (side, neurons) in neurons.iter_mut().enumerate() {
            *neurons = neurons.map(|sum| sum.clamp(0.0, 1.0));
            let outputs = weights[output_row(bucket, side)].as_chunks::<LANES>().0;
            for (neurons, outputs) in neurons.as_chunks::<LANES>().0.iter().zip(outputs) {
                add_to(
                    &mut lanes,
                    &array::from_fn(|i| neurons[i] * neurons[i] * outputs[i]),
                );
            }
        }
        (
            weights[OUTPUT_BIASES][bucket] + lanes.iter().sum::<f32>(),
            neurons,
        )
    }

    fn backward(
        &self,
        weights: &[Row<HIDDEN>],
        neurons: &Self::Trace,
        board: &ChessBoard,
        slope: f32,
        gradient: &mut Gradient<HIDDEN>,
    ) {
        let bucket = bucket(board);
        let mut by_bias = [0.0; HIDDEN];
        by_bias[bucket] = slope;
        gradient.add(OUTPUT_BIASES, &by_bias);
        let by_sum = [0, 1].map(|side| {
            let (neurons, row) = (&neurons[side], output_row(bucket, side));
            gradient.add(row, &neurons.map(|neuron| slope * neuron * neuron));
            let mut by_sum = weights[row];
            for (weight, &neuron) in by_sum.iter_mut().zip(neurons) {
                *weight *= if neuron < 1.0 {
                    2.0 * slope * neuron
                } else {
                    0.0
                };
            }
            gradient.add(HIDDEN_BIASES, &by_sum);
            by_sum
        });
        for rows in inputs(board) {
            gradient.add(rows[0], &by_sum[0]);
            gradient.add(rows[1], &by_sum[1]);
        }
    }

    fn export(&self, weights: &[Row<HIDDEN>]) -> Vec<u8> {
        let [hidden_one, output_one] = [HIDDEN_ONE, OUTPUT_ONE].map(f32::from);
        let row = |row: usize, one| Neurons(weights[row].map(|weight| quantise(weight, one)));
        let network = Network {
            inputs: Box::new(array::from_fn(|input| row(input, hidden_one))),
            biases: row(HIDDEN_BIASES, hidden_one),
            outputs: array::from_fn(|bucket| Output {
                weights: [0, 1].map(|side| row(output_row(bucket, side), output_one)),
                bias: quantise(weights[OUTPUT_BIASES][bucket], hidden_one * output_one),
            }),
        };
        network.to_bytes()
    }
}

/// The input that each piece sets for the mover, and for the other side.
fn inputs(board: &ChessBoard) -> impl Iterator<Item = [usize; 2]> {
    let kings = [board.our_ksq(), board.opp_ksq()].map(usize::from);
    board.into_iter().map(move |(piece, square)| {
        let (is_movers, role) = (piece < OPPONENTS, usize::from(piece % OPPONENTS));
        [
            nnue::input(is_movers, role, square.into(), kings[0]),
            nnue::input(!is_movers, role, (square ^ FLIP).into(), kings[1]),
        ]
    })
}

fn bucket(board: &ChessBoard) -> usize {
    nnue::bucket(board.occ.count_ones() as usize)
}

fn output_row(bucket: usize, side: usize) -> usize {
    OUTPUT_WEIGHTS + 2 * bucket + side
}

#[cfg(test)]
mod tests {
    use elomill_engine::chess::Position;
    use elomill_engine::eval::nnue::{Accumulators, CENTIPAWNS};

    use super::*;

    #[test]
    fn the_engine_computes_from_the_export_what_the_trainer_does() {
        let mut rng = Rng::with_seed(1);
        // Weights that quantise exactly, and are large enough to clip some neurons.
        let mut weights = Nnue.initial(&mut rng);
        for (number, row) in weights.iter_mut().enumerate() {
            let one = if number < OUTPUT_WEIGHTS {
                HIDDEN_ONE
            } else {
                OUTPUT_ONE
            };
            *row = row.map(|_| f32::from(rng.i8(-60..=60)) / f32::from(one));
        }
        let network = Network::from_bytes(&Nnue.export(&weights)).unwrap();
        let mut engine = Accumulators::new(&network, true);
        let mut position = Position::default();
        for _ in 0..300 {
            let board = format!("{position} | 0 | 0.5").parse().unwrap();
            let exact = Nnue.forward(&weights, &board).0 * CENTIPAWNS as f32;
            assert!(
                (engine.evaluate(&position) as f32 - exact).abs() < 1.1,
                "{position}"
            );
            let moves = position.legal_moves();
            position = rng
                .choice(moves.iter())
                .map_or_else(Position::default, |&mv| position.play(mv));
        }
    }
}
