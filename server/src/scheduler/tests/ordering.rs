//! Pairs count in the order of their index, however they arrive.

use std::time::Duration;

use elomill_model::{Goal, PairScore, State, Tally};
use elomill_proto::{TestId, WorkerId};
use elomill_stats::{Precision, Verdict};
use fastrand::Rng;
use proptest::prelude::*;

use super::samples::{LEVEL, LOST, NODES, NPS, WON, bench, games, machine, sprt};
use super::simulation::{Batch, Simulation};

const SECOND: Duration = Duration::from_secs(1);

/// What repeatable engines make of a pair.
fn score(seed: u64, test: TestId, index: u64) -> PairScore {
    let mut rng = Rng::with_seed(seed ^ (test.0 << 32) ^ index);
    rng.choice([WON, WON, LEVEL, LEVEL, LEVEL, LOST, LOST])
        .unwrap()
}

/// The end of each test if one pair is played at a time, always of the test with the highest LLR.
fn one_at_a_time(goal: &Goal, tests: &[TestId], seed: u64) -> Vec<(State, Tally)> {
    let mut ends = vec![(State::Running, Tally::default()); tests.len()];
    let llr = |tally: &Tally| goal.sprt().map_or(0.0, |sprt| sprt.llr(tally.pentanomial));
    loop {
        let is_won = ends.iter().any(|end| end.0 == State::Passed);
        let running = ends.iter_mut().zip(tests).filter(|it| it.0.0.is_active());
        if is_won {
            running.for_each(|it| it.0.0 = State::Stopped);
            return ends;
        }
        let leader = running.min_by(|a, b| llr(&b.0.1).total_cmp(&llr(&a.0.1)));
        let Some(((state, tally), &test)) = leader else {
            return ends;
        };
        tally.record(score(seed, test, tally.pairs()));
        *state = match (
            goal,
            goal.sprt().and_then(|it| it.verdict(tally.pentanomial)),
        ) {
            (_, Some(Verdict::Passed)) => State::Passed,
            (_, Some(Verdict::Failed)) => State::Failed,
            (Goal::Precision { precision, .. }, _) if precision.is_reached(tally.pentanomial) => {
                State::Finished
            }
            _ => State::Running,
        };
    }
}

/// Workers ask and report in any order, lose their leases, and see the coordinator restart.
fn play_out(
    sim: &mut Simulation,
    tests: &[TestId],
    workers: &[WorkerId],
    seed: u64,
    rng: &mut Rng,
) {
    let mut unplayed: Vec<(Batch, u64)> = Vec::new();
    while tests.iter().any(|&test| sim.state(test).is_active()) {
        let worker = *rng.choice(workers).unwrap();
        let own = unplayed.iter().filter(|it| it.0.worker == worker);
        let held: Vec<_> = own.map(|it| it.0.lease).collect();
        match rng.u16(..1000) {
            0 => {
                sim.restart();
                for &worker in workers {
                    sim.rejoin(worker, tests);
                }
            }
            1 => unplayed.retain(|it| it.0.worker != worker),
            2..50 => sim.pass(SECOND * rng.u32(..10)),
            50..300 if held.len() < 50 => {
                if let Ok(batch) = sim.work(worker, &held) {
                    unplayed.extend(batch.pairs.clone().map(|index| (batch.clone(), index)));
                }
            }
            _ if unplayed.is_empty() => {}
            _ => {
                let (batch, index) = unplayed.swap_remove(rng.usize(..unplayed.len()));
                let time = SECOND * 5 * u32::try_from(batch.worker.0).unwrap();
                sim.report_taking(time, &batch, index, score(seed, batch.test, index));
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::with_cases(90) })]

    #[test]
    fn an_sprt_a_precision_and_a_race_end_alike_on_any_fleet(
        kind in 0..3,
        cores in prop::collection::vec(1..40_u32, 1..6),
        seed: u64,
        order: u64,
    ) {
        let (mut sim, mut spec) = (Simulation::new(), sprt());
        if kind == 0 {
            spec.goal = Goal::Precision { precision: Precision::new(50.0).unwrap(), max_pairs: None };
        }
        let tests = match kind {
            2 => (0..3).map(|_| sim.enter(1000, spec.clone())).collect(),
            _ => vec![sim.submit(spec.clone())],
        };
        let workers: Vec<_> = cores.into_iter().map(|cores| sim.join(machine(cores))).collect();
        play_out(&mut sim, &tests, &workers, seed, &mut Rng::with_seed(order));
        let end = |&test: &TestId| (sim.state(test), sim.rows(test).progress.tally);
        let ends: Vec<_> = tests.iter().map(end).collect();
        prop_assert_eq!(ends, one_at_a_time(&spec.goal, &tests, seed));
    }
}

