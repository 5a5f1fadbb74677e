//! Races, and what they save.

use std::env;
use std::f64::consts::{LN_10, SQRT_2, TAU};
use std::time::Duration;

use elomill_arena::Ending;
use elomill_model::{Goal, PairScore, Points, Spec, State};
use elomill_stats::{Bounds, Model, Pentanomial, Sprt, Verdict};
use fastrand::Rng;

use super::samples::{LEVEL, LOST, WON, endless, pair, sprt, with_option};
use super::simulation::Simulation;
use crate::scheduler::Notice;

const RACE: u64 = 1000;

#[test]
fn workers_go_to_the_highest_llr_and_the_first_pass_ends_the_race() {
    let mut sim = Simulation::new();
    let [first, second, third] = [(); 3].map(|()| sim.enter(RACE, sprt()));
    let other_race = sim.enter(
        RACE + 1,
        Spec {
            priority: -1,
            ..sprt()
        },
    );
    let [worker, slow] = sim.workers();
    let held = sim.batch(slow);
    assert_eq!(held.test, first);
    assert_eq!(sim.waiting(third), "another variant leads the race");

    sim.report(&held, 0, LOST);
    sim.play(worker, [WON, WON, LEVEL]);
    assert_eq!(
        [first, second, third].map(|test| sim.counted(test)),
        [1, 3, 0]
    );
    while sim.state(second).is_active() {
        sim.play(worker, [WON]);
    }
    let states = [first, second, third].map(|test| sim.state(test));
    assert_eq!(states, [State::Stopped, State::Passed, State::Stopped]);
    assert!(sim.notices(slow).contains(&Notice::Cancel(first)));
    assert_eq!(sim.batch(worker).test, other_race);
}

#[test]
fn a_pass_that_an_exclusion_brings_about_ends_the_race_too() {
    let mut sim = Simulation::new();
    let [first, second] = [(); 2].map(|()| sim.enter(RACE, sprt()));
    sim.scheduler.hold_for_approval(second);
    let [good, bad] = sim.workers();
    let rule = sprt().goal.sprt().unwrap();
    let passes = |&wins: &u64| rule.verdict(Pentanomial([0, 0, 0, 0, wins])).is_some();
    let wins = (1..10_000).find(passes).unwrap();
    sim.play(bad, [LOST; 2]);
    sim.play(good, (0..wins).map(|_| WON));
    assert!(sim.state(first).is_active());
    sim.scheduler
        .set_excluded(first, bad, true, "admin")
        .unwrap();
    let states = [first, second].map(|test| sim.state(test));
    assert_eq!(states, [State::Passed, State::Stopped]);
}

#[test]
fn a_race_gets_the_share_of_one_test() {
    let mut sim = Simulation::new();
    let variants = [(); 6].map(|()| sim.enter(RACE, with_bounds(1.0, 0.05)));
    let (plain, [worker]) = (sim.submit(endless()), sim.workers());
    sim.play(worker, [LOST; 200]);
    let raced: u64 = variants.iter().map(|&test| sim.counted(test)).sum();
    assert!(variants.iter().all(|&test| sim.counted(test) > 0));
    assert!(raced.abs_diff(sim.counted(plain)) < 60, "{raced}");
}

fn with_bounds(elo1: f64, alpha: f64) -> Spec {
    let sprt = Sprt::new(Bounds { elo0: 0.0, elo1 }, alpha, 0.05, Model::Normalized).unwrap();
    Spec {
        goal: Goal::Sprt {
            sprt,
            max_pairs: None,
        },
        ..endless()
    }
}

/// A variant of known strength. A copy gives the same results again.
#[derive(Clone)]
struct Variant {
    nelo: f64,
    rng: Rng,
}

impl Variant {
    /// Each game is drawn half the time, so a pair's lead has a deviation of a quarter.
    fn pair(&mut self) -> PairScore {
        let lead = self.nelo * SQRT_2 * LN_10 / 800.0 / 4.0;
        let [first, second] = [(); 2].map(|()| match self.rng.f64() {
            roll if roll < 0.25 + lead => Points::Win,
            roll if roll < 0.75 + lead => Points::Draw,
            _ => Points::Loss,
        });
        pair(first, second, Ending::Checkmate)
    }

    /// The pairs of its own SPRT, and its LLR's verdict.
    fn alone(mut self, sprt: Sprt) -> (u64, bool) {
        let mut counts = Pentanomial::default();
        loop {
            counts.record((2 + self.pair().net_wins()).try_into().unwrap());
            if let Some(verdict) = sprt.verdict(counts) {
                return (counts.pairs(), verdict == Verdict::Passed);
            }
        }
    }
}

