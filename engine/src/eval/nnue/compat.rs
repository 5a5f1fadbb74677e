//! The released types for a network of 192 neurons with no king buckets. The engine itself uses
//! [`Weights`], which they convert to.

use std::{
    array,
    marker::PhantomData,
    path::Path,
    sync::{Arc, LazyLock},
};

use super::{
    BUCKETS, HiddenLayer, INPUTS, KingBuckets, NetworkError, Row, USUAL_SCALE, Weights, file,
};
use crate::chess::Position;

/// The neurons of each side in a [`Network`].
pub const HIDDEN: usize = 192;

/// A value for each neuron.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub struct Neurons(pub [i16; HIDDEN]);

/// One output layer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// For the side to move, then the other; each from -128 to 127, in [`super::OUTPUT_ONE`].
    pub weights: [Neurons; 2],
    /// In [`super::HIDDEN_ONE`] times [`super::OUTPUT_ONE`].
    pub bias: i16,
}

/// The quantised weights of a network with [`HIDDEN`] neurons and no king buckets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network {
    /// By [`super::input`], in [`super::HIDDEN_ONE`].
    pub inputs: Box<[Neurons; INPUTS]>,
    /// The sums of an empty board.
    pub biases: Neurons,
    /// By [`super::bucket`].
    pub outputs: [Output; BUCKETS],
}

/// The hidden layer of a network, for the positions that it has seen last.
pub struct Accumulators<'a>(HiddenLayer, PhantomData<&'a Network>);

impl Network {
    /// The one that is embedded in the binary if it has this shape, or else that of release 0.1.0.
    pub fn built_in() -> Result<Arc<Self>, NetworkError> {
        static READ: LazyLock<Result<Arc<Network>, NetworkError>> = LazyLock::new(|| {
            let network = Network::from_bytes(file::BUILT_IN).or_else(|_| {
                Weights::built_in()?;
                Network::from_bytes(include_bytes!("../../../first.nnue"))
            });
            network.map(Arc::new)
        });
        READ.clone()
    }

    /// Reads a file, but no more of it than a network could be.
    pub fn read(path: &Path) -> Result<Self, NetworkError> {
        Self::from_bytes(&file::read_bytes(path)?)
    }

    /// Checks and reads the content of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NetworkError> {
        let weights = Weights::parse(bytes, 1, HIDDEN..=HIDDEN)?;
        let neurons = |row: &Row| Neurons(array::from_fn(|neuron| row.0[neuron]));
        Ok(Self {
            inputs: Box::new(array::from_fn(|input| neurons(&weights.inputs[input]))),
            biases: neurons(&weights.biases),
            outputs: array::from_fn(|bucket| Output {
                weights: weights.outputs[bucket].each_ref().map(neurons),
                bias: weights.output_biases[bucket],
            }),
        })
    }

    /// The content of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_weights().to_bytes()
    }

    pub(crate) fn to_weights(&self) -> Arc<Weights> {
        let (row, outputs) = (|it: Neurons| Row::padded(it.0), self.outputs.each_ref());
        Arc::new(Weights {
            neurons: HIDDEN,
            scale: USUAL_SCALE,
            king_buckets: KingBuckets::default(),
            inputs: self.inputs.iter().copied().map(row).collect(),
            biases: row(self.biases),
            outputs: outputs.map(|output| output.weights.map(row)),
            output_biases: outputs.map(|output| output.bias),
        })
    }
}

impl<'a> Accumulators<'a> {
    /// The accumulators of an empty board.
    pub fn new(network: &'a Network, allows_avx2: bool) -> Self {
        let layer = HiddenLayer::new(network.to_weights(), allows_avx2);
        Self(layer, PhantomData)
    }

    /// How good the position is for the side to move, in centipawns.
    pub fn evaluate(&mut self, position: &Position) -> i32 {
        self.0.evaluate(position)
    }
}
