//! One machine's failure is its own; a test fails only when nothing else explains it.

use std::time::Duration;

use elomill_model::State;
use elomill_proto::{FailureKind, TestId, WorkerId};

use super::samples::{
    LEVEL, NODES, NPS, bench, endless, failure, machine, with_limit, with_option,
};
use super::simulation::Simulation;
use crate::scheduler::Notice;

const MOMENT: Duration = Duration::from_secs(1);

fn fail(sim: &mut Simulation, worker: WorkerId, test: TestId, kind: FailureKind) {
    sim.ask(worker, &[]);
    sim.scheduler.decline(worker, test, failure(kind));
}

#[test]
fn one_failing_worker_leaves_and_a_second_that_agrees_ends_the_test() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let [first, second, _] = sim.workers();

    fail(&mut sim, first, test, FailureKind::Build);
    sim.scheduler
        .decline(first, test, failure(FailureKind::Build));
    assert_eq!(sim.state(test), State::Running);
    assert!(sim.rows(test).has_logged("on worker 1 (box): dev broke"));
    assert_eq!(
        sim.work(first, &[]).unwrap_err(),
        "test 1 has sent this worker away; if its build failed, the test's author can let it try again with `elomill resume`"
    );

    fail(&mut sim, second, test, FailureKind::Build);
    let progress = &sim.rows(test).progress;
    assert_eq!(
        (progress.state, progress.failure),
        (State::Error, Some(FailureKind::Build))
    );
}

#[test]
fn different_failures_and_those_of_machines_do_not_agree() {
    use FailureKind::{Bench, Build, Machine};
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let workers = sim.workers::<5>();
    for (worker, kind) in workers.into_iter().zip([Build, Bench, Machine, Machine]) {
        fail(&mut sim, worker, test, kind);
    }
    assert_eq!(sim.state(test), State::Running);
}

#[test]
fn a_failure_ends_the_test_when_no_other_worker_fits_and_resuming_tries_again() {
    let mut sim = Simulation::new();
    let test = sim.submit(with_option(endless(), "Threads", 2));
    let [_too_small, only] = [1, 2].map(|cores| sim.join(machine(cores)));
    fail(&mut sim, only, test, FailureKind::Bench);
    assert_eq!(sim.state(test), State::Error);

    sim.scheduler.resume(test, "author").unwrap();
    assert_eq!(sim.batch(only).test, test);
}

#[test]
fn a_failure_ends_the_test_when_the_only_other_worker_goes_without_trying() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let [broken, other] = sim.workers();
    fail(&mut sim, broken, test, FailureKind::Build);
    sim.scheduler.disconnect(other);
    sim.pass(MOMENT);
    assert_eq!(sim.state(test), State::Error);
}

#[test]
fn a_worker_that_is_cut_off_during_its_first_pair_is_still_another_worker() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let [broken, sound] = sim.workers();
    fail(&mut sim, broken, test, FailureKind::Build);
    sim.batch(sound);
    sim.scheduler.disconnect(sound);
    sim.pass(MOMENT);
    assert_eq!(sim.state(test), State::Running);
}

#[test]
fn two_failures_do_not_end_a_test_that_more_workers_have_played_once_those_go_offline() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let (sound, [first, second]) = (sim.workers::<3>(), sim.workers());
    for worker in sound {
        sim.play(worker, [LEVEL]);
    }
    fail(&mut sim, first, test, FailureKind::Build);
    fail(&mut sim, second, test, FailureKind::Build);
    assert_eq!(sim.state(test), State::Running);

    for worker in sound {
        sim.scheduler.disconnect(worker);
    }
    sim.pass(MOMENT);
    assert_eq!(sim.state(test), State::Running);

    sim.restart();
    for worker in [first, second] {
        sim.rejoin(worker, &[]);
        fail(&mut sim, worker, test, FailureKind::Build);
    }
    assert_eq!(sim.state(test), State::Running);
}

#[test]
fn a_worker_whose_bench_differs_from_the_first_leaves_and_a_second_ends_the_test() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let [first, second, third] = sim.workers();
    sim.play(first, [LEVEL]);

    sim.scheduler.ready(second, test, bench(NODES + 1, NPS));
    assert_eq!(sim.notices(second), [Notice::Cancel(test)]);
    assert!(
        sim.rows(test)
            .has_logged("4243 nodes, but 4242 nodes on the first worker")
    );
    assert_eq!(sim.state(test), State::Running);

    sim.scheduler.ready(third, test, bench(NODES + 2, NPS));
    assert_eq!(sim.rows(test).progress.failure, Some(FailureKind::Bench));
}

#[test]
fn a_bench_that_is_not_the_stated_one_never_becomes_the_reference() {
    let mut sim = Simulation::new();
    let mut spec = endless();
    spec.origins.dev.bench = Some(NODES);
    let test = sim.submit(spec);
    let [odd, sound] = sim.workers();

    sim.scheduler.ready(odd, test, bench(NODES + 1, NPS / 2));
    assert!(sim.work(odd, &[]).is_err());
    sim.batch(sound);
    assert_eq!(sim.rows(test).progress.bench, Some(bench(NODES, NPS)));
}

#[test]
fn a_wrong_first_bench_is_forgotten_on_resuming_if_no_game_rests_on_it() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let [odd, honest @ ..] = sim.workers::<3>();
    sim.ask(odd, &[]);
    sim.scheduler.ready(odd, test, bench(NODES + 1, NPS));
    for worker in honest {
        assert!(sim.work(worker, &[]).is_err());
    }
    assert_eq!(sim.state(test), State::Error);

    sim.scheduler.resume(test, "author").unwrap();
    assert_eq!(sim.batch(honest[0]).test, test);
}

#[test]
fn a_stalling_worker_returns_to_a_timed_test_once_it_is_steady() {
    let mut sim = Simulation::new();
    sim.submit(with_limit(endless(), "8+0.08"));
    let [worker] = sim.workers();
    sim.scheduler.note_stall(worker, Duration::from_millis(381));
    assert!(
        sim.work(worker, &[])
            .unwrap_err()
            .contains("stalls of 380 ms")
    );
    sim.scheduler.note_stall(worker, Duration::from_millis(380));
    assert!(sim.work(worker, &[]).is_ok());
}

#[test]
fn failures_on_one_system_do_not_end_a_test_that_another_has_yet_to_try() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let [linux, _] = sim.workers();
    for _ in 0..3 {
        let mut windows = machine(1);
        windows.platform = "windows-x86_64".to_owned();
        let windows = sim.join(windows);
        fail(&mut sim, windows, test, FailureKind::Build);
    }
    assert_eq!(sim.state(test), State::Running);
    fail(&mut sim, linux, test, FailureKind::Build);
    assert_eq!(sim.state(test), State::Error);
}

#[test]
fn a_blocked_worker_is_no_other_system_that_could_try() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let mut windows = machine(1);
    windows.platform = "windows-x86_64".to_owned();
    let blocked = sim.join(windows);
    sim.scheduler.set_blocked(blocked, true);
    let [first, second, _] = sim.workers();
    fail(&mut sim, first, test, FailureKind::Build);
    fail(&mut sim, second, test, FailureKind::Build);
    assert_eq!(sim.state(test), State::Error);
}