/// The pairs that the scheduler has one worker play, and the winner's strength.
fn race(spec: &Spec, mut variants: Vec<Variant>) -> (u64, Option<f64>) {
    let mut sim = Simulation::new();
    let tests: Vec<_> = variants
        .iter()
        .map(|_| sim.enter(RACE, spec.clone()))
        .collect();
    let ([worker], mut pairs) = (sim.workers(), 0);
    while let Ok(batch) = sim.work(worker, &[]) {
        let place = tests.iter().position(|&test| test == batch.test).unwrap();
        for index in batch.pairs.clone() {
            sim.report_taking(
                Duration::from_secs(4),
                &batch,
                index,
                variants[place].pair(),
            );
            pairs += 1;
        }
    }
    let winner = tests
        .iter()
        .position(|&test| sim.state(test) == State::Passed);
    (pairs, winner.map(|place| variants[place].nelo))
}

/// The bounds and the spread are scaled up together, which leaves the savings as they are and
/// takes far fewer games. `ELOMILL_RACE_SCALE=1` gives [0, 5] and a spread of 4.
#[test]
fn a_race_takes_far_fewer_games_than_all_its_tests_for_nearly_the_same_gain() {
    const RACES: u32 = 200;
    let scale: f64 = env::var("ELOMILL_RACE_SCALE").map_or(12.0, |text| text.parse().unwrap());
    let (spec, mut rng) = (with_bounds(5.0 * scale, 0.05), Rng::with_seed(1));
    for (size, expected_share) in [(4, 0.55), (8, 0.29)] {
        let (mut raced, mut separate, mut gain, mut separate_gain) = (0, 0, 0.0, 0.0);
        for _ in 0..RACES {
            let variant = |_| {
                let normal = (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (TAU * rng.f64()).cos();
                Variant {
                    nelo: 4.0 * scale * normal,
                    rng: rng.fork(),
                }
            };
            let variants: Vec<_> = (0..size).map(variant).collect();
            let results = variants
                .iter()
                .map(|it| (it.clone().alone(spec.goal.sprt().unwrap()), it.nelo));
            let results: Vec<_> = results.collect();
            separate += results.iter().map(|((pairs, _), _)| pairs).sum::<u64>();
            // Of the variants that pass, the one that took fewest games has the highest Elo.
            let passed = results.iter().filter(|((_, passed), _)| *passed);
            separate_gain += passed
                .min_by_key(|((pairs, _), _)| pairs)
                .map_or(0.0, |(_, nelo)| *nelo);
            let (pairs, winner) = race(&spec, variants);
            (raced, gain) = (raced + pairs, gain + winner.unwrap_or(0.0));
        }
        let share = raced as f64 / separate as f64;
        let [gain, separate_gain] = [gain, separate_gain].map(|sum| sum / scale / f64::from(RACES));
        println!(
            "{size} variants: {:.1}% of the games, {gain:.2} nElo against {separate_gain:.2}",
            100.0 * share
        );
        assert!((share - expected_share).abs() < 0.1);
        assert!(gain > 0.85 * separate_gain);
    }
}

#[test]
fn holding_alpha_holds_the_false_pass_rate_of_the_whole_race() {
    const RACES: usize = 400;
    let (plain, mut rng) = (with_bounds(80.0, 0.05), Rng::with_seed(2));
    let held = with_bounds(
        80.0,
        plain.goal.sprt().unwrap().shared_among(4).unwrap().alpha(),
    );
    let [plain, held] = [plain, held].map(|spec| {
        let useless = |rng: &mut Rng| {
            (0..4)
                .map(|_| Variant {
                    nelo: 0.0,
                    rng: rng.fork(),
                })
                .collect()
        };
        let won = (0..RACES).filter(|_| race(&spec, useless(&mut rng)).1.is_some());
        won.count() as f64 / RACES as f64
    });
    println!("false passes of four useless variants: {plain}, and {held} with alpha held");
    assert!((0.12..0.24).contains(&plain), "{plain}");
    assert!((0.02..0.075).contains(&held), "{held}");
}

#[test]
fn a_race_whose_leader_fits_no_worker_says_so_and_plays_no_further() {
    let mut sim = Simulation::new();
    let leader = sim.enter(RACE, with_option(sprt(), "Threads", 2));
    let (other, [worker]) = (sim.enter(RACE, sprt()), sim.workers());
    sim.play(worker, [WON; 50]);
    assert_eq!(sim.rows(other).pairs.len(), 1);
    assert!(sim.waiting(other).starts_with("test 1 leads the race"));

    sim.scheduler.stop(leader, "author").unwrap();
    sim.play(worker, [WON; 500]);
    assert_eq!(sim.state(other), State::Passed);
}
