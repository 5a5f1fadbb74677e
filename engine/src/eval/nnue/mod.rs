//! An efficiently updatable neural network.
//!
//! Each side sees the board from its own home rank, mirrored so that its king is on the queen's
//! wing. What it sees is [`INPUTS`] bits, which become a sum for each neuron by the weights of the
//! bucket that its king is in. Each sum is clipped to 0..=1 and squared. One of [`BUCKETS`] output
//! layers, chosen by the number of pieces, weighs those of the side to move and those of the other.

mod accumulators;
mod compat;
mod file;

#[doc(hidden)]
pub use accumulators::HiddenLayer;
pub use compat::{Accumulators, HIDDEN, Network, Neurons, Output};
pub use file::NetworkError;
pub(crate) use file::{checksum, read_bytes};

/// A piece of either side, of any role, on any square.
pub const INPUTS: usize = 2 * ROLES * SQUARES;
/// The neurons of each side. A network with fewer is filled up with zeros.
#[doc(hidden)]
pub const WIDTH: usize = 512;
/// The output layers.
pub const BUCKETS: usize = 8;
/// What stands for 1 in the hidden layer.
pub const HIDDEN_ONE: i16 = 255;
/// What stands for 1 in an output weight. Its product with a neuron then fits 16 bits.
pub const OUTPUT_ONE: i16 = 64;
/// The centipawns for an output of 1, unless a network's file gives another number. The output is
/// the logit of the expected score.
pub const CENTIPAWNS: i32 = 250;
/// The same as a [`Weights::scale`].
#[doc(hidden)]
#[expect(clippy::cast_possible_truncation, reason = "it is small")]
pub const USUAL_SCALE: u16 = CENTIPAWNS as u16;
/// On a board, kings included.
#[doc(hidden)]
pub const MAX_PIECES: usize = 32;

const ROLES: usize = 6;
const SQUARES: usize = 64;
const FILES: usize = 8;

/// A value for each neuron, aligned for vector instructions.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(64))]
pub struct Row(pub [i16; WIDTH]);

/// The bucket for each square of the queen's wing that the viewer's king may be on, rank by rank.
#[doc(hidden)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct KingBuckets(pub [u8; SQUARES / 2]);

/// A quantised network.
#[doc(hidden)]
#[derive(Clone, PartialEq, Eq)]
pub struct Weights {
    /// How much of each row is used.
    pub neurons: usize,
    /// The centipawns for an output of 1.
    pub scale: u16,
    pub king_buckets: KingBuckets,
    /// By the king's bucket and then by [`input`], in [`HIDDEN_ONE`].
    pub inputs: Vec<Row>,
    /// The sums of an empty board.
    pub biases: Row,
    /// By [`bucket`], for the side to move and then the other; from -128 to 127, in [`OUTPUT_ONE`].
    pub outputs: [[Row; 2]; BUCKETS],
    /// In [`HIDDEN_ONE`] times [`OUTPUT_ONE`].
    pub output_biases: [i16; BUCKETS],
}

impl Row {
    /// The values, followed by zeros.
    pub fn padded(values: impl IntoIterator<Item = i16>) -> Self {
        let mut row = [0; WIDTH];
        (row.iter_mut().zip(values)).for_each(|(place, value)| *place = value);
        Self(row)
    }
}

impl KingBuckets {
    /// The number of buckets.
    pub fn count(&self) -> usize {
        self.0.iter().max().map_or(0, |&last| usize::from(last) + 1)
    }

    /// The bucket of a king, whose square counts as for [`input`].
    #[inline]
    pub fn of(&self, king: usize) -> usize {
        let file = (king % FILES).min(FILES - 1 - king % FILES);
        self.0[king / FILES * (FILES / 2) + file].into()
    }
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
