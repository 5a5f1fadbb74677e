//! What holds for all counts and all valid bounds, however sparse, huge or extreme.

use elomill_stats::{Bounds, Estimate, Model, Pentanomial, Rate, Sprt, exceeds_peers, outliers};
use proptest::{
    array::uniform5,
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use crate::{MODELS, assert_near, reference, sprt};

const BILLIONS: u64 = 10_000_000_000;

fn seeded(cases: u32) -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::with_cases(cases)
    }
}

fn count(max: u64) -> impl Strategy<Value = u64> {
    prop_oneof![Just(0), 0..4_u64, 0..1000_u64, 0..=max, Just(max)]
}

fn counts(max: u64) -> impl Strategy<Value = Pentanomial> {
    uniform5(count(max)).prop_map(Pentanomial)
}

fn tests() -> impl Strategy<Value = Sprt> {
    let elo = || {
        let edges = select(vec![-500.0, 0.0, 1e-300, 500.0]);
        prop_oneof![-5.0..5.0, -100.0..100.0, -500.0..500.0, edges]
    };
    (elo(), elo(), select(MODELS.to_vec())).prop_filter_map("equal bounds", |(a, b, model)| {
        let (elo0, elo1) = (f64::min(a, b), f64::max(a, b));
        Sprt::new(Bounds { elo0, elo1 }, 0.05, 0.05, model).ok()
    })
}

/// Allows for rounding, which grows with the number of pairs.
fn tolerance(counts: Pentanomial) -> f64 {
    1e-6 + 1e-10 * counts.pairs() as f64
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn the_llr_and_the_forecast_are_finite(test in tests(), counts in counts(u64::MAX)) {
        prop_assert!(test.llr(counts).is_finite());
        if let Some(forecast) = test.forecast(counts) {
            prop_assert!((0.0..=1.0).contains(&forecast.pass_chance));
            prop_assert!((0.0..f64::INFINITY).contains(&forecast.pairs_left));
        }
    }

    #[test]
    fn swapping_dev_and_base_negates_the_llr(test in tests(), counts in counts(BILLIONS)) {
        let mut swapped = counts;
        swapped.0.reverse();
        let mirror = sprt(-test.bounds().elo1, -test.bounds().elo0, test.model());
        assert_near(mirror.llr(swapped), -test.llr(counts), tolerance(counts));
    }

    #[test]
    fn estimates_are_fit_to_show(counts in counts(u64::MAX)) {
        let Estimate { elo, elo_error95, nelo, los } = Estimate::of(counts);
        for figure in [elo, elo_error95, nelo, los].into_iter().flatten() {
            prop_assert!(figure.is_finite() && figure.to_string() != "-0");
        }
        prop_assert!(elo_error95.is_none_or(|error| error > 0.0 && elo.is_some()));
        prop_assert!(los.is_none_or(|los| (0.0..=1.0).contains(&los)));
    }

    #[test]
    fn bounds_survive_printing(test in tests()) {
        prop_assert_eq!(test.bounds().to_string().parse(), Ok(test.bounds()));
    }

    #[test]
    fn only_workers_that_played_are_outliers(workers in vec(counts(u64::MAX), 0..6)) {
        for index in outliers(&workers) {
            prop_assert!(workers[index].pairs() > 0);
        }
    }

    #[test]
    fn two_workers_never_exceed_each_other(numbers in uniform5(count(u64::MAX))) {
        let [a, b] = [0, 2].map(|i| Rate { events: numbers[i], trials: numbers[i + 1] });
        prop_assert!(!(exceeds_peers(a, b) && exceeds_peers(b, a)));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_llr_agrees_with_a_slow_search(test in tests(), counts in counts(BILLIONS)) {
        prop_assume!(counts.pairs() > 0);
        assert_near(test.llr(counts), reference::llr(test, counts), tolerance(counts));
    }
}

#[test]
fn the_better_of_two_local_maxima_is_found() {
    for (elo1, counts) in [
        (311.0, [0, 0, 13, 0, 1]),
        (500.0, [0, 1531, 0, 1, 0]),
        (176.0, [6, 3, 1, 4, 0]),
        (238.0, [2297, 0, 40, 1033, 1]),
    ] {
        let (test, counts) = (sprt(0.0, elo1, Model::Normalized), Pentanomial(counts));
        assert_near(test.llr(counts), reference::llr(test, counts), 1e-6);
    }
}
