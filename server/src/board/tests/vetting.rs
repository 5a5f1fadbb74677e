//! One machine's failure is its own; a test fails only when nothing else explains it.

use std::time::Duration;

use elomill_model::State;
use elomill_proto::{FailureKind, TestId, WorkerId};

use super::samples::{LEVEL, NODES, NPS, bench, endless, failure, machine, with_option};
use super::world::World;
use crate::board::Notice;

const MOMENT: Duration = Duration::from_secs(1);

fn fail(world: &mut World, worker: WorkerId, test: TestId, kind: FailureKind) {
    world.ask(worker, &[]);
    world.board.decline(worker, test, failure(kind));
}

#[test]
fn one_failing_worker_leaves_and_a_second_that_agrees_ends_the_test() {
    let mut world = World::new();
    let test = world.submit(endless());
    let [first, second, _] = world.workers();

    fail(&mut world, first, test, FailureKind::Build);
    world
        .board
        .decline(first, test, failure(FailureKind::Build));
    assert_eq!(world.state(test), State::Running);
    assert!(world.rows(test).has_logged("on worker 1 (box): dev broke"));
    assert_eq!(
        world.work(first, &[]).unwrap_err(),
        "test 1 has sent this worker away"
    );

    fail(&mut world, second, test, FailureKind::Build);
    let progress = &world.rows(test).progress;
    assert_eq!(
        (progress.state, progress.failure),
        (State::Error, Some(FailureKind::Build))
    );
}

#[test]
fn different_failures_and_those_of_machines_do_not_agree() {
    use FailureKind::{Bench, Build, Machine};
    let mut world = World::new();
    let test = world.submit(endless());
    let workers = world.workers::<5>();
    for (worker, kind) in workers.into_iter().zip([Build, Bench, Machine, Machine]) {
        fail(&mut world, worker, test, kind);
    }
    assert_eq!(world.state(test), State::Running);
}

#[test]
fn a_failure_ends_the_test_when_no_other_worker_fits_and_resuming_tries_again() {
    let mut world = World::new();
    let test = world.submit(with_option(endless(), "Threads", 2));
    let [_too_small, only] = [1, 2].map(|cores| world.join(machine(cores)));
    fail(&mut world, only, test, FailureKind::Bench);
    assert_eq!(world.state(test), State::Error);

    world.board.resume(test, "author").unwrap();
    assert_eq!(world.batch(only).test, test);
}

#[test]
fn a_failure_ends_the_test_when_the_only_other_worker_goes_without_trying() {
    let mut world = World::new();
    let test = world.submit(endless());
    let [broken, other] = world.workers();
    fail(&mut world, broken, test, FailureKind::Build);
    world.board.disconnect(other);
    world.pass(MOMENT);
    assert_eq!(world.state(test), State::Error);
}

#[test]
fn a_worker_that_is_cut_off_during_its_first_pair_is_still_another_worker() {
    let mut world = World::new();
    let test = world.submit(endless());
    let [broken, sound] = world.workers();
    fail(&mut world, broken, test, FailureKind::Build);
    world.batch(sound);
    world.board.disconnect(sound);
    world.pass(MOMENT);
    assert_eq!(world.state(test), State::Running);
}

#[test]
fn two_failures_do_not_end_a_test_that_more_workers_have_played_once_those_go_offline() {
    let mut world = World::new();
    let test = world.submit(endless());
    let (sound, [first, second]) = (world.workers::<3>(), world.workers());
    for worker in sound {
        world.play(worker, [LEVEL]);
    }
    fail(&mut world, first, test, FailureKind::Build);
    fail(&mut world, second, test, FailureKind::Build);
    assert_eq!(world.state(test), State::Running);

    for worker in sound {
        world.board.disconnect(worker);
    }
    world.pass(MOMENT);
    assert_eq!(world.state(test), State::Running);

    world.restart();
    for worker in [first, second] {
        world.rejoin(worker, &[]);
        fail(&mut world, worker, test, FailureKind::Build);
    }
    assert_eq!(world.state(test), State::Running);
}

#[test]
fn a_worker_whose_bench_differs_from_the_first_leaves_and_a_second_ends_the_test() {
    let mut world = World::new();
    let test = world.submit(endless());
    let [first, second, third] = world.workers();
    world.play(first, [LEVEL]);

    world.board.ready(second, test, bench(NODES + 1, NPS));
    assert_eq!(world.notices(second), [Notice::Cancel(test)]);
    assert!(
        world
            .rows(test)
            .has_logged("4243 nodes, but 4242 nodes on the first worker")
    );
    assert_eq!(world.state(test), State::Running);

    world.board.ready(third, test, bench(NODES + 2, NPS));
    assert_eq!(world.rows(test).progress.failure, Some(FailureKind::Bench));
}

#[test]
fn a_bench_that_is_not_the_stated_one_never_becomes_the_reference() {
    let mut world = World::new();
    let mut spec = endless();
    spec.origins.dev.bench = Some(NODES);
    let test = world.submit(spec);
    let [odd, sound] = world.workers();

    world.board.ready(odd, test, bench(NODES + 1, NPS / 2));
    assert!(world.work(odd, &[]).is_err());
    world.batch(sound);
    assert_eq!(world.rows(test).progress.bench, Some(bench(NODES, NPS)));
}

#[test]
fn a_wrong_first_bench_is_forgotten_on_resuming_if_no_game_rests_on_it() {
    let mut world = World::new();
    let test = world.submit(endless());
    let [odd, honest @ ..] = world.workers::<3>();
    world.ask(odd, &[]);
    world.board.ready(odd, test, bench(NODES + 1, NPS));
    for worker in honest {
        assert!(world.work(worker, &[]).is_err());
    }
    assert_eq!(world.state(test), State::Error);

    world.board.resume(test, "author").unwrap();
    assert_eq!(world.batch(honest[0]).test, test);
}
