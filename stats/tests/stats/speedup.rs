//! The interval of a gain in speed.

use elomill_stats::Speedup;
use fastrand::Rng;

use crate::assert_near;

#[test]
fn a_speedup_is_the_geometric_mean_with_students_interval() {
    let ratios = [0.0_f64, 0.02, 0.0, 0.02, 0.0, 0.02].map(f64::exp);
    let speedup = Speedup::of(&ratios).unwrap();
    assert_near(speedup.percent, 1.005_017, 1e-5);
    // 2.570582 * sqrt(0.00012 / 6) * e^0.01
    assert_near(speedup.error95, 1.161_153, 1e-4);
    assert_near(speedup.elo(), 2.1, 1e-9);
    assert_eq!(Speedup::of(&ratios[..1]), None);
    assert_eq!(Speedup::of(&[0.0; 6]), None);
}

#[test]
fn the_interval_of_equal_programs_holds_zero_19_times_in_20() {
    let mut rng = Rng::with_seed(1);
    for rounds in [6, 55] {
        let mut noise = || (0..12).map(|_| rng.f64() - 0.5).sum::<f64>();
        let runs = (0..2000).map(|_| {
            let ratios: Vec<_> = (0..rounds).map(|_| (0.008 * noise()).exp()).collect();
            Speedup::of(&ratios).unwrap()
        });
        let held = runs.filter(|it| it.percent.abs() <= it.error95).count();
        assert_near(held as f64 / 2000.0, 0.95, 0.015);
    }
}
