//! A slow log-likelihood ratio that shares no code and no iteration with the library's.
//!
//! It uses no derivatives and no starting guess: it searches whole ranges for the best likelihood.

use std::{
    array,
    f64::consts::{LN_2, LN_10, SQRT_2},
};

use elomill_stats::{Model, Pentanomial, Sprt};

const SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

pub fn llr(test: Sprt, counts: Pentanomial) -> f64 {
    let counts = counts.0.map(|count| (count as f64).max(0.001));
    let misfit = |elo: f64| match test.model() {
        Model::Normalized => normalized_misfit(counts, elo * SQRT_2 * LN_10 / 800.0),
        Model::Logistic => {
            let expected = 1.0 / (1.0 + 10_f64.powf(-elo / 400.0));
            let excess = |side: f64| SCORES.map(|score| side * (score - expected));
            misfit(counts, excess(1.0)).max(misfit(counts, excess(-1.0)))
        }
    };
    misfit(test.bounds().elo0) - misfit(test.bounds().elo1)
}

/// The log-likelihood that it costs to put the mean `t` standard deviations above ½.
fn normalized_misfit(counts: [f64; 5], t: f64) -> f64 {
    let average = |values: [f64; 5]| dot(counts, values) / counts.iter().sum::<f64>();
    let mean = average(SCORES);
    let deviation = average(SCORES.map(|score| (score - mean).powi(2))).sqrt();
    let side = (mean - 0.5 - t * deviation).signum();
    let tangent_misfit = |sigma: f64| {
        let excess = SCORES.map(|score| {
            let z = (score - 0.5 - t * sigma) / sigma;
            side * (score - 0.5 - t * sigma * (1.0 + z * z) / 2.0)
        });
        misfit(counts, excess)
    };
    // Seen from beyond the hypothesis all tangents must hold; from the side of zero, any will do.
    let sign = (side * t).signum();
    let signed_misfit = |ln_sigma: f64| sign * tangent_misfit(ln_sigma.exp());
    sign * maximum(signed_misfit, -18.0, -LN_2, 250)
}

/// The log-likelihood that it costs to bring the mean of `excess` down to zero, by duality.
fn misfit(counts: [f64; 5], excess: [f64; 5]) -> f64 {
    let lowest = excess.into_iter().fold(0.0, f64::min);
    if lowest >= 0.0 {
        return f64::INFINITY;
    }
    let dual = |share: f64| {
        let logs = array::from_fn(|i| (-share * excess[i] / lowest).ln_1p());
        dot(counts, logs)
    };
    maximum(dual, 0.0, 1.0 - 1e-14, 1)
}

/// The largest value of `f`: a ternary search around each peak of a grid with this many cells.
fn maximum(f: impl Fn(f64) -> f64, from: f64, to: f64, cells: usize) -> f64 {
    let point = |i: usize| from + (to - from) * i as f64 / cells as f64;
    let values: Vec<f64> = (0..=cells).map(|i| f(point(i))).collect();
    let mut best = values.iter().copied().fold(f64::MIN, f64::max);
    for (i, &value) in values.iter().enumerate() {
        let (before, after) = (i.saturating_sub(1), cells.min(i + 1));
        if value < values[before].max(values[after]) || value <= values[before].min(values[after]) {
            continue;
        }
        let (mut low, mut high) = (point(before), point(after));
        while high - low > 1e-14 {
            let third = (high - low) / 3.0;
            let (left, right) = (f(low + third), f(high - third));
            best = best.max(left).max(right);
            if left < right {
                low += third;
            } else {
                high -= third;
            }
        }
    }
    best
}

fn dot(a: [f64; 5], b: [f64; 5]) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| a * b).sum()
}
