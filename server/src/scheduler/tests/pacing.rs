//! The sizes of batches, the end of a test, and the scale of the clocks.

use std::num::NonZeroU64;
use std::time::Duration;

use elomill_model::{FrozenSpec, Spec};
use elomill_proto::TestId;

use super::fleet::Fleet;
use super::samples::{LEVEL, NODES, NPS, bench, endless, games, machine, sprt, with_limit};
use super::simulation::Simulation;

/// The scale in the first batch of a new worker of this speed.
fn scale_at(sim: &mut Simulation, test: TestId, nps: u64) -> f64 {
    let [worker] = sim.workers();
    sim.ask(worker, &[]);
    sim.scheduler.ready(worker, test, bench(NODES, nps));
    sim.batch(worker).time_scale
}

#[track_caller]
fn assert_scale(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found} for {expected}");
}

#[test]
fn a_batch_is_one_round_at_first_and_then_twenty_seconds_of_play() {
    for (pair_millis, size) in [(100, 800), (2000, 40), (600_000, 4)] {
        let mut sim = Simulation::new();
        sim.submit(endless());
        let worker = sim.join(machine(4));
        let first = sim.batch(worker);
        assert_eq!(first.pairs, 0..4);
        for index in first.pairs.clone() {
            sim.report_taking(Duration::from_millis(pair_millis), &first, index, LEVEL);
        }
        assert_eq!(sim.batch(worker).pairs, 4..4 + size);
    }
}

#[test]
fn parts_of_a_batch_grow_with_the_whole_fleet_and_not_with_one_test() {
    for (others, size) in [(0, 10), (2498, 50)] {
        let mut sim = Simulation::new();
        sim.submit(sprt());
        let [worker, second] = sim.workers();
        sim.batch(second);
        (0..others).for_each(|_| _ = sim.join(machine(1)));
        let first = sim.batch(worker);
        sim.pass(Duration::from_secs(1));
        for index in first.pairs.clone() {
            sim.report_taking(Duration::from_millis(100), &first, index, LEVEL);
        }
        assert_eq!(sim.batch(worker).pairs.count(), size);
    }
}

#[test]
fn a_long_time_control_is_given_the_time_that_it_needs() {
    let mut sim = Simulation::new();
    sim.submit(with_limit(games(1), "60+0.6"));
    let [player, other] = sim.workers();
    sim.batch(player);
    sim.pass(Duration::from_mins(20));
    assert!(sim.work(other, &[]).is_err());
}

#[test]
fn a_slow_machine_does_not_hold_up_the_end_of_a_test_whose_games_repeat() {
    let time_with = |slow_workers, has_other_work| {
        let mut sim = Simulation::new();
        let mut fleet = Fleet::default().with(&mut sim, 4, 2);
        if has_other_work {
            sim.submit(endless());
            fleet.shares(&mut sim, 1, []);
        }
        let test = sim.submit(Spec {
            priority: 1,
            ..with_limit(games(200), "N=1000000")
        });
        fleet
            .with(&mut sim, slow_workers, 900)
            .finish(&mut sim, test)
    };
    for has_other_work in [false, true] {
        let (without, with) = (time_with(0, has_other_work), time_with(2, has_other_work));
        println!("{with:?} against {without:?}");
        assert!(
            with < without + Duration::from_mins(1),
            "{with:?} against {without:?}"
        );
    }
}

#[test]
fn clocks_are_scaled_to_the_first_measurement_even_after_a_restart() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    assert_scale(scale_at(&mut sim, test, NPS), 1.0);
    assert_scale(scale_at(&mut sim, test, NPS / 2), 2.0);
    sim.restart();
    assert_scale(scale_at(&mut sim, test, NPS * 4), 0.25);
}

#[test]
fn a_stated_reference_speed_comes_before_any_measurement() {
    let mut sim = Simulation::new();
    let reference_nps = NonZeroU64::new(3 * NPS);
    let test = sim.submit(Spec {
        reference_nps,
        ..endless()
    });
    assert_scale(scale_at(&mut sim, test, NPS), 3.0);
    assert_scale(scale_at(&mut sim, test, 6 * NPS), 0.5);
}

#[test]
fn an_engine_with_no_speed_plays_unscaled_with_a_warning() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    assert_scale(scale_at(&mut sim, test, 0), 1.0);
    assert!(sim.rows(test).has_logged("clocks are not scaled"));
}

#[test]
fn unscaled_clocks_are_the_same_on_every_machine() {
    let mut sim = Simulation::new();
    let mut spec = FrozenSpec::from(endless());
    spec.frozen.unscaled_clocks = true;
    let test = sim.submit_frozen(spec);
    assert_scale(scale_at(&mut sim, test, NPS), 1.0);
    assert_scale(scale_at(&mut sim, test, NPS / 2), 1.0);
}

#[test]
fn the_variants_of_a_race_have_one_reference_speed() {
    let mut sim = Simulation::new();
    let [first, second] = [(); 2].map(|()| sim.enter(1000, endless()));
    let [quick, slow] = sim.workers();
    for (worker, test, nps) in [(quick, first, NPS), (slow, second, NPS / 2)] {
        sim.ask(worker, &[]);
        sim.scheduler.ready(worker, test, bench(NODES, nps));
    }
    sim.scheduler.stop(first, "author").unwrap();
    let batch = sim.batch(slow);
    assert_eq!(batch.test, second);
    assert_scale(batch.time_scale, 2.0);
}
