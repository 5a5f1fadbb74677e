//! Known figures: published results, and samples too small to have any.

use std::{collections::HashMap, env, fs, path::Path};

use elomill_stats::{Estimate, Forecast, Model, Pentanomial, Sprt, UnbiasedElo, Verdict};

use crate::{MODELS, assert_near, sprt};

fn figures(test: Sprt, counts: Pentanomial) -> [(&'static str, f64); 5] {
    let estimate = Estimate::of(counts);
    [
        ("llr", test.llr(counts)),
        ("elo", estimate.elo.unwrap()),
        ("elo_error95", estimate.elo_error95.unwrap()),
        ("los", estimate.los.unwrap()),
        ("nelo", estimate.nelo.unwrap()),
    ]
}

#[test]
#[ignore = "needs published-sprt.csv in the folder ELOMILL_TEST_DATA"]
fn all_published_results_match() {
    let folder = env::var_os("ELOMILL_TEST_DATA").expect("set ELOMILL_TEST_DATA");
    let table = fs::read_to_string(Path::new(&folder).join("published-sprt.csv")).unwrap();
    let (header, rows) = table.split_once('\n').unwrap();
    let (mut worst, mut worst_unbiased) = (0.0_f64, 0.0_f64);
    for line in rows.lines() {
        let row: HashMap<_, _> = header.trim().split(',').zip(line.split(',')).collect();
        let number = |column: &str| row[column].parse::<f64>().unwrap();
        let counts = ["ll", "ld", "dd_wl", "wd", "ww"].map(|class| row[class].parse().unwrap());
        let model = row["model"].parse().unwrap();
        let test = sprt(number("elo0"), number("elo1"), model);
        for (column, figure) in figures(test, Pentanomial(counts)) {
            let difference = (figure - number(column)).abs();
            assert!(difference <= 0.001, "{column} is {figure} for {line}");
            worst = worst.max(difference);
        }
        let UnbiasedElo { elo, low, high } = test.unbiased_elo(Pentanomial(counts)).unwrap();
        for (column, figure) in [("elo", elo), ("low", low), ("high", high)] {
            let difference = (figure - number(&format!("sequential_{column}"))).abs();
            assert!(
                difference <= 0.01,
                "the unbiased {column} is {figure} for {line}"
            );
            worst_unbiased = worst_unbiased.max(difference);
        }
    }
    assert_eq!(rows.lines().count(), 300);
    println!("largest difference from a published figure: {worst:.1e}");
    println!("and from a median-unbiased one: {worst_unbiased:.1e}");
}

#[test]
fn two_stockfish_results_match() {
    let results = [
        (
            sprt(0.25, 1.75, Model::Logistic),
            [1264, 16494, 51678, 16910, 1394],
            [2.941_188, 1.338_430, 0.814_292, 0.999_363, 2.671_954],
        ),
        (
            sprt(0.0, 2.0, Model::Normalized),
            [153, 7022, 20132, 7354, 155],
            [2.931_558, 1.676_517, 1.221_670, 0.996_425, 3.541_446],
        ),
    ];
    for (test, counts, published) in results {
        let figures = figures(test, Pentanomial(counts));
        for ((_, figure), expected) in figures.into_iter().zip(published) {
            assert_near(figure, expected, 1e-5);
        }
    }
}

#[test]
fn the_limits_follow_from_the_error_rates() {
    let bounds = "0,5".parse().unwrap();
    let test = Sprt::new(bounds, 0.05, 0.1, Model::Normalized).unwrap();
    assert_near(test.lower(), -2.251_292, 1e-6);
    assert_near(test.upper(), 2.890_372, 1e-6);
}

#[test]
fn a_verdict_comes_at_the_limit_and_not_before() {
    let just_short = Pentanomial([1264, 16494, 51678, 16910, 1394]);
    let just_over = Pentanomial([1264, 16494, 51678, 16911, 1394]);
    let test = sprt(0.25, 1.75, Model::Logistic);
    assert_eq!(test.verdict(just_short), None);
    assert_eq!(test.verdict(just_over), Some(Verdict::Passed));
    let demanding = sprt(3.0, 5.0, Model::Logistic);
    assert_eq!(demanding.verdict(just_over), Some(Verdict::Failed));
}

#[test]
fn no_pairs_are_no_evidence() {
    let none = Pentanomial::default();
    assert_eq!(Estimate::of(none), Estimate::default());
    for model in MODELS {
        assert_eq!(sprt(0.0, 5.0, model).llr(none).to_string(), "0");
    }
}

#[test]
fn a_few_lucky_pairs_decide_nothing() {
    for model in MODELS {
        for counts in [[0, 0, 0, 0, 20], [0, 0, 0, 20, 0], [0, 0, 20, 0, 0]] {
            assert_eq!(sprt(0.0, 5.0, model).verdict(Pentanomial(counts)), None);
        }
    }
}

#[test]
fn figures_that_do_not_exist_are_absent() {
    let of = |counts| Estimate::of(Pentanomial(counts));
    assert_eq!(of([0, 0, 0, 0, 9]), Estimate::default());
    assert_eq!(of([9, 0, 0, 0, 0]), Estimate::default());
    let even = Estimate {
        elo: Some(0.0),
        ..Estimate::default()
    };
    assert_eq!(of([0, 0, 9, 0, 0]), even);

    let unbounded = of([0, 0, 0, 1, 1]);
    assert_near(unbounded.elo.unwrap(), 400.0 * 7_f64.log10(), 1e-9);
    assert_eq!(unbounded.elo_error95, None);
}

#[test]
fn a_forecast_needs_data_and_ends_with_the_test() {
    let forecast = |counts| sprt(0.0, 5.0, Model::Normalized).forecast(Pentanomial(counts));
    let ended = |pass_chance| Forecast {
        pass_chance,
        pairs_left: 0.0,
    };
    assert_eq!(forecast([0, 2, 4, 2, 0]), None);
    assert_eq!(forecast([0, 0, 100, 0, 0]), None);
    assert_eq!(forecast([0, 100, 500, 400, 50]), Some(ended(1.0)));
    assert_eq!(forecast([50, 400, 500, 100, 0]), Some(ended(0.0)));
}
