//! Which pairs count, and when a test ends.

use std::iter::repeat;
use std::num::NonZeroU64;

use elomill_model::{Goal, Spec, State};

use super::samples::{LEVEL, LOST, WON, games, machine, sprt, with_limit, with_option};
use super::simulation::Simulation;
use crate::scheduler::Admission;

#[test]
fn losing_pairs_that_arrive_after_a_pass_are_kept_and_move_nothing() {
    let mut sim = Simulation::new();
    let test = sim.submit(sprt());
    let [quick, late] = [200, 200].map(|cores| sim.join(machine(cores)));
    let (first, batch) = (sim.batch(quick), sim.batch(late));
    for index in first.pairs.clone() {
        sim.report(&first, index, WON);
    }
    let passed = sim.rows(test).clone();
    assert_eq!(passed.progress.state, State::Passed);

    for index in batch.pairs.clone() {
        assert_eq!(sim.report(&batch, index, LOST), Admission::New);
        if index == 300 {
            sim.restart();
        }
    }
    sim.scheduler.resume(test, "author").unwrap();
    sim.scheduler.stop(test, "author").unwrap();
    let rows = sim.rows(test);
    assert_eq!(rows.pairs.len(), passed.pairs.len() + 200);
    assert_eq!(
        (&rows.progress, rows.cursor),
        (&passed.progress, passed.cursor)
    );
}

#[test]
fn the_order_of_the_openings_decides_and_not_that_of_arrival() {
    for first_to_arrive in [0, 1] {
        let mut sim = Simulation::new();
        let test = sim.submit(sprt());
        let mut shares = [WON, LOST].map(|score| {
            let worker = sim.join(machine(100));
            (sim.batch(worker), score)
        });
        shares.rotate_left(first_to_arrive);
        for (batch, score) in shares {
            for index in batch.pairs.clone() {
                sim.report(&batch, index, score);
            }
        }
        assert_eq!(sim.state(test), State::Passed);
    }
}

#[test]
fn pairs_that_arrive_while_a_test_is_stopped_count_once_it_is_resumed() {
    let mut sim = Simulation::new();
    let test = sim.submit(games(3));
    let worker = sim.join(machine(3));
    let batch = sim.batch(worker);
    sim.report(&batch, 0, WON);
    sim.scheduler.stop(test, "author").unwrap();
    sim.report(&batch, 1, WON);
    assert_eq!((sim.state(test), sim.counted(test)), (State::Stopped, 1));

    sim.restart();
    sim.scheduler.resume(test, "author").unwrap();
    assert_eq!(sim.counted(test), 2);
    sim.rejoin(worker, &[]);
    assert_eq!(sim.batch(worker).pairs, 2..3);
}

#[test]
fn excluding_a_worker_flips_a_verdict_and_restoring_it_flips_it_back() {
    let mut sim = Simulation::new();
    let test = sim.submit(sprt());
    let [suspect, other] = sim.workers();
    sim.play(suspect, repeat(WON));
    let passed = sim.rows(test).progress.clone();

    sim.scheduler
        .set_excluded(test, suspect, true, "admin")
        .unwrap();
    assert_eq!((sim.state(test), sim.counted(test)), (State::Running, 0));
    sim.play(other, repeat(LOST));
    assert_eq!(sim.state(test), State::Failed);

    sim.restart();
    sim.scheduler
        .set_excluded(test, suspect, false, "admin")
        .unwrap();
    let rows = sim.rows(test);
    assert_eq!(
        (rows.progress.state, rows.progress.tally),
        (State::Passed, passed.tally)
    );
    let first_result = Some((State::Passed, passed.tally.games()));
    assert_eq!(rows.progress.caveats.first_result, first_result);
    assert!(rows.has_logged("admin excluded the pairs of worker 1 (box). The test was passed"));
    assert!(rows.has_logged("admin restored the pairs of worker 1. The test was failed"));
}

#[test]
fn an_sprt_that_reaches_its_cap_is_inconclusive() {
    let mut sim = Simulation::new();
    let goal = Goal::Sprt {
        sprt: sprt().goal.sprt().unwrap(),
        max_pairs: NonZeroU64::new(6),
    };
    let test = sim.submit(Spec { goal, ..sprt() });
    let [worker] = sim.workers();
    sim.play(worker, [WON, LOST].repeat(10));
    assert_eq!(
        (sim.state(test), sim.counted(test)),
        (State::Inconclusive, 6)
    );
}

#[test]
fn three_workers_and_a_restart_use_each_place_in_the_book_once() {
    let mut sim = Simulation::new();
    let test = sim.submit_with_book("author", games(12), 10);
    let workers = sim.workers::<3>();
    let abandoned = workers.map(|worker| sim.batch(worker));
    sim.report(&abandoned[1], 1, LEVEL);
    sim.restart();
    for worker in workers {
        sim.rejoin(worker, &[]);
        sim.play(worker, [LEVEL; 4]);
    }
    let mut indices: Vec<_> = sim.rows(test).pairs.iter().map(|pair| pair.index).collect();
    indices.sort_unstable();
    assert_eq!(indices, (0..12).collect::<Vec<_>>());
}

#[test]
fn only_games_that_would_repeat_end_with_the_book() {
    let fixed = |limit| with_limit(games(12), limit);
    for (spec, state, pairs) in [
        (fixed("N=1000"), State::Inconclusive, 10),
        (fixed("D=5"), State::Inconclusive, 10),
        (
            with_option(fixed("N=1000"), "Threads", 2),
            State::Finished,
            12,
        ),
        (fixed("MT=10"), State::Finished, 12),
        (with_limit(games(10), "D=5"), State::Finished, 10),
    ] {
        let mut sim = Simulation::new();
        let test = sim.submit_with_book("author", spec, 10);
        let worker = sim.join(machine(64));
        assert_eq!(sim.batch(worker).pairs, 0..pairs);
        sim.play(worker, repeat(LEVEL));
        assert_eq!((sim.state(test), sim.counted(test)), (state, pairs));
        let reason = sim.rows(test).progress.reason.clone().unwrap_or_default();
        assert_eq!(
            reason.contains("every opening of the book (10)"),
            state == State::Inconclusive
        );
    }
}