#[test]
fn later_pairs_are_shown_to_wait_for_an_earlier_one() {
    let mut sim = Simulation::new();
    let (test, [slow, quick]) = (sim.submit(sprt()), sim.workers());
    let first = sim.batch(slow);
    sim.play(quick, [WON; 5]);
    let waiting = |sim: &Simulation| sim.scheduler.activity(test, sim.now).waiting_pairs;
    assert_eq!((sim.counted(test), waiting(&sim)), (0, 5));
    sim.restart();
    sim.report(&first, 0, LOST);
    assert_eq!((sim.counted(test), waiting(&sim)), (6, 0));
}

#[test]
fn a_test_from_before_the_upgrade_keeps_its_count_and_goes_on_by_index() {
    let mut sim = Simulation::new();
    let (test, worker) = (sim.submit_by_arrival(&games(6), 2), sim.join(machine(6)));
    let batch = sim.batch(worker);
    for (index, counted) in [(4, 1), (1, 2), (5, 2), (2, 2), (0, 4), (3, 6)] {
        sim.report(&batch, index, LEVEL);
        assert_eq!(sim.counted(test), counted, "after pair {index}");
        sim.restart();
    }
    assert_eq!(sim.state(test), State::Finished);
}

#[test]
fn a_pair_on_a_clock_is_not_played_twice_while_its_worker_is_there() {
    let mut sim = Simulation::new();
    sim.submit(games(2));
    let [slow, quick] = sim.workers();
    let held = sim.batch(slow);
    sim.play(quick, [LEVEL]);
    sim.pass(50 * SECOND);
    assert!(sim.work(quick, &[]).is_err());
    sim.scheduler.disconnect(slow);
    assert_eq!(sim.batch(quick).pairs, held.pairs);
}

#[test]
fn an_sprt_soon_takes_back_the_pairs_of_one_lost_worker_but_not_those_of_many() {
    for (lost, next) in [(1, 0), (2, 3)] {
        let mut sim = Simulation::new();
        sim.submit(sprt());
        let workers = sim.workers::<4>();
        for &worker in &workers[..3] {
            sim.batch(worker);
        }
        (workers[..lost].iter()).for_each(|&worker| sim.scheduler.disconnect(worker));
        sim.pass(SECOND);
        sim.pass(4 * SECOND);
        assert_eq!(sim.batch(workers[3]).pairs.start, next);
    }
}

#[test]
fn a_worker_that_lets_its_pairs_trickle_in_cannot_hold_up_an_sprt() {
    let mut sim = Simulation::new();
    sim.submit(sprt());
    let [other, slow] = [1, 100].map(|cores| sim.join(machine(cores)));
    sim.play(other, [LEVEL]);
    let batch = sim.batch(slow);
    for index in 1..=5 {
        sim.pass(50 * SECOND);
        sim.report(&batch, index, LEVEL);
    }
    assert_eq!(sim.batch(other).pairs.start, 6);
}

#[test]
fn a_worker_stays_with_a_test_until_it_has_had_all_parts_of_its_batch() {
    let mut sim = Simulation::new();
    let tests = [(); 2].map(|()| sim.submit(sprt()));
    let [worker, other] = [8, 8].map(|cores| sim.join(machine(cores)));
    for test in tests {
        sim.scheduler.ready(other, test, bench(NODES, NPS));
    }
    let mut lent = Vec::new();
    for step in 0..100 {
        let batch = sim.batch(worker);
        sim.pass(SECOND);
        for index in batch.pairs.clone() {
            sim.report_taking(30 * SECOND, &batch, index, [WON, LOST][step % 2]);
            lent.push(batch.test);
        }
    }
    let mut runs: Vec<_> = lent.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
    runs.pop();
    assert!(tests.iter().all(|test| lent.contains(test)));
    assert!(runs.iter().all(|&pairs| pairs >= 8), "{runs:?}");
}
