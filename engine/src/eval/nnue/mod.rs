//! An efficiently updatable neural network.
//!
//! Each side sees the board from its own home rank, mirrored so that its king is on the queen's
//! wing. What it sees is [`INPUTS`] bits, which the same weights turn into [`HIDDEN`] sums for either
//! side. Each sum is clipped to 0..=1 and squared. One of [`BUCKETS`] output layers, chosen by the
//! number of pieces, weighs those of the side to move and those of the other.

mod accumulators;
mod file;

pub use accumulators::Accumulators;
pub use file::NetworkError;

/// A piece of either side, of any role, on any square.
pub const INPUTS: usize = 2 * ROLES * SQUARES;
/// The neurons of each side.
pub const HIDDEN: usize = 192;
/// The output layers.
pub const BUCKETS: usize = 8;
/// What stands for 1 in the hidden layer.
pub const HIDDEN_ONE: i16 = 255;
/// What stands for 1 in an output weight. Its product with a neuron then fits 16 bits.
pub const OUTPUT_ONE: i16 = 64;
/// The centipawns for an output of 1. The output is the logit of the expected score.
pub const CENTIPAWNS: i32 = 250;

const ROLES: usize = 6;
const SQUARES: usize = 64;
const FILES: usize = 8;
const MAX_PIECES: usize = 32;

/// A value for each neuron, aligned for vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub struct Neurons(pub [i16; HIDDEN]);

/// One output layer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// For the side to move, then the other; each from -128 to 127, in [`OUTPUT_ONE`].
    pub weights: [Neurons; 2],
    /// In [`HIDDEN_ONE`] times [`OUTPUT_ONE`].
    pub bias: i16,
}

/// The quantised weights.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network {
    /// By [`input`], in [`HIDDEN_ONE`].
    pub inputs: Box<[Neurons; INPUTS]>,
    /// The sums of an empty board.
    pub biases: Neurons,
    /// By [`bucket`].
    pub outputs: [Output; BUCKETS],
}

/// The input that a piece sets. Roles count from the pawn, and the piece's `square` and that of the
/// viewer's `king` from the left end of the viewer's home rank, as White sees the files.
#[inline]
pub const fn input(is_viewers: bool, role: usize, square: usize, king: usize) -> usize {
    let mirror = if is_mirrored(king) { FILES - 1 } else { 0 };
    (!is_viewers as usize * ROLES + role) * SQUARES + (square ^ mirror)
}

/// The output layer for a board with so many pieces, kings included.
#[inline]
pub fn bucket(pieces: usize) -> usize {
    (pieces.clamp(1, MAX_PIECES) - 1) / (MAX_PIECES / BUCKETS)
}

const fn is_mirrored(king: usize) -> bool {
    king % FILES >= FILES / 2
}
