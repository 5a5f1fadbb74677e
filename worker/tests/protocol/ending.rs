//! The ways in which a worker ends.

use std::time::Duration;

use elomill_worker::WorkerError;
use tonic::Status;

use crate::rig::{Rig, batch};

#[tokio::test]
async fn a_drain_finishes_the_pairs_in_play_and_starts_no_other() {
    let rig = Rig::new().await;
    let worker = rig.start_held(batch(0, 10)).await;
    worker.shutdown.drain.cancel();
    // The worker's task shares this thread, and has seen the drain by the time that this returns.
    tokio::time::sleep(Duration::from_millis(1)).await;
    rig.release();
    worker.ended().await.unwrap();
    assert_eq!(rig.coordinator.indices(), [0, 1]);
    assert_eq!(rig.coordinator.with(|state| state.leaves), 1);
}

#[tokio::test]
async fn a_stop_cuts_a_drain_short_and_leaves_no_engine_and_no_half_pair() {
    let rig = Rig::new().await;
    let worker = rig.start_held(batch(0, 10)).await;
    worker.shutdown.drain.cancel();
    worker.stop().await;
    assert!(rig.all_ended("starts"));
    assert!(rig.coordinator.with(|state| state.offered.is_empty()));
}

#[tokio::test]
async fn an_idle_worker_leaves_but_only_after_its_work() {
    let mut rig = Rig::new().await;
    rig.config.exit_when_idle = Some(Duration::ZERO);
    rig.coordinator.assign([rig.prepare(), batch(0, 6)]);
    rig.start().ended().await.unwrap();
    assert_eq!(rig.coordinator.indices().len(), 6);
    assert_eq!(rig.coordinator.with(|state| state.leaves), 1);
}

#[tokio::test]
async fn a_wrong_protocol_version_is_fatal() {
    let rig = Rig::new().await;
    let refusal = Status::failed_precondition("it speaks version 2");
    rig.coordinator
        .with(|state| state.join_error = Some(refusal));
    let error = rig.start().ended().await.unwrap_err();
    assert!(matches!(&error, WorkerError::Protocol(_)));
    assert!(error.to_string().contains("it speaks version 2"));
}

#[tokio::test]
async fn a_token_that_is_revoked_ends_the_worker_and_its_games() {
    let rig = Rig::new().await;
    let worker = rig.start_held(batch(0, 2)).await;
    rig.coordinator.with(|state| {
        state.join_error = Some(Status::unauthenticated("revoked"));
        state.notices = None;
    });
    assert!(matches!(
        worker.ended().await,
        Err(WorkerError::Token { .. })
    ));
    assert!(rig.all_ended("starts"));
}

#[tokio::test]
async fn a_data_folder_that_cannot_be_made_is_named() {
    let mut rig = Rig::new().await;
    rig.config.data = rig.file("book.epd/data");
    let error = rig.start().ended().await.unwrap_err();
    assert!(error.to_string().contains("book.epd/data"));
}
