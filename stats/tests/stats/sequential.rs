//! Whole tests, simulated pair by pair.

use std::f64::consts::PI;

use elomill_stats::{Bounds, Model, Pentanomial, Sprt, Verdict};
use fastrand::Rng;

use crate::{assert_near, simulation::Matchup, sprt};

/// Plays on, testing after each pair, until there is a verdict or `limit` pairs.
fn play_on(
    test: Sprt,
    matchup: Matchup,
    counts: &mut Pentanomial,
    limit: u64,
    rng: &mut Rng,
) -> Option<Verdict> {
    loop {
        let verdict = test.verdict(*counts);
        if verdict.is_some() || counts.pairs() >= limit {
            return verdict;
        }
        counts.record(matchup.pair(rng));
    }
}

/// Checks that at each bound the wrong verdict comes 5% of the time, within sampling error.
fn check_error_rates(test: Sprt, runs: u32) {
    let mut rng = Rng::with_seed(1);
    let (model, bounds) = (test.model(), test.bounds());
    for (elo, wrong) in [
        (bounds.elo0, Verdict::Passed),
        (bounds.elo1, Verdict::Failed),
    ] {
        let matchup = Matchup::with_strength(model, elo);
        let (mut errors, mut pairs) = (0, 0);
        for _ in 0..runs {
            let mut counts = Pentanomial::default();
            let verdict = play_on(test, matchup, &mut counts, u64::MAX, &mut rng);
            errors += u32::from(verdict == Some(wrong));
            pairs += counts.pairs();
        }
        let rate = f64::from(errors) / f64::from(runs);
        println!(
            "{model} {bounds} at {elo}: {:.2}% of {runs} wrongly {wrong:?}, {} pairs on average",
            100.0 * rate,
            pairs / u64::from(runs)
        );
        assert_near(rate, 0.05, 3.0 * (0.05 * 0.95 / f64::from(runs)).sqrt());
    }
}

#[test]
fn the_prospect_of_a_test_matches_simulated_tests() {
    const RUNS: u32 = 500;
    let typical = Pentanomial([2, 22, 52, 22, 2]);
    let mut rng = Rng::with_seed(2);
    for (test, elos) in [
        (sprt(0.0, 20.0, Model::Normalized), [-15.0, 10.0, 16.0]),
        (sprt(-2.0, 10.0, Model::Logistic), [1.0, 7.0, 20.0]),
    ] {
        for elo in elos {
            let matchup = Matchup::with_strength(test.model(), elo);
            let (mut passes, mut pairs) = (0.0, 0.0);
            for _ in 0..RUNS {
                let mut counts = Pentanomial::default();
                let verdict = play_on(test, matchup, &mut counts, u64::MAX, &mut rng);
                passes += f64::from(verdict == Some(Verdict::Passed)) / f64::from(RUNS);
                pairs += counts.pairs() as f64 / f64::from(RUNS);
            }
            let prospect = test.prospect(elo, typical).unwrap();
            println!("{test:?} at {elo}: {prospect:.3?}, simulated {passes:.3} and {pairs:.0}");
            assert_near(prospect.pass_chance, passes, 0.06);
            assert_near(prospect.pairs_left / pairs, 1.0, 0.1);
        }
    }
    let all_drawn = Pentanomial([0, 0, 9, 0, 0]);
    assert_eq!(
        sprt(0.0, 5.0, Model::Logistic).prospect(1.0, all_drawn),
        None
    );
}

#[test]
fn normalized_error_rates_are_nominal() {
    check_error_rates(sprt(-5.0, 20.0, Model::Normalized), 3000);
}

#[test]
fn logistic_error_rates_are_nominal() {
    check_error_rates(sprt(-2.0, 12.0, Model::Logistic), 3000);
}

/// Forecasts in one band of pass chance, added up, beside what came of them.
#[derive(Clone, Copy, Default)]
struct Band {
    tests: f64,
    forecast_passes: f64,
    passes: f64,
    forecast_pairs: f64,
    pairs: f64,
}

