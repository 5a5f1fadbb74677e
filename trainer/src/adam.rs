//! The Adam optimiser with decoupled weight decay, for rows that are not all used in every batch.

use crate::model::{Gradient, Row, add_to};

/// How much of each running mean a step keeps.
const BETA1: f32 = 0.9;
const BETA2: f32 = 0.999;
/// Keeps a weight with no gradient from dividing by zero.
const EPSILON: f32 = 1e-8;
/// The share of a weight that it loses in a step, times the learning rate.
const WEIGHT_DECAY: f32 = 0.01;

/// The weights, and the running means of their gradients and of the squares of those.
pub struct Adam<const WIDTH: usize> {
    pub weights: Vec<Row<WIDTH>>,
    pub means: Vec<Row<WIDTH>>,
    pub squares: Vec<Row<WIDTH>>,
}

impl<const WIDTH: usize> Adam<WIDTH> {
    pub fn new(weights: Vec<Row<WIDTH>>) -> Self {
        let zeros = vec![Row::ZERO; weights.len()];
        Self {
            weights,
            means: zeros.clone(),
            squares: zeros,
        }
    }

    /// Moves the rows that any thread's gradient has touched, and clears the gradients.
    pub fn step(&mut self, gradients: &mut [Gradient<WIDTH>], rate: f32, limit: f32) {
        for row in 0..self.weights.len() {
            let parts = gradients
                .iter_mut()
                .filter_map(|gradient| gradient.take(row));
            let Some(slopes) = parts.reduce(|mut sum, part| {
                add_to(&mut sum, &part);
                sum
            }) else {
                continue;
            };
            let moments = self.means[row].iter_mut().zip(&mut *self.squares[row]);
            for ((weight, (mean, square)), slope) in
                self.weights[row].iter_mut().zip(moments).zip(&*slopes)
            {
                *mean += (1.0 - BETA1) * (slope - *mean);
                *square += (1.0 - BETA2) * (slope * slope - *square);
                // The mean of a neuron with no gradient would decay into subnormal floats, which
                // are very slow.
                if mean.abs() < EPSILON * EPSILON {
                    *mean = 0.0;
                }
                let change = *mean / (square.sqrt() + EPSILON) + WEIGHT_DECAY * *weight;
                *weight = (*weight - rate * change).clamp(-limit, limit);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_touched_rows_move_and_none_passes_the_limit() {
        let mut adam = Adam::new(vec![Row([0.5]); 3]);
        let mut gradients = [Gradient::new(3), Gradient::new(3)];
        gradients[0].row(0)[0] = 3.0;
        gradients[1].row(0)[0] = -1.0;
        gradients[1].row(2)[0] = -1.0;
        adam.step(&mut gradients, 0.1, 0.6);
        let moved = adam.weights.clone();
        assert!(moved[0][0] < 0.5);
        assert_eq!(moved[1..], [Row([0.5]), Row([0.6])]);
        adam.step(&mut gradients, 0.1, 0.6);
        assert_eq!(adam.weights, moved);
    }
}
