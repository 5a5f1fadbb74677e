//! Faulty workers are set aside by rule; odd ones are left to a person.

use std::iter::repeat_n;

use elomill_arena::Ending;
use elomill_model::{PairScore, Standing, State};
use elomill_proto::FailureKind;

use super::samples::{LEVEL, LOST, LOST_ON_TIME, WON, endless, failure, games, machine, sprt};
use super::world::World;
use crate::board::Notice;

/// Nine of every ten games are lost on time.
fn mostly_late() -> impl Iterator<Item = PairScore> {
    repeat_n(LOST_ON_TIME, 9).chain([LEVEL]).cycle()
}

#[test]
fn a_worker_that_loses_most_games_on_time_is_set_aside_and_one_that_loses_its_first_is_not() {
    let mut world = World::new();
    let test = world.submit(endless());
    let [sound, cold, late] = world.workers();
    let mut late_once = LEVEL;
    late_once.0[1].ending = Ending::TimeLoss;

    world.play(sound, [LEVEL; 200]);
    world.play(cold, [late_once, LEVEL]);
    world.play(late, mostly_late().take(100));

    assert_eq!(world.standing(test, cold), Standing::Counted);
    assert_eq!(world.standing(test, late), Standing::Excluded);
    assert!(world.notices(late).contains(&Notice::Cancel(test)));
    assert!(world.rows(test).has_logged("worker 3 (box) was set aside"));
    let tally = world.rows(test).progress.tally;
    assert_eq!((tally.pairs(), tally.time_losses), (202, 1));

    world.restart();
    world.rejoin(late, &[]);
    assert!(world.work(late, &[]).is_err());
}

#[test]
fn a_faulty_worker_that_played_before_it_had_peers_does_not_decide_the_verdict() {
    let mut world = World::new();
    let test = world.submit(games(50));
    let [late, sound] = world.workers();
    world.play(late, mostly_late().take(9));
    world.play(sound, [LEVEL; 100]);

    assert_eq!(world.standing(test, late), Standing::Excluded);
    assert_eq!(world.state(test), State::Finished);
    assert_eq!(
        world.rows(test).progress.tally.pentanomial.0,
        [0, 0, 50, 0, 0]
    );
}

#[test]
fn a_faulty_worker_does_not_decide_a_verdict_that_comes_from_a_recount() {
    let mut world = World::new();
    let test = world.submit(sprt());
    let [late, sound, odd] = world.workers();
    world.play(late, mostly_late().take(3));
    world.play(odd, [WON; 10]);
    // The odd worker's wins hold the test up until they are taken out.
    for _ in 0..40 {
        world.play(odd, [WON]);
        world.play(sound, [LOST]);
    }
    assert_eq!(world.standing(test, late), Standing::Counted);
    world.board.set_excluded(test, odd, true, "admin").unwrap();
    assert_eq!(world.standing(test, late), Standing::Excluded);
}

#[test]
fn an_impossible_game_counts_against_a_worker_that_has_left_the_test() {
    let mut world = World::new();
    let test = world.submit(endless());
    let [broken, _] = world.workers();
    world.play(broken, [WON; 5]);
    world
        .board
        .decline(broken, test, failure(FailureKind::Machine));
    world.board.distrust(broken, test, "an illegal move");
    assert_eq!(world.counted(test), 0);
}

#[test]
fn an_engine_that_fails_everywhere_gives_an_error_and_no_verdict() {
    for spec in [sprt(), games(2), endless()] {
        let mut world = World::new();
        let test = world.submit(spec);
        for worker in world.workers::<3>() {
            world.play(worker, mostly_late().take(100));
        }
        let progress = &world.rows(test).progress;
        assert_eq!(
            (progress.state, progress.failure),
            (State::Error, Some(FailureKind::Games))
        );
    }
}

#[test]
fn a_person_can_restore_a_worker_and_no_rule_overrules_that() {
    let mut world = World::new();
    let test = world.submit(endless());
    let [sound, late] = world.workers();
    world.play(sound, [LEVEL; 200]);
    world.play(late, mostly_late().take(100));
    let stored = world.rows(test).pairs.len() as u64;

    world
        .board
        .set_excluded(test, late, false, "admin")
        .unwrap();
    world.play(late, mostly_late().take(20));
    assert_eq!(world.counted(test), stored + 20);
    assert!(
        world
            .rows(test)
            .has_logged("admin restored the pairs of worker 2")
    );
}

#[test]
fn an_impossible_game_takes_out_all_of_its_workers_pairs_even_if_it_was_alone() {
    let mut world = World::new();
    let test = world.submit(games(10));
    let [liar] = world.workers();
    world.play(liar, [WON; 5]);
    world.board.distrust(liar, test, "an illegal move");
    assert_eq!(world.state(test), State::Error);

    let [honest] = world.workers();
    world.board.resume(test, "author").unwrap();
    world.play(honest, [LEVEL; 20]);
    assert_eq!(
        world.rows(test).progress.tally.pentanomial.0,
        [0, 0, 10, 0, 0]
    );
}

#[test]
fn an_outlier_is_flagged_and_still_counts() {
    let mut world = World::new();
    let test = world.submit(games(500));
    let [odd, ordinary @ ..] = world.workers::<5>();
    world.play(odd, [WON; 100]);
    for worker in ordinary {
        world.play(worker, [WON, LEVEL, LEVEL, LOST].repeat(25));
    }
    assert_eq!(
        (world.state(test), world.counted(test)),
        (State::Finished, 500)
    );
    assert_eq!(world.standing(test, odd), Standing::Outlier);
    assert_eq!(
        ordinary.map(|worker| world.standing(test, worker)),
        [Standing::Counted; 4]
    );
    assert!(world.rows(test).has_logged("`elomill exclude 1 1`"));
}

#[test]
fn a_worker_whose_games_all_fail_is_paused_until_they_are_counted() {
    let mut world = World::new();
    let test = world.submit(endless());
    let [sound, late] = world.workers();
    world.play(sound, [LEVEL; 200]);
    let held = world.batch(sound);
    world.play(late, [LOST_ON_TIME; 100]);
    assert_eq!(world.rows(test).pairs.len(), 210);
    for index in held.pairs.clone() {
        world.report(&held, index, LEVEL);
    }
    assert_eq!(world.standing(test, late), Standing::Excluded);
}

#[test]
fn resuming_a_running_test_lets_a_worker_whose_build_failed_try_again() {
    let mut world = World::new();
    let test = world.submit(endless());
    let [sound, broken] = world.workers();
    world.batch(sound);
    world
        .board
        .decline(broken, test, failure(FailureKind::Build));
    assert!(world.work(broken, &[]).is_err());
    world.board.resume(test, "author").unwrap();
    assert_eq!(world.batch(broken).test, test);
}

#[test]
fn failed_games_from_before_a_repair_do_not_end_a_resumed_test_again() {
    let mut world = World::new();
    let (test, worker) = (world.submit(games(100)), world.join(machine(16)));
    let batch = world.batch(worker);
    for index in batch.pairs.clone().rev() {
        world.report(&batch, index, LOST_ON_TIME);
    }
    assert_eq!(world.state(test), State::Error);
    world.board.resume(test, "author").unwrap();
    world.play(worker, [LEVEL; 100]);
    assert_eq!(world.state(test), State::Finished);
}
