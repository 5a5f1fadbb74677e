//! Compares a model's backward pass with the slopes that its forward pass really has.

use fastrand::Rng;

use crate::model::{Gradient, Model, Row, Sample};

/// Rounding alone stays well below this.
pub const TOLERANCE: f32 = 0.02;
/// Large enough to outweigh rounding errors, and small enough for the loss to be nearly linear.
const STEP: f32 = 0.002;
/// Used in place of the samples' own targets, which the model may already meet, leaving a gradient
/// of zero that checks nothing.
const TARGET: f32 = 0.1;

/// The worst difference for any row, as a share of the steepest slope. Each row is moved in a
/// random direction, so that every weight takes part.
pub fn error<const WIDTH: usize, M: Model<WIDTH>>(
    model: &M,
    weights: &[Row<WIDTH>],
    samples: &[Sample<M::Input>],
) -> f32 {
    let (mut moved, mut rng) = (weights.to_vec(), Rng::with_seed(0));
    let mut gradient = Gradient::new(weights.len());
    for sample in samples {
        model.learn(weights, &sample.input, TARGET, &mut gradient);
    }
    let (mut worst, mut steepest) = (0.0_f32, f32::MIN_POSITIVE);
    for (row, original) in weights.iter().enumerate() {
        let direction = original.map(|_| if rng.bool() { 1.0 } else { -1.0 });
        let [behind, ahead] = [-STEP, STEP].map(|step| {
            moved[row] = Row(std::array::from_fn(|i| original[i] + step * direction[i]));
            samples
                .iter()
                .map(|it| model.loss(&moved, &it.input, TARGET))
                .sum::<f32>()
        });
        moved[row] = *original;
        let measured = (ahead - behind) / (2.0 * STEP);
        let slopes = gradient.take(row).into_iter().flat_map(|row| row.0);
        let claimed: f32 = slopes
            .zip(direction)
            .map(|(slope, sign)| slope * sign)
            .sum();
        worst = worst.max((measured - claimed).abs());
        steepest = steepest.max(measured.abs());
    }
    worst / steepest
}

#[cfg(test)]
mod tests {
    use bulletformat::ChessBoard;

    use super::*;

    /// The square of one weight, with a backward pass that claims this factor on the weight.
    struct Square(f32);

    impl Model<1> for Square {
        type Input = ();
        type Trace = ();
        const LIMIT: f32 = 1.0;

        fn initial(&self, _: &mut Rng) -> Vec<Row<1>> {
            vec![Row([0.7])]
        }

        fn input(&self, _: ChessBoard) -> Option<()> {
            Some(())
        }

        fn forward(&self, weights: &[Row<1>], (): &()) -> (f32, ()) {
            (weights[0][0].powi(2), ())
        }

        fn backward(
            &self,
            weights: &[Row<1>],
            (): &(),
            (): &(),
            slope: f32,
            into: &mut Gradient<1>,
        ) {
            into.row(0)[0] += slope * self.0 * weights[0][0];
        }

        fn export(&self, _: &[Row<1>], _: u16) -> Vec<u8> {
            Vec::new()
        }
    }

    #[test]
    fn a_right_derivative_passes_and_a_slightly_wrong_one_does_not() {
        let samples = [Sample {
            input: (),
            target: 0.1,
        }];
        assert!(error(&Square(2.0), &[Row([0.7])], &samples) < TOLERANCE);
        assert!(error(&Square(2.1), &[Row([0.7])], &samples) > TOLERANCE);
    }
}
