//! A network for one input, as a list of terms. The engine adds them up, and the trainer goes
//! through them backwards, so a change to the network's design needs no change to the trainer.

use std::{iter, ops::Deref};

/// The neurons of a node, and the weights of a row.
pub const WIDTH: usize = 64;

/// A value for each neuron, aligned for vector instructions.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Vector(pub [f32; WIDTH]);

/// A part of a node's sum. `row` names weights, and `from` an earlier node, whose *activations* are
/// its neurons with the negative ones as zero.
#[derive(Clone, Copy)]
pub enum Term {
    /// The weights themselves.
    Row(u16),
    /// A node as it is.
    Copy(u16),
    /// Each activation times its own weight.
    Scaled { row: u16, from: u16 },
    /// Each activation times a whole row, of the [`WIDTH`] that begin at `row`.
    Dense { row: u16, from: u16 },
    /// Completes a node. Nodes are numbered in this order.
    End,
}

/// The terms of all nodes.
#[derive(Default)]
pub struct Graph {
    /// The first nodes, which have no terms.
    inputs: Vec<Vector>,
    pub terms: Vec<Term>,
    /// The nodes whose neurons add up to an output.
    pub outputs: Vec<usize>,
    /// The rows of weights that it has taken.
    pub rows: usize,
    nodes: usize,
}

impl Deref for Vector {
    type Target = [f32; WIDTH];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Vector {
    pub const ZERO: Self = Self([0.0; WIDTH]);

    /// The places of the positive neurons. Most are not, and skipping them saves most of the work.
    #[inline]
    pub fn active(&self) -> impl Iterator<Item = usize> + use<> {
        let half =
            |first: usize| (0..32).fold(0, |bits, i| bits | u32::from(self[first + i] > 0.0) << i);
        let mut bits = u64::from(half(0)) | u64::from(half(32)) << 32;
        iter::from_fn(move || {
            let place = (bits != 0).then(|| bits.trailing_zeros() as usize % WIDTH);
            bits &= bits.wrapping_sub(1);
            place
        })
    }

    /// Not inlined, since the compiler keeps the sums in registers only if they are an argument.
    #[inline(never)]
    fn add_product(&mut self, rows: &[impl Deref<Target = [f32; WIDTH]>; WIDTH], factors: &Self) {
        for place in factors.active() {
            let (row, factor) = (&*rows[place], factors[place]);
            self.add(|i| row[i] * factor);
        }
    }

    #[inline]
    fn add(&mut self, value: impl Fn(usize) -> f32) {
        for (place, neuron) in self.0.iter_mut().enumerate() {
            *neuron += value(place);
        }
    }
}

#[expect(clippy::cast_possible_truncation, reason = "rows and nodes are few")]
impl Graph {
    pub(super) fn with_inputs(inputs: &[Vector]) -> Self {
        Self {
            inputs: inputs.to_vec(),
            nodes: inputs.len(),
            ..Self::default()
        }
    }

    /// Takes the next `rows` of the weights, and returns the first. Every graph of a design must
    /// take the same tables in the same order.
    pub(super) fn table(&mut self, rows: usize) -> usize {
        self.rows += rows;
        self.rows - rows
    }

    pub(super) fn row(&mut self, row: usize) {
        self.terms.push(Term::Row(row as u16));
    }

    pub(super) fn copy(&mut self, from: usize) {
        self.terms.push(Term::Copy(from as u16));
    }

    pub(super) fn scaled(&mut self, row: usize, from: usize) {
        let (row, from) = (row as u16, from as u16);
        self.terms.push(Term::Scaled { row, from });
    }

    pub(super) fn dense(&mut self, row: usize, from: usize) {
        let (row, from) = (row as u16, from as u16);
        self.terms.push(Term::Dense { row, from });
    }

    /// Makes a node of the terms since the last, and returns its number.
    pub(super) fn end(&mut self) -> usize {
        self.terms.push(Term::End);
        self.nodes += 1;
        self.nodes - 1
    }

    /// The value of each node.
    pub fn evaluate(&self, weights: &[impl Deref<Target = [f32; WIDTH]>]) -> Vec<Vector> {
        let (mut nodes, mut sum) = (Vec::<Vector>::with_capacity(self.nodes), Vector::ZERO);
        nodes.extend(&self.inputs);
        for &term in &self.terms {
            match term {
                Term::Row(row) => {
                    let row = &*weights[usize::from(row)];
                    sum.add(|i| row[i]);
                }
                Term::Copy(from) => {
                    let from = &nodes[usize::from(from)];
                    sum.add(|i| from[i]);
                }
                Term::Scaled { row, from } => {
                    let (row, from) = (&*weights[usize::from(row)], &nodes[usize::from(from)]);
                    sum.add(|i| row[i] * activation(from[i]));
                }
                Term::Dense { row, from } => {
                    let rows = weights[row.into()..]
                        .first_chunk()
                        .expect("a table is whole");
                    let from = &nodes[usize::from(from)];
                    sum.add_product(rows, from);
                }
                Term::End => {
                    nodes.push(sum);
                    sum = Vector::ZERO;
                }
            }
        }
        nodes
    }

    /// The outputs, from the values of the nodes.
    pub fn logits(&self, nodes: &[Vector]) -> Vec<f32> {
        self.outputs
            .iter()
            .map(|&node| nodes[node].iter().sum())
            .collect()
    }
}

/// Turns logits into chances.
pub fn softmax(mut values: Vec<f32>) -> Vec<f32> {
    let largest = values.iter().copied().fold(f32::MIN, f32::max);
    for value in &mut values {
        *value = (*value - largest).exp();
    }
    let total: f32 = values.iter().sum();
    values.into_iter().map(|value| value / total).collect()
}

/// Unlike `max`, which must handle NaN, this is one instruction.
#[inline]
pub fn activation(neuron: f32) -> f32 {
    if neuron > 0.0 { neuron } else { 0.0 }
}
