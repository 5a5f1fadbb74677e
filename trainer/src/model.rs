//! What can be trained, and the loss that training makes small.

use bulletformat::{BulletFormat, ChessBoard};
use elomill_engine::eval::nnue::CENTIPAWNS;
use fastrand::Rng;

/// Weights that are used, and so updated, together.
pub type Row<const WIDTH: usize> = [f32; WIDTH];

/// A function from a position to the logit of the mover's expected score. Its weights are rows, of
/// which a position uses few.
pub trait Model<const WIDTH: usize>: Sync {
    /// A position, as the model reads it.
    type Input: Sync;
    /// What the forward pass leaves to the backward one.
    type Trace;

    /// Weights are held within plus or minus this, so that they can be exported.
    const LIMIT: f32;

    /// The weights before any training.
    fn initial(&self, rng: &mut Rng) -> Vec<Row<WIDTH>>;

    /// None for a position that the model has nothing to learn from.
    fn input(&self, board: ChessBoard) -> Option<Self::Input>;

    fn forward(&self, weights: &[Row<WIDTH>], input: &Self::Input) -> (f32, Self::Trace);

    /// Adds the output's derivative by each weight, times `slope`, to `gradient`.
    fn backward(
        &self,
        weights: &[Row<WIDTH>],
        trace: &Self::Trace,
        input: &Self::Input,
        slope: f32,
        gradient: &mut Gradient<WIDTH>,
    );

    /// The file that the engine takes.
    fn export(&self, weights: &[Row<WIDTH>]) -> Vec<u8>;

    /// The squared error of the expected score.
    fn loss(&self, weights: &[Row<WIDTH>], input: &Self::Input, target: f32) -> f32 {
        (sigmoid(self.forward(weights, input).0) - target).powi(2)
    }

    /// Returns the loss, and adds its derivatives to `gradient`.
    fn learn(
        &self,
        weights: &[Row<WIDTH>],
        input: &Self::Input,
        target: f32,
        gradient: &mut Gradient<WIDTH>,
    ) -> f32 {
        let (logit, trace) = self.forward(weights, input);
        let expected = sigmoid(logit);
        let error = expected - target;
        let slope = 2.0 * error * expected * (1.0 - expected);
        self.backward(weights, &trace, input, slope, gradient);
        error.powi(2)
    }
}

/// A position, and the mover's expected score in it.
pub struct Sample<Input> {
    pub input: Input,
    pub target: f32,
}

/// Blends what the engine thought of a position with how its game ended.
pub fn target(board: &ChessBoard, result_share: f32) -> f32 {
    let predicted = sigmoid(f32::from(board.score) / CENTIPAWNS as f32);
    predicted + result_share * (board.result() - predicted)
}

/// A weight in fixed point, where `one` stands for 1.
#[expect(clippy::cast_possible_truncation, reason = "weights are held in range")]
pub fn quantise(weight: f32, one: f32) -> i16 {
    (weight * one).round() as i16
}

fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// The derivative by each weight. It tracks the rows that were touched, so that a step skips the
/// rest.
pub struct Gradient<const WIDTH: usize> {
    rows: Vec<Row<WIDTH>>,
    is_touched: Vec<bool>,
}

impl<const WIDTH: usize> Gradient<WIDTH> {
    pub fn new(rows: usize) -> Self {
        Self {
            rows: vec![[0.0; WIDTH]; rows],
            is_touched: vec![false; rows],
        }
    }

    pub fn add(&mut self, row: usize, values: &Row<WIDTH>) {
        self.is_touched[row] = true;
        add_to(&mut self.rows[row], values);
    }

    /// Clears a row, and returns what it held if it was touched.
    pub fn take(&mut self, row: usize) -> Option<Row<WIDTH>> {
        std::mem::take(&mut self.is_touched[row])
            .then(|| std::mem::replace(&mut self.rows[row], [0.0; WIDTH]))
    }
}

#[inline]
pub fn add_to<const WIDTH: usize>(sums: &mut Row<WIDTH>, values: &Row<WIDTH>) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}
