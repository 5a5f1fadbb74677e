//! Training a network that the engine describes as a graph: the policy, or that of `difficulty`.

use std::array;

use elomill_engine::human::{Graph, Term, Vector, WIDTH, Weights, activation};
use fastrand::Rng;

use crate::model::{Gradient, Objective, Row, add_to};

/// The first weights lie within plus or minus this.
const INITIAL_SPREAD: f32 = 0.09;

type Values = [f32; WIDTH];

/// Where the weights start.
pub enum Network<'a> {
    /// So many rows.
    Random(usize),
    Earlier(&'a Weights),
}

/// Something to learn from.
pub trait Example {
    type Target;

    /// The network for it, and what that should answer.
    fn graph(&self) -> (Graph, Self::Target);

    /// The loss, and its derivative by each output.
    fn loss(outputs: Vec<f32>, target: Self::Target) -> (f32, Vec<f32>);
}

impl<E: Example> Objective<WIDTH, E> for Network<'_> {
    const LIMIT: f32 = Weights::LIMIT;

    fn initial(&self, rng: &mut Rng, _: &[E]) -> anyhow::Result<Vec<Row<WIDTH>>> {
        let random = |_| Row(array::from_fn(|_| INITIAL_SPREAD * (2.0 * rng.f32() - 1.0)));
        Ok(match *self {
            Self::Random(rows) => (0..rows).map(random).collect(),
            Self::Earlier(weights) => weights.rows.iter().map(|row| Row(row.0)).collect(),
        })
    }

    fn loss(&self, weights: &[Row<WIDTH>], example: &E) -> f32 {
        let (graph, target) = example.graph();
        E::loss(graph.logits(&graph.evaluate(weights)), target).0
    }

    fn learn(&self, weights: &[Row<WIDTH>], example: &E, gradient: &mut Gradient<WIDTH>) -> f32 {
        let (graph, target) = example.graph();
        let nodes = graph.evaluate(weights);
        let (loss, by_output) = E::loss(graph.logits(&nodes), target);
        let mut slopes = vec![Vector::ZERO; nodes.len()];
        for (&node, slope) in graph.outputs.iter().zip(by_output) {
            slopes[node] = Vector([slope; WIDTH]);
        }
        backward(&graph, weights, &nodes, slopes, gradient);
        loss
    }

    fn export(&self, weights: &[Row<WIDTH>]) -> Vec<u8> {
        let rows = weights.iter().map(|row| Vector(row.0)).collect();
        Weights { rows }.to_bytes()
    }
}

/// Passes the loss's derivative by each node, `slopes`, on to earlier nodes and to the weights.
fn backward(
    graph: &Graph,
    weights: &[Row<WIDTH>],
    nodes: &[Vector],
    mut slopes: Vec<Vector>,
    gradient: &mut Gradient<WIDTH>,
) {
    for terms in graph.terms.rsplit(|term| matches!(term, Term::End)).skip(1) {
        let Vector(slope) = slopes.pop().expect("each node has an end");
        for &term in terms {
            match term {
                Term::Row(row) => add_to(gradient.row(row.into()), &slope),
                Term::Copy(from) => add_to(&mut slopes[usize::from(from)].0, &slope),
                Term::Scaled { row, from } => {
                    let (row, from) = (usize::from(row), usize::from(from));
                    back_scaled(
                        &slope,
                        &nodes[from],
                        &weights[row],
                        gradient.row(row),
                        &mut slopes[from].0,
                    );
                }
                Term::Dense { row, from } => {
                    let (first, from) = (usize::from(row), usize::from(from));
                    back_dense(
                        &slope,
                        &nodes[from],
                        &weights[first..][..WIDTH],
                        gradient.rows(first, WIDTH),
                        &mut slopes[from].0,
                    );
                }
                Term::End => {}
            }
        }
    }
}

#[inline]
fn back_scaled(
    slope: &Values,
    input: &Values,
    row: &Values,
    of_row: &mut Values,
    of_input: &mut Values,
) {
    for i in 0..WIDTH {
        of_row[i] += slope[i] * activation(input[i]);
        of_input[i] += if input[i] > 0.0 {
            slope[i] * row[i]
        } else {
            0.0
        };
    }
}

#[inline(never)]
fn back_dense(
    slope: &Values,
    input: &Vector,
    rows: &[Row<WIDTH>],
    of_rows: &mut [Row<WIDTH>],
    of_input: &mut Values,
) {
    for place in input.active() {
        let factor = input[place];
        add_to(&mut of_rows[place], &slope.map(|slope| slope * factor));
        of_input[place] += dot(&rows[place], slope);
    }
}

/// Adds by halves, since the compiler may not reorder a sum of floats into vector instructions.
#[inline]
fn dot(a: &Values, b: &Values) -> f32 {
    fn halve<const HALF: usize>(values: &[f32]) -> [f32; HALF] {
        array::from_fn(|i| values[i] + values[HALF + i])
    }
    let products: Values = array::from_fn(|i| a[i] * b[i]);
    halve::<2>(&halve::<4>(&halve::<8>(&halve::<16>(&halve::<32>(
        &products,
    )))))
    .iter()
    .sum()
}

#[cfg(test)]
mod tests {
    use elomill_engine::chess::Game;
    use elomill_engine::human::policy;

    use super::*;

    /// The sum of the policy's logits in the first position, which has every kind of term.
    struct Sum;

    impl Example for Sum {
        type Target = ();

        fn graph(&self) -> (Graph, ()) {
            let game = Game::default();
            (policy::graph(&game, &game.position().legal_moves()), ())
        }

        fn loss(outputs: Vec<f32>, (): ()) -> (f32, Vec<f32>) {
            (outputs.iter().sum(), vec![1.0; outputs.len()])
        }
    }

    #[test]
    fn the_backward_pass_has_the_slopes_of_the_forward_one() {
        const STEP: f32 = 0.001;
        let network = Network::Random(policy::row_count());
        let mut weights = network.initial(&mut Rng::with_seed(1), &[Sum]).unwrap();
        let mut gradient = Gradient::new(weights.len());
        network.learn(&weights, &Sum, &mut gradient);
        let (mut rng, mut error, mut size) = (Rng::with_seed(2), 0.0, 0.0);
        for row in 0..weights.len() {
            let Some(slopes) = gradient.take(row).filter(|_| row % 5 == 0) else {
                continue;
            };
            let (original, direction) = (weights[row], [(); WIDTH].map(|()| rng.f32() - 0.5));
            let [behind, ahead] = [-STEP, STEP].map(|step| {
                weights[row] = Row(array::from_fn(|i| original[i] + step * direction[i]));
                network.loss(&weights, &Sum)
            });
            weights[row] = original;
            let claimed = dot(&slopes, &direction);
            error += ((ahead - behind) / (2.0 * STEP) - claimed).abs();
            size += claimed.abs();
        }
        assert!(error < 0.03 * size, "{error} of {size}");
    }
}
