//! Pairs on loan: each counts once, whatever becomes of its worker or the coordinator.

use std::time::Duration;

use elomill_model::State;

use super::samples::{LEVEL, LOST, WON, games, machine};
use super::world::{Batch, World};
use crate::board::{Admission, Notice};

const LEASE: Duration = Duration::from_mins(1);
const MOMENT: Duration = Duration::from_secs(1);

#[test]
fn a_resent_report_changes_nothing_even_after_a_restart() {
    let mut world = World::new();
    let test = world.submit(games(10));
    let [worker] = world.workers();
    let batch = world.batch(worker);

    assert_eq!(world.report(&batch, 0, WON), Admission::New);
    assert_eq!(world.report(&batch, 0, WON), Admission::Duplicate);
    world.restart();
    assert_eq!(world.report(&batch, 0, LOST), Admission::Duplicate);

    let rows = world.rows(test);
    assert_eq!(rows.pairs.len(), 1);
    assert_eq!(rows.progress.tally.pentanomial.0, [0, 0, 0, 0, 1]);
}

#[test]
fn a_pair_is_taken_only_under_its_own_lease_from_its_own_worker() {
    let mut world = World::new();
    let test = world.submit(games(10));
    let [first, second] = world.workers();
    let (own, other) = (world.batch(first), world.batch(second));

    let borrowed = Batch {
        worker: first,
        ..other.clone()
    };
    for (batch, index) in [
        (&borrowed, other.pairs.start),
        (&own, other.pairs.start),
        (&own, u64::MAX),
    ] {
        assert_eq!(world.report(batch, index, WON), Admission::NotLeased);
    }
    assert!(world.rows(test).pairs.is_empty());
}

#[test]
fn a_connected_worker_with_no_games_loses_its_lease_and_each_pair_still_counts_once() {
    let mut world = World::new();
    let test = world.submit(games(2));
    let [silent, other] = [2, 2].map(|cores| world.join(machine(cores)));
    let lapsed = world.batch(silent);

    world.pass(LEASE);
    assert!(world.work(other, &[]).is_err());
    world.pass(MOMENT);
    let again = world.batch(other);
    assert_eq!(again.pairs, lapsed.pairs);

    assert_eq!(world.report(&lapsed, 0, WON), Admission::New);
    assert_eq!(world.report(&again, 0, LOST), Admission::Duplicate);
    assert_eq!(world.report(&again, 1, LEVEL), Admission::New);
    assert_eq!(world.report(&lapsed, 1, LOST), Admission::Duplicate);
    assert_eq!(world.state(test), State::Finished);
    assert_eq!(
        world.rows(test).progress.tally.pentanomial.0,
        [0, 0, 1, 0, 1]
    );
}

#[test]
fn each_pair_renews_its_lease_and_the_one_that_waits_behind_it() {
    let mut world = World::new();
    world.submit(games(8));
    let [steady, other] = [4, 4].map(|cores| world.join(machine(cores)));
    let first = world.batch(steady);
    world.work(steady, &[first.lease]).unwrap();

    for index in first.pairs.clone() {
        world.pass(LEASE);
        assert!(world.work(other, &[]).is_err());
        world.report(&first, index, LEVEL);
    }
}

#[test]
fn a_batch_whose_reply_was_lost_is_lent_again_at_the_next_request() {
    let mut world = World::new();
    world.submit(games(10));
    let [worker] = world.workers();
    let lost = world.batch(worker);
    assert_eq!(world.batch(worker).pairs, lost.pairs);
}

#[test]
fn leaving_frees_a_batch_at_once_but_a_cut_connection_does_not() {
    let mut world = World::new();
    world.submit(games(1));
    let [first, second] = world.workers();
    let batch = world.batch(first);

    world.board.disconnect(first);
    assert!(world.work(second, &[]).is_err());
    world.board.leave(first);
    assert_eq!(world.batch(second).pairs, batch.pairs);
}

#[test]
fn leases_start_afresh_after_an_outage_of_any_length() {
    let mut world = World::new();
    let test = world.submit(games(2));
    let [player, vanished, other] = world.workers();
    let (kept, abandoned) = (world.batch(player), world.batch(vanished));

    world.now += 100 * LEASE;
    world.restart();
    world.rejoin(other, &[]);
    world.pass(LEASE);
    assert!(world.work(other, &[]).is_err());
    assert_eq!(world.report(&kept, 0, WON), Admission::New);

    world.pass(MOMENT);
    assert_eq!(world.batch(other).pairs, abandoned.pairs);
    assert_eq!(world.counted(test), 1);
}

#[test]
fn a_worker_that_was_away_at_the_end_hears_of_it_when_it_returns() {
    let mut world = World::new();
    let test = world.submit(games(10));
    let [worker] = world.workers();
    world.batch(worker);
    world.board.disconnect(worker);
    world.board.stop(test, "author").unwrap();
    world.notices(worker);

    world.rejoin(worker, &[test]);
    assert_eq!(world.notices(worker), [Notice::Cancel(test)]);
}

#[test]
fn a_worker_that_has_reconnected_is_still_seen_playing_and_hears_of_the_end() {
    let mut world = World::new();
    let test = world.submit(games(10));
    let [worker] = world.workers();
    world.batch(worker);
    world.restart();
    world.rejoin(worker, &[test]);

    let activity = world.board.activity(test, world.now);
    world.board.stop(test, "author").unwrap();
    assert_eq!(world.notices(worker), [Notice::Cancel(test)]);
    assert_eq!((activity.workers, activity.waiting), (1, None));
}

#[test]
fn the_time_in_which_no_report_could_be_stored_is_not_held_against_a_lease() {
    let mut world = World::new();
    world.submit(games(1));
    let [player, other] = world.workers();
    world.batch(player);
    world.now += 100 * LEASE;
    world.board.excuse_silence(world.now);
    world.pass(LEASE);
    assert!(world.work(other, &[]).is_err());
}

#[test]
fn a_worker_that_has_reconnected_takes_over_the_last_pairs_before_their_lease_lapses() {
    let mut world = World::new();
    let test = world.submit(games(1));
    let [vanished, returning] = world.workers();
    let abandoned = world.batch(vanished);
    world.restart();
    world.rejoin(returning, &[test]);
    world.pass(LEASE / 2);
    assert_eq!(world.batch(returning).pairs, abandoned.pairs);
}
