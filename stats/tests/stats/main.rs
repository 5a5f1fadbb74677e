//! Tests of the public API. The simulations print what they measure: run with `--nocapture`.

mod estimates;
mod figures;
mod properties;
mod ratings;
mod reference;
mod sequential;
mod simulation;
mod speedup;
mod text;
mod timeline;
mod tuners;
mod tuning;
mod workers;

use elomill_stats::{Bounds, Model, Sprt};

const MODELS: [Model; 2] = [Model::Normalized, Model::Logistic];

/// A test with the usual error rates of 5%.
fn sprt(elo0: f64, elo1: f64, model: Model) -> Sprt {
    Sprt::new(Bounds { elo0, elo1 }, 0.05, 0.05, model).unwrap()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}
