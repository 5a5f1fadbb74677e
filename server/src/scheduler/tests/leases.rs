//! Pairs leased: each counts once, whatever becomes of its worker or the coordinator.

use std::time::Duration;

use elomill_model::State;

use super::samples::{LEVEL, LOST, WON, games, machine};
use super::simulation::{Batch, Simulation};
use crate::scheduler::{Admission, Notice};

const LEASE: Duration = Duration::from_mins(1);
const MOMENT: Duration = Duration::from_secs(1);

#[test]
fn a_resent_report_changes_nothing_even_after_a_restart() {
    let mut sim = Simulation::new();
    let test = sim.submit(games(10));
    let [worker] = sim.workers();
    let batch = sim.batch(worker);

    assert_eq!(sim.report(&batch, 0, WON), Admission::New);
    assert_eq!(sim.report(&batch, 0, WON), Admission::Duplicate);
    sim.restart();
    assert_eq!(sim.report(&batch, 0, LOST), Admission::Duplicate);

    let rows = sim.rows(test);
    assert_eq!(rows.pairs.len(), 1);
    assert_eq!(rows.progress.tally.pentanomial.0, [0, 0, 0, 0, 1]);
}

#[test]
fn a_pair_is_taken_only_under_its_own_lease_from_its_own_worker() {
    let mut sim = Simulation::new();
    let test = sim.submit(games(10));
    let [first, second] = sim.workers();
    let (own, other) = (sim.batch(first), sim.batch(second));

    let borrowed = Batch {
        worker: first,
        ..other.clone()
    };
    for (batch, index) in [
        (&borrowed, other.pairs.start),
        (&own, other.pairs.start),
        (&own, u64::MAX),
    ] {
        assert_eq!(sim.report(batch, index, WON), Admission::NotLeased);
    }
    assert!(sim.rows(test).pairs.is_empty());
}

#[test]
fn a_connected_worker_with_no_games_loses_its_lease_and_each_pair_still_counts_once() {
    let mut sim = Simulation::new();
    let test = sim.submit(games(2));
    let [silent, other] = [2, 2].map(|cores| sim.join(machine(cores)));
    let lapsed = sim.batch(silent);

    sim.pass(LEASE);
    assert!(sim.work(other, &[]).is_err());
    sim.pass(MOMENT);
    let again = sim.batch(other);
    assert_eq!(again.pairs, lapsed.pairs);

    assert_eq!(sim.report(&lapsed, 0, WON), Admission::New);
    assert_eq!(sim.report(&again, 0, LOST), Admission::Duplicate);
    assert_eq!(sim.report(&again, 1, LEVEL), Admission::New);
    assert_eq!(sim.report(&lapsed, 1, LOST), Admission::Duplicate);
    assert_eq!(sim.state(test), State::Finished);
    assert_eq!(sim.rows(test).progress.tally.pentanomial.0, [0, 0, 1, 0, 1]);
}

#[test]
fn each_pair_renews_its_lease_and_the_one_that_waits_behind_it() {
    let mut sim = Simulation::new();
    sim.submit(games(8));
    let [steady, other] = [4, 4].map(|cores| sim.join(machine(cores)));
    let first = sim.batch(steady);
    sim.work(steady, &[first.lease]).unwrap();

    for index in first.pairs.clone() {
        sim.pass(LEASE);
        assert!(sim.work(other, &[]).is_err());
        sim.report(&first, index, LEVEL);
    }
}

#[test]
fn a_batch_whose_reply_was_lost_is_lent_again_at_the_next_request() {
    let mut sim = Simulation::new();
    sim.submit(games(10));
    let [worker] = sim.workers();
    let lost = sim.batch(worker);
    assert_eq!(sim.batch(worker).pairs, lost.pairs);
}

#[test]
fn leaving_frees_a_batch_at_once_but_a_cut_connection_does_not() {
    let mut sim = Simulation::new();
    sim.submit(games(1));
    let [first, second] = sim.workers();
    let batch = sim.batch(first);

    sim.scheduler.disconnect(first);
    assert!(sim.work(second, &[]).is_err());
    sim.scheduler.leave(first);
    assert_eq!(sim.batch(second).pairs, batch.pairs);
}

#[test]
fn leases_start_afresh_after_an_outage_of_any_length() {
    let mut sim = Simulation::new();
    let test = sim.submit(games(2));
    let [player, vanished, other] = sim.workers();
    let (kept, abandoned) = (sim.batch(player), sim.batch(vanished));

    sim.now += 100 * LEASE;
    sim.restart();
    sim.rejoin(other, &[]);
    sim.pass(LEASE);
    assert!(sim.work(other, &[]).is_err());
    assert_eq!(sim.report(&kept, 0, WON), Admission::New);

    sim.pass(MOMENT);
    assert_eq!(sim.batch(other).pairs, abandoned.pairs);
    assert_eq!(sim.counted(test), 1);
}

#[test]
fn a_worker_that_was_away_at_the_end_hears_of_it_when_it_returns() {
    let mut sim = Simulation::new();
    let test = sim.submit(games(10));
    let [worker] = sim.workers();
    sim.batch(worker);
    sim.scheduler.disconnect(worker);
    sim.scheduler.stop(test, "author").unwrap();
    sim.notices(worker);

    sim.rejoin(worker, &[test]);
    assert_eq!(sim.notices(worker), [Notice::Cancel(test)]);
}

#[test]
fn a_worker_that_has_reconnected_is_still_seen_playing_and_hears_of_the_end() {
    let mut sim = Simulation::new();
    let test = sim.submit(games(10));
    let [worker] = sim.workers();
    sim.batch(worker);
    sim.restart();
    sim.rejoin(worker, &[test]);

    let activity = sim.scheduler.activity(test, sim.now);
    sim.scheduler.stop(test, "author").unwrap();
    assert_eq!(sim.notices(worker), [Notice::Cancel(test)]);
    assert_eq!((activity.workers, activity.waiting), (1, None));
}

#[test]
fn the_time_in_which_no_report_could_be_stored_is_not_held_against_a_lease() {
    let mut sim = Simulation::new();
    sim.submit(games(1));
    let [player, other] = sim.workers();
    sim.batch(player);
    sim.now += 100 * LEASE;
    sim.scheduler.renew_leases(sim.now);
    sim.pass(LEASE);
    assert!(sim.work(other, &[]).is_err());
}

#[test]
fn a_worker_that_has_reconnected_takes_over_the_last_pairs_before_their_lease_lapses() {
    let mut sim = Simulation::new();
    let test = sim.submit(games(1));
    let [vanished, returning] = sim.workers();
    let abandoned = sim.batch(vanished);
    sim.restart();
    sim.rejoin(returning, &[test]);
    sim.pass(LEASE / 2);
    assert_eq!(sim.batch(returning).pairs, abandoned.pairs);
}
