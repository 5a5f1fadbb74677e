//! The engine's network in floating point. Its rows are the weights of each input for each king
//! bucket, the hidden biases, the weights of each output layer for either side, and one row with
//! those layers' biases.

use std::array;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use bulletformat::ChessBoard;
use elomill_arena::OutputFile;
use elomill_engine::eval::nnue::{
    self, BUCKETS, HIDDEN_ONE, INPUTS, KingBuckets, MAX_PIECES, OUTPUT_ONE, Weights,
};
use fastrand::Rng;

use crate::data::{FLIP, OPPONENTS};
use crate::evaluation;
use crate::model::{Gradient, Model, Row, add_to, quantise};

/// The king in the corner, elsewhere at home, on the second rank, and further up.
const FOUR_BUCKETS: KingBuckets = KingBuckets([
    0, 0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3,
]);
/// The first weights lie within plus or minus this.
const INITIAL_SPREAD: f32 = 0.05;
/// A positive bias starts most neurons above the clipping at zero, where they have a gradient.
const INITIAL_BIAS: f32 = 0.15;
/// The neurons that are worked on together, few enough to stay in the processor's registers.
const BLOCK: usize = 64;

#[derive(clap::Args)]
#[group(id = "network")]
pub struct Settings {
    #[command(flatten)]
    common: evaluation::Settings,
    /// The neurons of each side: 192, 320 or 512 [default: 192, or those of the network to start from]
    #[arg(long)]
    neurons: Option<usize>,
    /// Have four sets of weights, for where the king stands. They need more data
    #[arg(long)]
    king_buckets: bool,
    /// Start from this network, and keep its shape unless a larger one is asked for
    #[arg(long, value_name = "NETWORK")]
    from: Option<PathBuf>,
}

pub fn train(settings: &Settings) -> Result<()> {
    OutputFile::check_apart(&settings.common.run.out, &settings.from)?;
    let read = |path: &PathBuf| {
        Weights::read(path).with_context(|| format!("cannot start from {}", path.display()))
    };
    let earlier = settings.from.as_ref().map(read).transpose()?;
    let (least, buckets) = (earlier.as_ref())
        .map_or((nnue::HIDDEN, KingBuckets::default()), |it| {
            (it.neurons, it.king_buckets)
        });
    let neurons = settings.neurons.unwrap_or(least);
    ensure!(
        earlier.is_none() || neurons >= least,
        "the network to start from needs --neurons {least}"
    );
    let model = Nnue::new(
        if settings.king_buckets {
            FOUR_BUCKETS
        } else {
            buckets
        },
        earlier,
    );
    match neurons {
        192 => evaluation::train::<192, _>(&model, &settings.common),
        320 => evaluation::train::<320, _>(&model, &settings.common),
        nnue::WIDTH => evaluation::train::<{ nnue::WIDTH }, _>(&model, &settings.common),
        _ => bail!("--neurons takes 192, 320 or {}", nnue::WIDTH),
    }
}

pub struct Nnue {
    king_buckets: KingBuckets,
    earlier: Option<Weights>,
    /// The row of the hidden biases, which follows those of the inputs.
    hidden_biases: usize,
}

/// For the mover and for the other side.
pub struct Trace<const WIDTH: usize> {
    /// The clipped sums.
    neurons: [Row<WIDTH>; 2],
    /// The row of each piece, and then that of the hidden biases.
    rows: [[usize; MAX_PIECES + 1]; 2],
    row_count: usize,
}

impl Nnue {
    fn new(king_buckets: KingBuckets, earlier: Option<Weights>) -> Self {
        Self {
            king_buckets,
            earlier,
            hidden_biases: king_buckets.count() * INPUTS,
        }
    }

    fn output_row(&self, bucket: usize, side: usize) -> usize {
        self.hidden_biases + 1 + 2 * bucket + side
    }

    fn output_biases(&self) -> usize {
        self.output_row(BUCKETS, 0)
    }

