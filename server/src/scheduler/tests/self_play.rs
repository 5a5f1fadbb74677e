//! Tunes and data generation.

use std::num::NonZeroU64;

use elomill_model::{FrozenSpec, Goal, PairScore, Spec, State, Tune};
use elomill_proto::{Capability, Openings, TestId};
use elomill_stats::Parameter;

use super::samples::{LEVEL, LOST, WON, games, with_limit};
use super::simulation::{Batch, Simulation};
use crate::scheduler::Notice;

const BEST: f64 = 70.0;

fn tune(iterations: u64) -> Spec {
    let lines = [
        "Margin, float, 20, 0, 100, 8, 0.02",
        "Fixed, int, 5, 0, 9, 0, 0.02",
    ];
    let goal = Goal::Tune(Tune {
        iterations: NonZeroU64::new(iterations).unwrap(),
        parameters: lines.map(|line| Parameter::parse(line, 1).unwrap()).into(),
    });
    Spec {
        goal,
        ..with_limit(games(1), "N=100")
    }
}

/// The side whose margin is nearer to the best one wins both games.
fn result(batch: &Batch, index: u64) -> PairScore {
    let trial = &batch.trials[usize::try_from(index - batch.pairs.start).unwrap()];
    assert_eq!([&trial.dev[1], &trial.base[1]], ["5", "5"]);
    let [dev, base] =
        [&trial.dev, &trial.base].map(|values| (values[0].parse::<f64>().unwrap() - BEST).abs());
    if dev < base { WON } else { LOST }
}

fn finish(sim: &mut Simulation, batch: &Batch) {
    for index in batch.pairs.clone() {
        sim.report(batch, index, result(batch, index));
    }
}

fn values(sim: &mut Simulation, test: TestId) -> Vec<f64> {
    sim.rows(test).waypoints.last().unwrap().values.clone()
}

#[test]
fn a_tune_finds_the_best_value_and_may_use_a_small_book_again() {
    let mut sim = Simulation::new();
    let (test, [worker]) = (
        sim.submit_with_book("author", tune(1000), 10),
        sim.workers(),
    );
    while let Ok(batch) = sim.work(worker, &[]) {
        assert!(batch.trials.len() <= 5, "the values would go stale");
        finish(&mut sim, &batch);
    }
    assert_eq!(sim.state(test), State::Finished);
    assert!((values(&mut sim, test)[0] - BEST).abs() < 3.0);
    let pairs: Vec<_> = sim.rows(test).waypoints.iter().map(|it| it.pairs).collect();
    assert_eq!(pairs, (0..=1000).step_by(5).collect::<Vec<_>>());
}

#[test]
fn a_pair_that_arrives_after_a_restart_meets_its_own_perturbation() {
    let outcomes = [false, true].map(|restarts| {
        let mut sim = Simulation::new();
        let (test, [early, late]) = (sim.submit(tune(400)), sim.workers());
        let held = sim.batch(late);
        for _ in 0..30 {
            let batch = sim.batch(early);
            finish(&mut sim, &batch);
        }
        if restarts {
            sim.restart();
            sim.rejoin(late, &[test]);
        }
        let before = values(&mut sim, test);
        finish(&mut sim, &held);
        assert!(values(&mut sim, test)[0] > before[0]);
        sim.rows(test).waypoints.clone()
    });
    assert_eq!(outcomes[0], outcomes[1]);
}

#[test]
fn excluding_a_worker_takes_its_steps_back() {
    let mut sim = Simulation::new();
    let (test, [honest, liar]) = (sim.submit(tune(400)), sim.workers());
    sim.play(honest, [WON, LOST, WON]);
    let clean = sim.rows(test).waypoints.clone();
    sim.play(liar, [WON; 21]);
    assert_ne!(sim.rows(test).waypoints, clean);
    sim.scheduler
        .set_excluded(test, liar, true, "admin")
        .unwrap();
    assert_eq!(sim.rows(test).waypoints, clean);
}

fn with_settings(spec: Spec, settings: &[(Capability, &str)]) -> FrozenSpec {
    let mut spec = FrozenSpec::from(spec);
    let settings = settings.iter().map(|&(key, text)| (key, text.to_owned()));
    spec.frozen.extra_settings.0.extend(settings);
    spec
}