/// Forecasts each test once, at a random moment, and plays it out. `spread` turns a uniform number
/// from -½ to ½ into a true strength, in distances between the bounds from their middle.
fn check_forecasts(test: Sprt, spread: fn(f64) -> f64, length_tolerance: f64) {
    let mut rng = Rng::with_seed(1);
    let Bounds { elo0, elo1 } = test.bounds();
    let mut bands = [Band::default(); 4];
    for _ in 0..4000 {
        let elo = elo0.midpoint(elo1) + (elo1 - elo0) * spread(rng.f64() - 0.5);
        let matchup = Matchup::with_strength(test.model(), elo);
        let mut counts = Pentanomial::default();
        let moment = rng.u64(20..500);
        if play_on(test, matchup, &mut counts, moment, &mut rng).is_some() {
            continue;
        }
        let forecast = test.forecast(counts).unwrap();
        let verdict = play_on(test, matchup, &mut counts, u64::MAX, &mut rng);

        let band = &mut bands[[0.25, 0.5, 0.75].partition_point(|&at| at < forecast.pass_chance)];
        band.tests += 1.0;
        band.forecast_passes += forecast.pass_chance;
        band.passes += f64::from(verdict == Some(Verdict::Passed));
        band.forecast_pairs += forecast.pairs_left;
        band.pairs += (counts.pairs() - moment) as f64;
    }
    for band in bands {
        let mean = |sum: f64| sum / band.tests;
        println!(
            "{}, {} tests: pass chance {:.3}, passed {:.3}; pairs left {:.0}, played {:.0}",
            test.model(),
            band.tests,
            mean(band.forecast_passes),
            mean(band.passes),
            mean(band.forecast_pairs),
            mean(band.pairs)
        );
        assert_near(mean(band.passes), mean(band.forecast_passes), 0.06);
        assert_near(band.pairs / band.forecast_pairs, 1.0, length_tolerance);
    }
}

#[test]
fn forecasts_come_true_when_strengths_follow_the_prior() {
    let test = sprt(0.0, 12.0, Model::Logistic);
    check_forecasts(test, |uniform| (PI * uniform).tan(), 0.1);
}

#[test]
fn forecasts_stay_close_when_strengths_are_spread_evenly() {
    let test = sprt(0.0, 20.0, Model::Normalized);
    check_forecasts(test, |uniform| 4.0 * uniform, 0.25);
}

/// The bounds and rates of the presets that fail early, beside those of `stc`.
#[test]
fn failing_early_passes_no_more_duds_and_takes_fewer_games() {
    const RUNS: u32 = 2000;
    let bounds = "-1,4".parse().unwrap();
    let early = Sprt::new(bounds, 0.012, 0.2, Model::Normalized).unwrap();
    let mut rng = Rng::with_seed(3);
    let mut play = |test: Sprt, elo| {
        let (matchup, mut passes, mut games) = (Matchup::with_strength(test.model(), elo), 0, 0);
        for _ in 0..RUNS {
            let mut counts = Pentanomial::default();
            // A verdict after every pair would take ten times as long, and hardly differ.
            while test.verdict(counts).is_none() {
                (0..10).for_each(|_| counts.record(matchup.pair(&mut rng)));
            }
            passes += u32::from(test.verdict(counts) == Some(Verdict::Passed));
            games += 2 * counts.pairs();
        }
        (f64::from(passes) / f64::from(RUNS), games / u64::from(RUNS))
    };
    for (elo, pass_rate) in [(-5.0, 0.0), (0.0, 0.05), (5.0, 0.9)] {
        let (usual, early) = (
            play(sprt(0.0, 5.0, Model::Normalized), elo),
            play(early, elo),
        );
        println!("at {elo} nElo, passes and games: {usual:?} by stc, {early:?} failing early");
        assert_near(early.0, pass_rate, 0.02);
        assert!(elo > 0.0 || early.1 < usual.1 * 9 / 10);
    }
}