    /// The rows that a position uses, for the mover and for the other side.
    fn rows(&self, board: &ChessBoard) -> [[usize; MAX_PIECES + 1]; 2] {
        let kings = [board.our_ksq(), board.opp_ksq()].map(usize::from);
        let first = kings.map(|king| self.king_buckets.of(king) * INPUTS);
        let mut rows = [[self.hidden_biases; MAX_PIECES + 1]; 2];
        for (number, (piece, square)) in board.into_iter().enumerate() {
            let (is_movers, role) = (piece < OPPONENTS, usize::from(piece % OPPONENTS));
            let flipped = (square ^ FLIP).into();
            rows[0][number] = first[0] + nnue::input(is_movers, role, square.into(), kings[0]);
            rows[1][number] = first[1] + nnue::input(!is_movers, role, flipped, kings[1]);
        }
        rows
    }
}

impl<const WIDTH: usize> Model<WIDTH> for Nnue {
    type Input = ChessBoard;
    type Trace = Trace<WIDTH>;

    const LIMIT: f32 = i8::MAX as f32 / OUTPUT_ONE as f32;

    fn initial(&self, rng: &mut Rng) -> Vec<Row<WIDTH>> {
        let mut random = || Row(array::from_fn(|_| INITIAL_SPREAD * (2.0 * rng.f32() - 1.0)));
        let mut weights: Vec<_> = (0..self.output_biases()).map(|_| random()).collect();
        weights[self.hidden_biases] = Row([INITIAL_BIAS; WIDTH]);
        // All buckets start with the same weights, so that their gradients for the weights that
        // they share do not pull against each other.
        for row in INPUTS..self.hidden_biases {
            weights[row] = weights[row - INPUTS];
        }
        for row in self.output_row(1, 0)..self.output_biases() {
            weights[row] = weights[row - 2];
        }
        weights.push(Row::ZERO);
        weights
    }

    fn inherit(&self, weights: &mut [Row<WIDTH>]) {
        let Some(earlier) = &self.earlier else { return };
        // New neurons keep their random inputs, but must not change the score yet.
        weights[self.output_row(0, 0)..].fill(Row::ZERO);
        let mut copy = |row: usize, values: &[i16], one: i16| {
            for (weight, &value) in weights[row].iter_mut().zip(values).take(earlier.neurons) {
                *weight = f32::from(value) / f32::from(one);
            }
        };
        for (ours, theirs) in self.king_buckets.0.into_iter().zip(earlier.king_buckets.0) {
            let [ours, theirs] = [ours, theirs].map(|bucket| usize::from(bucket) * INPUTS);
            for input in 0..INPUTS {
                copy(ours + input, &earlier.inputs[theirs + input].0, HIDDEN_ONE);
            }
        }
        copy(self.hidden_biases, &earlier.biases.0, HIDDEN_ONE);
        for (row, values) in (self.output_row(0, 0)..).zip(earlier.outputs.as_flattened()) {
            copy(row, &values.0, OUTPUT_ONE);
        }
        copy(
            self.output_biases(),
            &earlier.output_biases,
            HIDDEN_ONE * OUTPUT_ONE,
        );
    }

    fn scale(&self) -> u16 {
        self.earlier
            .as_ref()
            .map_or(nnue::USUAL_SCALE, |earlier| earlier.scale)
    }

    fn shape(&self) -> String {
        match self.king_buckets.count() {
            1 => String::new(),
            count => format!(" king buckets {count}"),
        }
    }

    fn input(&self, board: ChessBoard) -> Option<ChessBoard> {
        Some(board)
    }

