//! Faulty workers are set aside by rule; odd ones are left to a person.

use std::iter::repeat_n;

use elomill_arena::Ending;
use elomill_model::{PairScore, Standing, State};
use elomill_proto::FailureKind;

use super::samples::{LEVEL, LOST, LOST_ON_TIME, WON, endless, failure, games, machine, sprt};
use super::simulation::Simulation;
use crate::scheduler::Notice;

/// Nine of every ten games are lost on time.
fn mostly_late() -> impl Iterator<Item = PairScore> {
    repeat_n(LOST_ON_TIME, 9).chain([LEVEL]).cycle()
}

#[test]
fn a_worker_that_loses_most_games_on_time_is_set_aside_and_one_that_loses_its_first_is_not() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let [sound, cold, late] = sim.workers();
    let mut late_once = LEVEL;
    late_once.0[1].ending = Ending::TimeLoss;

    sim.play(sound, [LEVEL; 200]);
    sim.play(cold, [late_once, LEVEL]);
    sim.play(late, mostly_late().take(100));

    assert_eq!(sim.standing(test, cold), Standing::Counted);
    assert_eq!(sim.standing(test, late), Standing::Excluded);
    assert!(sim.notices(late).contains(&Notice::Cancel(test)));
    assert!(sim.rows(test).has_logged("worker 3 (box) was set aside"));
    let tally = sim.rows(test).progress.tally;
    assert_eq!((tally.pairs(), tally.time_losses), (202, 1));

    sim.restart();
    sim.rejoin(late, &[]);
    assert!(sim.work(late, &[]).is_err());
}

#[test]
fn a_faulty_worker_that_played_before_it_had_peers_does_not_decide_the_verdict() {
    let mut sim = Simulation::new();
    let test = sim.submit(games(50));
    let [late, sound] = sim.workers();
    sim.play(late, mostly_late().take(9));
    sim.play(sound, [LEVEL; 100]);

    assert_eq!(sim.standing(test, late), Standing::Excluded);
    assert_eq!(sim.state(test), State::Finished);
    assert_eq!(
        sim.rows(test).progress.tally.pentanomial.0,
        [0, 0, 50, 0, 0]
    );
}

#[test]
fn a_faulty_worker_does_not_decide_a_verdict_that_comes_from_a_recount() {
    let mut sim = Simulation::new();
    let test = sim.submit(sprt());
    let [late, sound, odd] = sim.workers();
    sim.play(late, mostly_late().take(3));
    sim.play(odd, [WON; 10]);
    // The odd worker's wins hold the test up until they are taken out.
    for _ in 0..40 {
        sim.play(odd, [WON]);
        sim.play(sound, [LOST]);
    }
    assert_eq!(sim.standing(test, late), Standing::Counted);
    sim.scheduler
        .set_excluded(test, odd, true, "admin")
        .unwrap();
    assert_eq!(sim.standing(test, late), Standing::Excluded);
}

#[test]
fn an_impossible_game_counts_against_a_worker_that_has_left_the_test() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let [broken, _] = sim.workers();
    sim.play(broken, [WON; 5]);
    sim.scheduler
        .decline(broken, test, failure(FailureKind::Machine));
    sim.scheduler
        .exclude_for_invalid_game(broken, test, "an illegal move");
    assert_eq!(sim.counted(test), 0);
}

#[test]
fn an_engine_that_fails_everywhere_gives_an_error_and_no_verdict() {
    for spec in [sprt(), games(2), endless()] {
        let mut sim = Simulation::new();
        let test = sim.submit(spec);
        for worker in sim.workers::<3>() {
            sim.play(worker, mostly_late().take(100));
        }
        let progress = &sim.rows(test).progress;
        assert_eq!(
            (progress.state, progress.failure),
            (State::Error, Some(FailureKind::Games))
        );
    }
}

#[test]
fn a_person_can_restore_a_worker_and_no_rule_overrules_that() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let [sound, late] = sim.workers();
    sim.play(sound, [LEVEL; 200]);
    sim.play(late, mostly_late().take(100));
    let stored = sim.rows(test).pairs.len() as u64;

    sim.scheduler
        .set_excluded(test, late, false, "admin")
        .unwrap();
    sim.play(late, mostly_late().take(20));
    assert_eq!(sim.counted(test), stored + 20);
    assert!(
        sim.rows(test)
            .has_logged("admin restored the pairs of worker 2")
    );
}

#[test]
fn an_impossible_game_takes_out_all_of_its_workers_pairs_even_if_it_was_alone() {
    let mut sim = Simulation::new();
    let test = sim.submit(games(10));
    let [liar] = sim.workers();
    sim.play(liar, [WON; 5]);
    sim.scheduler
        .exclude_for_invalid_game(liar, test, "an illegal move");
    assert_eq!(sim.state(test), State::Error);

    let [honest] = sim.workers();
    sim.scheduler.resume(test, "author").unwrap();
    sim.play(honest, [LEVEL; 20]);
    assert_eq!(
        sim.rows(test).progress.tally.pentanomial.0,
        [0, 0, 10, 0, 0]
    );
}

#[test]
fn an_outlier_is_flagged_and_still_counts() {
    let mut sim = Simulation::new();
    let test = sim.submit(games(500));
    let [odd, ordinary @ ..] = sim.workers::<5>();
    sim.play(odd, [WON; 100]);
    for worker in ordinary {
        sim.play(worker, [WON, LEVEL, LEVEL, LOST].repeat(25));
    }
    assert_eq!((sim.state(test), sim.counted(test)), (State::Finished, 500));
    assert_eq!(sim.standing(test, odd), Standing::Outlier);
    assert_eq!(
        ordinary.map(|worker| sim.standing(test, worker)),
        [Standing::Counted; 4]
    );
    assert!(sim.rows(test).has_logged("`elomill exclude 1 1`"));
}

#[test]
fn a_worker_whose_games_all_fail_is_paused_until_they_are_counted() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let [sound, late] = sim.workers();
    sim.play(sound, [LEVEL; 200]);
    let held = sim.batch(sound);
    sim.play(late, [LOST_ON_TIME; 100]);
    assert_eq!(sim.rows(test).pairs.len(), 210);
    for index in held.pairs.clone() {
        sim.report(&held, index, LEVEL);
    }
    assert_eq!(sim.standing(test, late), Standing::Excluded);
}

#[test]
fn resuming_a_running_test_lets_a_worker_whose_build_failed_try_again() {
    let mut sim = Simulation::new();
    let test = sim.submit(endless());
    let [sound, broken] = sim.workers();
    sim.batch(sound);
    sim.scheduler
        .decline(broken, test, failure(FailureKind::Build));
    assert!(sim.work(broken, &[]).is_err());
    sim.scheduler.resume(test, "author").unwrap();
    assert_eq!(sim.batch(broken).test, test);
}

#[test]
fn failed_games_from_before_a_repair_do_not_end_a_resumed_test_again() {
    let mut sim = Simulation::new();
    let (test, worker) = (sim.submit(games(100)), sim.join(machine(16)));
    let batch = sim.batch(worker);
    for index in batch.pairs.clone().rev() {
        sim.report(&batch, index, LOST_ON_TIME);
    }
    assert_eq!(sim.state(test), State::Error);
    sim.scheduler.resume(test, "author").unwrap();
    sim.play(worker, [LEVEL; 100]);
    assert_eq!(sim.state(test), State::Finished);
}
