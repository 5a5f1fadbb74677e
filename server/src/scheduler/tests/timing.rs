//! Tests of speed on a fleet of several models of processor.

use std::num::NonZeroU64;
use std::time::Duration;

use elomill_model::{Goal, Spec, State};
use elomill_proto::internal::Machine;
use elomill_proto::{Failure, FailureKind, TestId, WorkerId, v1};

use super::samples::{NODES, NPS, bench, games, machine};
use super::simulation::Simulation;
use crate::scheduler::{Assignment, Preparation};

fn fleet<const N: usize>(cpus: [&str; N]) -> (Simulation, TestId, [WorkerId; N]) {
    let mut sim = Simulation::new();
    let goal = Goal::Speed {
        seconds: NonZeroU64::MIN,
    };
    let test = sim.submit(Spec { goal, ..games(1) });
    let workers = cpus.map(|cpu| {
        let cpu = cpu.to_owned();
        sim.join(Machine { cpu, ..machine(1) })
    });
    (sim, test, workers)
}

fn is_given_it(sim: &mut Simulation, worker: WorkerId) -> bool {
    matches!(sim.ask(worker, &[]), Assignment::Prepare { .. })
}

/// Dev takes 100 ns in each round, and base so many. The scheduler then gets a tick.
fn report(sim: &mut Simulation, worker: WorkerId, test: TestId, base_nanos: u64) {
    let times = Preparation::Times(v1::BenchTimes {
        measurement: Some(bench(NODES, NPS).into()),
        dev_nanos: vec![100; 6],
        base_nanos: vec![base_nanos; 6],
    });
    sim.scheduler.note_preparation(worker, test, times);
    sim.pass(Duration::from_secs(1));
}

#[test]
fn each_model_is_timed_once_and_they_weigh_alike() {
    let (mut sim, test, [first, twin, other]) = fleet(["A", "A", "B"]);
    assert!(is_given_it(&mut sim, first) && !is_given_it(&mut sim, twin));
    sim.scheduler.disconnect(first);
    assert!(is_given_it(&mut sim, twin));
    report(&mut sim, twin, test, 101);
    assert_eq!(sim.state(test), State::Running);

    sim.restart();
    sim.rejoin(twin, &[]);
    sim.rejoin(other, &[]);
    assert!(!is_given_it(&mut sim, twin) && is_given_it(&mut sim, other));
    report(&mut sim, other, test, 105);
    assert_eq!(sim.state(test), State::Finished);
    let speedup = sim.scheduler.tests[&test].progress.speedup().unwrap();
    assert!((speedup.percent - 3.0).abs() < 1e-9);
}

#[test]
fn neither_a_busy_model_nor_one_without_times_holds_it_up_for_ever() {
    let (mut sim, test, [first, broken, _busy]) = fleet(["A", "B", "C"]);
    assert!(is_given_it(&mut sim, first) && is_given_it(&mut sim, broken));
    report(&mut sim, broken, test, 0);
    report(&mut sim, first, test, 101);
    assert_eq!(sim.state(test), State::Running);
    sim.pass(Duration::from_mins(5));
    assert_eq!(sim.state(test), State::Finished);
    assert_eq!(sim.scheduler.tests[&test].progress.timings.len(), 1);
}

#[test]
fn a_figure_outlasts_the_failures_of_others_and_waits_for_a_worker_that_joined_again() {
    let (mut sim, test, [first, slow, bad, worse]) = fleet(["A", "B", "C", "C"]);
    assert!(is_given_it(&mut sim, first) && is_given_it(&mut sim, slow));
    report(&mut sim, first, test, 101);
    for worker in [bad, worse] {
        assert!(is_given_it(&mut sim, worker));
        let failure = Failure {
            kind: FailureKind::Bench,
            side: None,
            message: "it crashed".to_owned(),
        };
        sim.scheduler.decline(worker, test, failure);
    }
    sim.rejoin(slow, &[test]);
    sim.pass(Duration::from_mins(10));
    assert_eq!(sim.state(test), State::Running);
    report(&mut sim, slow, test, 101);
    assert_eq!(sim.state(test), State::Finished);
}
