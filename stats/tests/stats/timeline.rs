//! Timelines of projects that merge only what has passed.

use elomill_stats::{Comparison, Estimate, Measured, Model, Pentanomial, Verdict, fit_timeline};
use fastrand::Rng;

use crate::{assert_near, simulation::Matchup, sprt};

const COMMITS: usize = 20;

fn measured(counts: Pentanomial) -> Measured {
    let estimate = Estimate::of(counts);
    Measured {
        elo: estimate.elo.unwrap(),
        error95: estimate.elo_error95.unwrap(),
    }
}

/// The passes among patches whose true Elo `patch` draws, each with that Elo.
fn passes(patch: fn(&mut Rng) -> f64, rng: &mut Rng) -> Vec<(f64, Measured)> {
    let test = sprt(0.0, 5.0, Model::Normalized);
    let mut play = || {
        let elo = patch(rng);
        let (matchup, mut counts) = (
            Matchup::with_strength(Model::Logistic, elo),
            Pentanomial::default(),
        );
        // A verdict after every pair would take a hundred times as long, and hardly differ.
        while test.verdict(counts).is_none() {
            (0..100).for_each(|_| counts.record(matchup.pair(rng)));
        }
        (test.verdict(counts) == Some(Verdict::Passed)).then(|| (elo, measured(counts)))
    };
    (0..).filter_map(|_| play()).take(200).collect()
}

/// How often the intervals hold the truth, and the errors' root mean square with and without SPRTs.
fn simulate(patch: fn(&mut Rng) -> f64, has_matches: bool) -> [f64; 3] {
    const PROJECTS: usize = 200;
    let mut rng = Rng::with_seed(1);
    let passes = passes(patch, &mut rng);
    let (mut held, mut squares, mut squares_alone) = (0.0, 0.0, 0.0);
    for _ in 0..PROJECTS {
        let (mut truths, mut comparisons) = (Vec::<f64>::new(), Vec::new());
        for dev in 0..COMMITS {
            let (gain, result) = passes[rng.usize(..passes.len())];
            let truth = truths.last().unwrap_or(&0.0) + gain;
            truths.push(truth);
            let (matchup, mut counts) = (
                Matchup::with_strength(Model::Logistic, truth),
                Pentanomial::default(),
            );
            (0..500).for_each(|_| counts.record(matchup.pair(&mut rng)));
            squares_alone += (measured(counts).elo - truth).powi(2);
            comparisons.push(Comparison {
                dev,
                base: dev.checked_sub(1),
                result,
                is_pass: true,
            });
            comparisons.extend(has_matches.then_some(Comparison {
                dev,
                base: None,
                result: measured(counts),
                is_pass: false,
            }));
        }
        for (rating, truth) in fit_timeline(COMMITS, &comparisons).into_iter().zip(truths) {
            let Measured { elo, error95 } = rating.unwrap();
            held += f64::from((elo - truth).abs() <= error95);
            squares += (elo - truth).powi(2);
        }
    }
    let points = (PROJECTS * COMMITS) as f64;
    let [error, alone] = [squares, squares_alone].map(|it| (it / points).sqrt());
    println!(
        "held {:.3}, error {error:.2}, of matches alone {alone:.2}",
        held / points
    );
    [held / points, error, alone]
}

#[test]
fn the_error_bars_hold_although_only_passes_are_merged() {
    let mixes: [fn(&mut Rng) -> f64; 3] = [
        |rng| 10.0 * rng.f64() - 6.0,
        |_| 0.0,
        |rng| 15.0 * rng.f64(),
    ];
    for patch in mixes {
        let [held, error, alone] = simulate(patch, true);
        assert!(held > 0.93 && error < alone / 2.0, "{held} {error} {alone}");
    }
}

#[test]
fn without_matches_the_bars_allow_for_the_drift() {
    assert!(simulate(|rng| 10.0 * rng.f64() - 6.0, false)[0] > 0.95);
}

#[test]
fn a_lone_match_keeps_its_figures_and_an_unlinked_commit_has_none() {
    let result = Measured {
        elo: 12.0,
        error95: 7.0,
    };
    let comparison = |dev, base, is_pass| Comparison {
        dev,
        base,
        result,
        is_pass,
    };
    let all = [
        comparison(0, None, false),
        comparison(2, Some(1), true),
        comparison(4, Some(3), true),
        comparison(3, None, false),
    ];
    let ratings = fit_timeline(5, &all);
    assert_eq!(ratings[..3], [Some(result), None, None]);
    assert_near(ratings[4].unwrap().elo, 24.0 - 7.0 / 1.96, 0.01);
}