#[test]
fn a_tune_follows_its_own_schedule() {
    let schedule = [
        (Capability::SpsaAlpha, "1"),
        (Capability::SpsaGamma, "0.5"),
        (Capability::SpsaARatio, "0.11"),
    ];
    let mut sim = Simulation::new();
    let (test, [worker]) = (
        sim.submit_frozen(with_settings(tune(100), &schedule)),
        sim.workers(),
    );
    let batch = sim.batch(worker);
    // The perturbation is 8 * 100^0.5, and the move 2 * 0.02 * 8^2 * (111 / 12) / 80.
    let mut sides = [&batch.trials[0].dev[0], &batch.trials[0].base[0]];
    sides.sort();
    assert_eq!(sides, ["0.0", "100.0"]);
    sim.report(&batch, 0, WON);
    assert!(((values(&mut sim, test)[0] - 20.0).abs() - 0.296).abs() < 1e-9);
}

#[test]
fn a_generation_is_bred_only_from_all_its_pairs_and_no_exclusion_changes_it() {
    let outcomes = [false, true].map(|is_disturbed| {
        let mut sim = Simulation::new();
        let spec = with_settings(tune(400), &[(Capability::Method, "genetic")]);
        let (test, [early, late]) = (sim.submit_frozen(spec), sim.workers());
        let held = sim.batch(late);
        while let Ok(batch) = sim.work(early, &[]) {
            assert!(batch.pairs.end <= 134, "the first generation ends there");
            finish(&mut sim, &batch);
        }
        sim.notices(early);
        finish(&mut sim, &held);
        assert_eq!(sim.notices(early), [Notice::Wake]);
        if is_disturbed {
            let scheduler = &mut sim.scheduler;
            scheduler.set_excluded(test, late, true, "admin").unwrap();
            sim.restart();
            sim.rejoin(early, &[test]);
        }
        let next = sim.batch(early);
        finish(&mut sim, &next);
        while let Ok(batch) = sim.work(early, &[]) {
            finish(&mut sim, &batch);
        }
        assert_eq!((sim.state(test), sim.counted(test)), (State::Finished, 400));
        assert!(values(&mut sim, test)[0] > 28.0);
        (next.pairs.start, next.trials[0].clone())
    });
    assert_eq!(outcomes[0], outcomes[1]);
}

fn genfens(pairs: u64) -> Spec {
    let mut spec = games(1);
    spec.goal = Goal::Datagen {
        pairs: NonZeroU64::new(pairs).unwrap(),
    };
    spec.setup.openings = Openings::Genfens {
        from_book: false,
        arguments: String::new(),
    };
    spec
}

#[test]
fn a_generated_opening_counts_once_even_across_a_restart() {
    let mut sim = Simulation::new();
    let (test, [worker]) = (sim.submit(genfens(3)), sim.workers());
    for (openings, counted) in [
        ([1, 2], 1),
        ([3, 1], 1),
        ([4, 4], 1),
        ([5, 6], 2),
        ([2, 7], 2),
        ([8, 9], 3),
    ] {
        assert!(sim.state(test).is_active());
        sim.generated = Some(openings);
        sim.play(worker, [LEVEL]);
        assert_eq!(sim.counted(test), counted, "{openings:?}");
        sim.restart();
        sim.rejoin(worker, &[]);
    }
    assert_eq!(sim.state(test), State::Finished);
}

#[test]
fn an_engine_that_keeps_giving_the_same_openings_ends_its_run() {
    let mut sim = Simulation::new();
    let (test, [worker]) = (sim.submit(genfens(1000)), sim.workers());
    for _ in 0..200 {
        sim.generated = Some([1, 2]);
        sim.play(worker, [LEVEL]);
    }
    assert_eq!(
        (sim.state(test), sim.counted(test)),
        (State::Inconclusive, 1)
    );
    assert!(
        sim.rows(test)
            .progress
            .reason
            .as_ref()
            .unwrap()
            .contains("genfens")
    );
}
