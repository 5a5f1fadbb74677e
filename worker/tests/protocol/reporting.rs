//! Pairs reach the coordinator that they were played for, whatever happens on the way.

use tonic::Status;

use crate::rig::{Rig, batch, eventually};

/// Plays one pair that the coordinator does not take, and stops the worker.
async fn leave_a_pair_unsent(rig: &Rig) {
    let coordinator = &rig.coordinator;
    coordinator.with(|state| state.report_error = Some(|_| Some(Status::unavailable("busy"))));
    coordinator.assign([rig.prepare(), batch(7, 1)]);
    let worker = rig.start();
    coordinator.until(|state| state.offered.len() >= 2).await;
    worker.stop().await;
    coordinator.with(|state| state.asks.clear());
}

#[tokio::test]
async fn an_unsent_pair_and_its_lease_outlast_a_restart() {
    let rig = Rig::new().await;
    leave_a_pair_unsent(&rig).await;
    let worker = rig.start();
    rig.coordinator.until(|state| !state.asks.is_empty()).await;
    rig.coordinator.with(|state| {
        assert_eq!(state.asks[0].lease_ids, [107]);
        assert_eq!(state.joins[0].key, state.joins[1].key);
        state.report_error = None;
    });
    rig.coordinator.until(|state| state.pairs.len() == 1).await;
    worker.stop().await;
    assert_eq!(rig.coordinator.indices(), [7]);
}

#[tokio::test]
async fn an_outbox_waits_for_its_own_coordinator() {
    let rig = Rig::new().await;
    leave_a_pair_unsent(&rig).await;
    rig.coordinator.with(|state| state.id = "another".into());
    let worker = rig.start();
    rig.coordinator.until(|state| !state.asks.is_empty()).await;
    rig.coordinator.with(|state| {
        assert!(state.asks[0].lease_ids.is_empty());
        (state.id, state.notices, state.report_error) = (String::new(), None, None);
    });
    rig.coordinator.until(|state| state.pairs.len() == 1).await;
    worker.stop().await;
}

#[tokio::test]
async fn a_pair_that_fails_every_report_holds_up_no_other_and_is_kept() {
    let rig = Rig::new().await;
    let coordinator = &rig.coordinator;
    coordinator.with(|state| {
        state.report_error = Some(|pairs| {
            let is_poisoned = pairs.iter().any(|pair| pair.index == 2);
            is_poisoned.then(|| Status::invalid_argument("not that one"))
        });
    });
    coordinator.assign([rig.prepare(), batch(0, 8)]);
    let worker = rig.start();
    coordinator.until(|state| state.pairs.len() == 7).await;
    coordinator.with(|state| state.report_error = None);
    coordinator.until(|state| state.pairs.len() == 8).await;
    worker.stop().await;
    assert_eq!(coordinator.indices(), (0..8).collect::<Vec<_>>());
}

#[tokio::test]
async fn games_go_on_while_the_coordinator_is_away() {
    let rig = Rig::new().await;
    let worker = rig.start_held(batch(0, 6)).await;
    rig.coordinator.with(|state| {
        state.join_error = Some(Status::unavailable("restarting"));
        state.notices = None;
    });
    rig.coordinator.until(|state| state.joins.len() > 1).await;
    rig.release();
    eventually(|| rig.processes("searches").len() == 12).await;
    assert!(rig.coordinator.with(|state| state.offered.is_empty()));

    rig.coordinator.with(|state| state.join_error = None);
    rig.coordinator.until(|state| state.pairs.len() == 6).await;
    worker.stop().await;
}

#[tokio::test]
async fn a_call_that_is_aborted_is_repeated_after_joining_again() {
    let rig = Rig::new().await;
    let coordinator = &rig.coordinator;
    coordinator.with(|state| state.report_error = Some(|_| Some(Status::aborted("who?"))));
    coordinator.assign([rig.prepare(), batch(0, 1)]);
    let worker = rig.start();
    coordinator.until(|state| state.joins.len() > 1).await;
    coordinator.with(|state| state.report_error = None);
    coordinator.until(|state| state.pairs.len() == 1).await;
    worker.stop().await;
}
