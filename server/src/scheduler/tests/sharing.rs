//! Who gets the workers.

use std::num::NonZeroU32;

use elomill_model::Spec;

use super::fleet::Fleet;
use super::samples::{endless, games};
use super::simulation::Simulation;

const FLEET_SIZES: [usize; 3] = [1, 5, 40];

fn weighing(weight: u32) -> Spec {
    let weight = NonZeroU32::new(weight).unwrap();
    Spec {
        weight,
        ..endless()
    }
}

#[track_caller]
fn assert_near<const N: usize>(shares: [f64; N], fair: [f64; N], tolerance: f64) {
    println!("{shares:.3?} for {fair:.3?}");
    let near = |(share, fair): (&f64, f64)| (share - fair).abs() <= tolerance;
    assert!(shares.iter().zip(fair).all(near), "{shares:?} for {fair:?}");
}

#[test]
fn a_higher_priority_takes_every_worker_and_gives_them_back() {
    let mut sim = Simulation::new();
    let ordinary = sim.submit_as("a", weighing(1000));
    let mut fleet = Fleet::default().with(&mut sim, 4, 2);
    fleet.shares(&mut sim, 2, []);

    let urgent = sim.submit_as(
        "b",
        Spec {
            priority: 1,
            ..games(1000)
        },
    );
    fleet.shares(&mut sim, 1, []);
    assert_near(fleet.shares(&mut sim, 5, [urgent]), [1.0], 0.0);
    assert_eq!(
        sim.waiting(ordinary),
        "tests of a higher priority have the workers"
    );

    fleet.finish(&mut sim, urgent);
    assert_near(fleet.shares(&mut sim, 2, [ordinary]), [1.0], 0.02);
}

#[test]
fn an_authors_tests_share_by_weight() {
    for workers in FLEET_SIZES {
        let mut sim = Simulation::new();
        let tests = [1, 2, 5].map(|weight| sim.submit(weighing(weight)));
        let mut fleet = Fleet::default().with(&mut sim, workers, 2);
        assert_near(
            fleet.shares(&mut sim, 30, tests),
            [0.125, 0.25, 0.625],
            0.04,
        );
    }
}

#[test]
fn authors_share_by_weight_however_many_tests_they_have() {
    for workers in FLEET_SIZES {
        let mut sim = Simulation::new();
        let heavy = sim.submit_as("a", weighing(2));
        let [first, second, third] = [(); 3].map(|()| sim.submit_as("b", endless()));
        let mut fleet = Fleet::default().with(&mut sim, workers, 2);
        let shares = fleet.shares(&mut sim, 30, [heavy, first, second, third]);
        assert_near(
            shares,
            [6.0, 1.0, 1.0, 1.0].map(|ninths| ninths / 9.0),
            0.04,
        );
    }
}

#[test]
fn a_newcomer_gets_half_at_once_with_one_test_or_with_ten() {
    for tests in [1, 10] {
        let mut sim = Simulation::new();
        let old = sim.submit_as("a", endless());
        let mut fleet = Fleet::default().with(&mut sim, 10, 2);
        fleet.shares(&mut sim, 20, []);

        for _ in 0..tests {
            sim.submit_as("b", endless());
        }
        assert_near(fleet.shares(&mut sim, 8, [old]), [0.5], 0.15);
    }
}

#[test]
fn a_stream_of_short_tests_earns_no_more_than_one_long_test() {
    let mut sim = Simulation::new();
    let long = sim.submit_as("a", endless());
    for _ in 0..40 {
        sim.submit_as("b", games(100));
    }
    let mut fleet = Fleet::default().with(&mut sim, 4, 2);
    assert_near(fleet.shares(&mut sim, 60, [long]), [0.5], 0.1);
}

#[test]
fn workers_keep_to_the_tests_that_they_have_built() {
    const WORKERS: usize = 40;
    let mut sim = Simulation::new();
    let tests = [(); 4].map(|()| sim.submit(endless()));
    let mut fleet = Fleet::default().with(&mut sim, WORKERS, 2);
    assert_near(fleet.shares(&mut sim, 30, tests), [0.25; 4], 0.03);
    println!("{} builds", fleet.builds);
    assert!(fleet.builds <= 2 * WORKERS, "{} builds", fleet.builds);
}
