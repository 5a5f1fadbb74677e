//! What can be trained, and the loss that training makes small.

use std::ops::{Deref, DerefMut};

use bulletformat::{BulletFormat, ChessBoard};
use elomill_engine::eval::nnue::USUAL_SCALE;
use fastrand::Rng;

/// Weights that are used, and so updated, together. They are aligned, since a vector that spans two
/// cache lines takes twice as long to load or store.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub struct Row<const WIDTH: usize>(pub [f32; WIDTH]);

impl<const WIDTH: usize> Row<WIDTH> {
    pub const ZERO: Self = Self([0.0; WIDTH]);
}

impl<const WIDTH: usize> Deref for Row<WIDTH> {
    type Target = [f32; WIDTH];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<const WIDTH: usize> DerefMut for Row<WIDTH> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// What a run makes small: a loss on each sample, by weights in rows of which a sample uses few.
pub trait Objective<const WIDTH: usize, Sample>: Sync {
    /// Weights are held within plus or minus this, so that they can be exported.
    const LIMIT: f32;

    /// The weights that the run on these samples starts with.
    fn initial(&self, rng: &mut Rng, samples: &[Sample]) -> anyhow::Result<Vec<Row<WIDTH>>>;

    fn loss(&self, weights: &[Row<WIDTH>], sample: &Sample) -> f32;

    /// Returns the loss, and adds its derivatives to `gradient`.
    fn learn(&self, weights: &[Row<WIDTH>], sample: &Sample, gradient: &mut Gradient<WIDTH>)
    -> f32;

    /// The file that the engine takes.
    fn export(&self, weights: &[Row<WIDTH>]) -> Vec<u8>;
}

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

    /// Replaces the initial weights with what an earlier run has learned, if the model was given that.
    fn inherit(&self, _weights: &mut [Row<WIDTH>]) {}

    /// The centipawns for a logit of 1, unless the user gives another number.
    fn scale(&self) -> u16 {
        USUAL_SCALE
    }

    /// What a checkpoint must agree in besides the width: nothing, or text that begins with a space.
    fn shape(&self) -> String {
        String::new()
    }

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

    /// The file that the engine takes, in which a logit of 1 is `scale` centipawns.
    fn export(&self, weights: &[Row<WIDTH>], scale: u16) -> Vec<u8>;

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
pub fn target(board: &ChessBoard, scale: u16, result_share: f32) -> f32 {
    let predicted = expected_score(board.score, scale);
    predicted + result_share * (board.result() - predicted)
}

pub fn expected_score(centipawns: i16, scale: u16) -> f32 {
    sigmoid(f32::from(centipawns) / f32::from(scale))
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
            rows: vec![Row::ZERO; rows],
            is_touched: vec![false; rows],
        }
    }

    /// A row to add to.
    pub fn row(&mut self, row: usize) -> &mut Row<WIDTH> {
        self.is_touched[row] = true;
        &mut self.rows[row]
    }

    /// So many rows to add to.
    pub fn rows(&mut self, first: usize, count: usize) -> &mut [Row<WIDTH>] {
        self.is_touched[first..][..count].fill(true);
        &mut self.rows[first..][..count]
    }

    /// Clears a row, and returns what it held if it was touched.
    pub fn take(&mut self, row: usize) -> Option<Row<WIDTH>> {
        std::mem::take(&mut self.is_touched[row])
            .then(|| std::mem::replace(&mut self.rows[row], Row::ZERO))
    }
}

#[inline]
pub fn add_to<const WIDTH: usize>(sums: &mut [f32; WIDTH], values: &[f32; WIDTH]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}
