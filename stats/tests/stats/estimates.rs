//! The median-unbiased Elo, and playing to a precision.

use elomill_stats::{Estimate, Model, Pentanomial, Precision};
use fastrand::Rng;

use crate::simulation::Matchup;
use crate::{MODELS, assert_near, sprt};

fn play_until(
    matchup: Matchup,
    rng: &mut Rng,
    is_over: impl Fn(Pentanomial) -> bool,
) -> Pentanomial {
    let mut counts = Pentanomial::default();
    while !is_over(counts) {
        counts.record(matchup.pair(rng));
    }
    counts
}

#[test]
fn a_published_unbiased_estimate_matches() {
    let counts = Pentanomial([1264, 16494, 51678, 16910, 1394]);
    let found = sprt(0.25, 1.75, Model::Logistic)
        .unbiased_elo(counts)
        .unwrap();
    assert_near(found.elo, 1.123_166, 1e-3);
    assert_near(found.low, 0.072_726, 1e-3);
    assert_near(found.high, 2.073_099, 1e-3);
}

#[test]
fn the_unbiased_elo_is_too_high_half_the_time_where_the_plain_one_is_more_often() {
    const TESTS: u32 = 1500;
    const TRUTH: f64 = 17.0;
    let (test, mut rng) = (sprt(0.0, 20.0, Model::Logistic), Rng::with_seed(1));
    let matchup = Matchup::with_strength(Model::Logistic, TRUTH);
    let (mut too_high, mut plainly_too_high, mut covered) = (0, 0, 0);
    for _ in 0..TESTS {
        let counts = play_until(matchup, &mut rng, |counts| test.verdict(counts).is_some());
        let found = test.unbiased_elo(counts).unwrap();
        too_high += u32::from(found.elo > TRUTH);
        plainly_too_high += u32::from(Estimate::of(counts).elo > Some(TRUTH));
        covered += u32::from((found.low..found.high).contains(&TRUTH));
    }
    let shares =
        [too_high, plainly_too_high, covered].map(|count| f64::from(count) / f64::from(TESTS));
    println!("too high, too high without the correction, inside the interval: {shares:.3?}");
    assert_near(shares[0], 0.5, 0.04);
    assert!(shares[1] > 0.56);
    assert_near(shares[2], 0.95, 0.02);
}

#[test]
fn odd_counts_give_an_ordered_interval_or_none() {
    let huge = 4_000_000_000;
    for model in MODELS {
        for counts in [
            [0, 0, 0, 0, 500],
            [0, 0, 0, 1, 80],
            [144, 3, 1, 0, 0],
            [0, 1, 0, 1, 0],
            [huge; 5],
            [1, 0, huge, 0, 0],
        ] {
            for (elo0, elo1) in [(0.0, 5.0), (-500.0, 500.0), (0.0, 1e-9)] {
                if let Some(found) = sprt(elo0, elo1, model).unbiased_elo(Pentanomial(counts)) {
                    assert!(
                        found.low <= found.elo && found.elo <= found.high,
                        "{found:?} for {counts:?}"
                    );
                }
            }
        }
    }
    assert_eq!(
        sprt(0.0, 5.0, Model::Logistic).unbiased_elo(Pentanomial([0, 0, 0, 0, 500])),
        None
    );
}

#[test]
fn a_test_for_precision_ends_with_an_interval_that_holds() {
    let (precision, mut rng) = (Precision::new(20.0).unwrap(), Rng::with_seed(2));
    let covered = (0..1000).filter(|_| {
        let estimate = Estimate::of(play_until(Matchup::EVEN, &mut rng, |it| {
            precision.is_reached(it)
        }));
        assert!(estimate.elo_error95.unwrap() <= 20.0);
        estimate.elo.unwrap().abs() <= 20.0
    });
    assert_near(covered.count() as f64, 950.0, 20.0);
}

#[test]
fn a_few_pairs_that_are_alike_are_not_precise() {
    let precision = Precision::new(10.0).unwrap();
    let lucky = Pentanomial([0, 0, 49, 1, 0]);
    assert!(Estimate::of(lucky).elo_error95.unwrap() < 10.0);
    assert!(!precision.is_reached(lucky));
    assert!(precision.is_reached(Pentanomial([0, 0, 149, 1, 0])));
    assert!(!precision.is_out_of_reach(Pentanomial([0, 0, 0, 0, 100])));
    assert!(precision.is_out_of_reach(Pentanomial([0, 0, 0, 0, 2000])));
    assert!(
        [0.0, -5.0, f64::NAN, 1e9]
            .iter()
            .all(|&error| Precision::new(error).is_err())
    );
}

#[test]
fn a_tiny_sample_has_no_likelihood_of_superiority() {
    assert_eq!(Estimate::of(Pentanomial([0, 0, 0, 1, 2])).los, None);
    assert_eq!(Estimate::of(Pentanomial([0, 3, 3, 3, 0])).los, None);
    assert_eq!(Estimate::of(Pentanomial([0, 3, 4, 3, 0])).los, Some(0.5));
}