    fn forward(&self, weights: &[Row<WIDTH>], board: &ChessBoard) -> (f32, Trace<WIDTH>) {
        let mut trace = Trace {
            neurons: [Row::ZERO; 2],
            rows: self.rows(board),
            row_count: board.occ.count_ones() as usize + 1,
        };
        // The compiler may not reorder float additions, so it could not vectorise a single sum.
        let (bucket, mut partial_sums) = (bucket(board), [0.0; BLOCK]);
        for (side, neurons) in trace.neurons.iter_mut().enumerate() {
            for (block, neurons) in neurons.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
                let part = |row: usize| &weights[row].as_chunks::<BLOCK>().0[block];
                let mut sums = [0.0; BLOCK];
                for &row in &trace.rows[side][..trace.row_count] {
                    add_to(&mut sums, part(row));
                }
                let outputs = part(self.output_row(bucket, side));
                for i in 0..BLOCK {
                    neurons[i] = sums[i].clamp(0.0, 1.0);
                    partial_sums[i] += neurons[i] * neurons[i] * outputs[i];
                }
            }
        }
        let bias = weights[self.output_biases()][bucket];
        (bias + partial_sums.iter().sum::<f32>(), trace)
    }

    fn backward(
        &self,
        weights: &[Row<WIDTH>],
        trace: &Trace<WIDTH>,
        board: &ChessBoard,
        slope: f32,
        gradient: &mut Gradient<WIDTH>,
    ) {
        let bucket = bucket(board);
        gradient.row(self.output_biases())[bucket] += slope;
        for (side, neurons) in trace.neurons.iter().enumerate() {
            let row = self.output_row(bucket, side);
            let (outputs, by_output, mut by_sum) = (&weights[row], gradient.row(row), Row::ZERO);
            for i in 0..WIDTH {
                let by_square = slope * neurons[i];
                by_output[i] += by_square * neurons[i];
                by_sum[i] = if neurons[i] < 1.0 {
                    2.0 * by_square * outputs[i]
                } else {
                    0.0
                };
            }
            for &row in &trace.rows[side][..trace.row_count] {
                add_to(gradient.row(row), &by_sum);
            }
        }
    }

    fn export(&self, weights: &[Row<WIDTH>], scale: u16) -> Vec<u8> {
        let [hidden_one, output_one] = [HIDDEN_ONE, OUTPUT_ONE].map(f32::from);
        let row = |row: usize, one| nnue::Row::padded(weights[row].map(|it| quantise(it, one)));
        let biases = row(self.output_biases(), hidden_one * output_one);
        let network = Weights {
            neurons: WIDTH,
            scale,
            king_buckets: self.king_buckets,
            inputs: (0..self.hidden_biases)
                .map(|input| row(input, hidden_one))
                .collect(),
            biases: row(self.hidden_biases, hidden_one),
            outputs: array::from_fn(|bucket| {
                [0, 1].map(|side| row(self.output_row(bucket, side), output_one))
            }),
            output_biases: array::from_fn(|bucket| biases.0[bucket]),
        };
        network.to_bytes()
    }
}

fn bucket(board: &ChessBoard) -> usize {
    nnue::bucket(board.occ.count_ones() as usize)
}

#[cfg(test)]
mod tests {
    use elomill_engine::chess::Position;
    use elomill_engine::eval::nnue::HiddenLayer;

    use super::*;

    const SCALE: u16 = 170;

    /// A network whose weights quantise exactly, and are large enough to clip some neurons.
    fn random<const WIDTH: usize>(model: &Nnue, rng: &mut Rng) -> Vec<Row<WIDTH>> {
        let mut weights = model.initial(rng);
        for (number, row) in weights.iter_mut().enumerate() {
            let one = if number <= model.hidden_biases {
                HIDDEN_ONE
            } else {
                OUTPUT_ONE
            };
            row.0 = row.map(|_| f32::from(rng.i8(-60..=60)) / f32::from(one));
        }
        weights
    }

    fn assert_alike<const WIDTH: usize>(model: &Nnue, weights: &[Row<WIDTH>], file: &[u8]) {
        let mut engine = HiddenLayer::new(Weights::from_bytes(file).unwrap().into(), true);
        let (mut rng, mut position) = (Rng::with_seed(1), Position::default());
        for _ in 0..300 {
            let board = format!("{position} | 0 | 0.5").parse().unwrap();
            let exact = model.forward(weights, &board).0 * f32::from(SCALE);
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

    #[test]
    fn the_engine_computes_from_the_export_what_the_trainer_does() {
        let model = Nnue::new(FOUR_BUCKETS, None);
        let weights = random::<{ nnue::WIDTH }>(&model, &mut Rng::with_seed(1));
        assert_alike(&model, &weights, &model.export(&weights, SCALE));
    }

    #[test]
    fn a_larger_network_starts_with_the_scores_of_the_one_that_it_inherits() {
        let small = Nnue::new(KingBuckets::default(), None);
        let file = small.export(&random::<192>(&small, &mut Rng::with_seed(1)), SCALE);
        let large = Nnue::new(FOUR_BUCKETS, Weights::from_bytes(&file).ok());
        let mut weights: Vec<Row<320>> = large.initial(&mut Rng::with_seed(2));
        large.inherit(&mut weights);
        assert_alike(&large, &weights, &file);
    }
}
