//! Telling bad workers from unlucky ones.

use elomill_stats::{Pentanomial, Rate, exceeds_peers, outliers};
use fastrand::Rng;

use crate::simulation::Matchup;

/// Equal engines, but each game that dev does not win becomes a win one time in ten.
/// A level pair is taken as two draws or as a win and a loss with equal probability.
fn rigged_pair(rng: &mut Rng) -> usize {
    let games = match Matchup::EVEN.pair(rng) {
        2 if rng.bool() => [0, 2],
        half_points => [half_points / 2, half_points.div_ceil(2)],
    };
    let rig = |game| if rng.f64() < 0.1 { 2 } else { game };
    games.map(rig).iter().sum()
}

/// Plays a test on equally fast workers, and compares them when the coordinator does: at 512 pairs,
/// at each doubling and at the end. Returns the first worker's pairs once `is_alarming` holds.
fn first_alarm(
    (workers, pairs): (usize, usize),
    mut play: impl FnMut(usize) -> usize,
    is_alarming: impl Fn(&[usize]) -> bool,
) -> Option<u64> {
    let mut fleet = vec![Pentanomial::default(); workers];
    (1..=pairs).find_map(|played| {
        let worker = played % workers;
        fleet[worker].record(play(worker));
        let is_due = played == pairs || (played >= 512 && played.is_power_of_two());
        (is_due && is_alarming(&outliers(&fleet))).then(|| fleet[0].pairs())
    })
}

#[test]
fn honest_workers_are_flagged_in_under_a_hundredth_of_tests() {
    let mut rng = Rng::with_seed(1);
    let drawish = Matchup([0.0005, 0.05, 0.89, 0.059, 0.0005]);
    for (workers, pairs, tests) in [
        (2, 60, 10_000),
        (2, 20_000, 2000),
        (20, 20_000, 2000),
        (200, 20_000, 1000),
        (2000, 50_000, 400),
    ] {
        let matchups = [Matchup::EVEN, drawish].into_iter().cycle().take(tests);
        let alarms = matchups.filter_map(|matchup| {
            first_alarm(
                (workers, pairs),
                |_| matchup.pair(&mut rng),
                |all| !all.is_empty(),
            )
        });
        let alarms = alarms.count();
        println!("{workers} workers, {pairs} pairs: {alarms} of {tests} tests flag one");
        assert!(alarms * 100 < tests);
    }
}

#[test]
fn a_worker_that_rigs_a_tenth_of_its_games_is_caught() {
    const RUNS: usize = 200;
    let mut rng = Rng::with_seed(1);
    let mut play = |worker| match worker {
        0 => rigged_pair(&mut rng),
        _ => Matchup::EVEN.pair(&mut rng),
    };
    for workers in [2, 10, 100] {
        let mut pairs_to_catch = [0; RUNS].map(|_| {
            first_alarm((workers, 3000 * workers), &mut play, |all| all.contains(&0)).unwrap()
        });
        pairs_to_catch.sort_unstable();
        let (median, slow) = (pairs_to_catch[RUNS / 2], pairs_to_catch[RUNS * 95 / 100]);
        println!("1 of {workers} workers: caught after {median} pairs, 95% within {slow}");
        assert!(median < 700);
    }
}

#[test]
fn an_outlier_does_not_drag_honest_workers_with_it() {
    let honest = Pentanomial([20, 220, 520, 220, 20]);
    let rigged = Pentanomial([0, 0, 0, 0, 1000]);
    assert_eq!(outliers(&[honest, rigged, honest, honest]), [1]);
    assert_eq!(outliers(&[honest, rigged]), [0, 1]);
    assert!(outliers(&[rigged, Pentanomial::default()]).is_empty());
    assert!(outliers(&[]).is_empty());
}

fn rate(events: u64, trials: u64) -> Rate {
    Rate { events, trials }
}

#[test]
fn faults_must_be_many_frequent_and_beyond_chance() {
    let healthy = rate(0, 100_000);
    assert!(exceeds_peers(rate(5, 5), healthy));
    assert!(!exceeds_peers(rate(1, 1), healthy));
    assert!(!exceeds_peers(rate(4, 4), healthy));
    assert!(exceeds_peers(rate(51, 1000), healthy));
    assert!(!exceeds_peers(rate(50, 1000), healthy));
    assert!(exceeds_peers(rate(310, 1000), rate(1000, 10_000)));
    assert!(!exceeds_peers(rate(290, 1000), rate(1000, 10_000)));
    assert!(!exceeds_peers(rate(900, 1000), rate(0, 9)));
    // Fisher's exact test gives 5.4e-6 and 6.0e-5.
    assert!(exceeds_peers(rate(10, 10), rate(0, 10)));
    assert!(!exceeds_peers(rate(9, 10), rate(0, 10)));
}

/// The games after which a worker is excluded, if within `limit`, beside three peers as fast.
fn games_to_exclusion(own_share: f64, peer_share: f64, limit: u64, rng: &mut Rng) -> Option<u64> {
    let (mut own, mut peers) = (0, 0);
    (1..=limit).find(|&games| {
        peers += (0..3)
            .map(|_| u64::from(rng.f64() < peer_share))
            .sum::<u64>();
        let fault = rng.f64() < own_share;
        own += u64::from(fault);
        fault && exceeds_peers(rate(own, games), rate(peers, 3 * games))
    })
}

#[test]
fn a_broken_worker_is_excluded_soon_and_an_ordinary_one_is_not() {
    let mut rng = Rng::with_seed(1);
    let mut games = [0; 1000].map(|_| games_to_exclusion(0.9, 0.005, 100, &mut rng).unwrap());
    games.sort_unstable();
    let (median, slowest) = (games[500], games[999]);
    println!("90% faults beside 0.5%: excluded after {median} games, at most {slowest}");
    assert!(slowest <= 20);

    let excluded = (0..10_000)
        .filter_map(|_| games_to_exclusion(0.1, 0.1, 1000, &mut rng))
        .count();
    println!("10% faults everywhere: {excluded} of 10000 workers excluded within 1000 games");
    assert!(excluded <= 3);
}
