//! Preparing tests, playing them and giving them up.

use std::fs;

use elomill_arena::{EngineOption, OptionOrigin};
use elomill_proto::v1::{self, FailureKind, notice::Kind::CancelTestId};
use elomill_proto::{Input, Location, Program};

use crate::rig::{Rig, batch, eventually};

async fn decline_of(rig: &Rig) -> v1::Failure {
    rig.coordinator.assign([rig.prepare()]);
    let worker = rig.start();
    rig.coordinator
        .until(|state| !state.declines.is_empty())
        .await;
    worker.stop().await;
    rig.coordinator.with(|state| state.declines.remove(0))
}

#[tokio::test]
async fn a_test_is_prepared_and_each_pair_is_reported_under_its_lease() {
    let rig = Rig::new().await;
    let worker = rig.start();
    rig.coordinator.until(|state| state.asks.len() == 1).await;
    rig.coordinator
        .assign([rig.prepare(), batch(0, 5), batch(5, 5)]);
    rig.coordinator.until(|state| state.pairs.len() == 10).await;
    worker.stop().await;

    assert_eq!(rig.coordinator.indices(), (0..10).collect::<Vec<_>>());
    rig.coordinator.with(|state| {
        let measured = state.readies[0].measurement.unwrap();
        assert_eq!(
            (measured.dev_nodes, measured.base_nps),
            (Some(123), Some(456))
        );
        for played in &state.pairs {
            assert_eq!(played.lease_id, 100 + played.index / 5 * 5);
            let game = played.pair.as_ref().unwrap().dev_white.as_ref().unwrap();
            assert_eq!(game.ending(), v1::Ending::Checkmate);
        }
    });
    assert!(rig.processes("starts").len() < 10, "engines are reused");
}

#[tokio::test]
async fn a_repeated_prepare_is_answered_while_the_games_go_on() {
    let rig = Rig::new().await;
    let worker = rig.start_held(batch(0, 1)).await;
    rig.coordinator.with(|state| state.notices = None);
    rig.coordinator.until(|state| state.joins.len() == 2).await;
    rig.coordinator.assign([rig.prepare()]);
    rig.coordinator
        .until(|state| state.readies.len() == 2)
        .await;
    rig.coordinator.with(|state| {
        assert_eq!(state.joins[1].test_ids, [1]);
        assert_eq!(state.asks.last().unwrap().lease_ids, [100]);
    });
    rig.release();
    rig.coordinator.until(|state| state.pairs.len() == 1).await;
    worker.stop().await;
}

#[tokio::test]
async fn a_build_waits_for_the_games_and_a_cancel_ends_both_in_turn() {
    let mut rig = Rig::new().await;
    let worker = rig.start_held(batch(0, 1)).await;
    rig.build_dev_with("echo $$ >> $RIG/builds; sleep 600");
    let mut second = rig.prepare();
    if let v1::assignment::Kind::Prepare(prepare) = &mut second {
        prepare.test_id = 2;
    }
    rig.coordinator.assign([second]);
    let has_reached = |step: &'static str| {
        rig.coordinator
            .until(move |state| state.steps.last().is_some_and(|last| last == step))
    };
    has_reached("finishing other games").await;
    assert!(rig.processes("builds").is_empty());

    rig.coordinator.notify(CancelTestId(1));
    has_reached("building dev").await;
    eventually(|| rig.processes("builds").len() == 1 && rig.all_ended("starts")).await;

    let asks = rig.coordinator.with(|state| state.asks.len());
    rig.coordinator.notify(CancelTestId(2));
    rig.coordinator.until(|state| state.asks.len() > asks).await;
    eventually(|| rig.all_ended("builds")).await;
    worker.stop().await;
    rig.coordinator.with(|state| {
        assert!(state.asks.last().unwrap().lease_ids.is_empty());
        assert!(state.pairs.is_empty() && state.declines.is_empty());
    });
}

#[tokio::test]
async fn a_batch_of_a_forgotten_test_leads_to_joining_again() {
    let rig = Rig::new().await;
    rig.coordinator.assign([batch(0, 1)]);
    let worker = rig.start();
    rig.coordinator.until(|state| state.joins.len() == 2).await;
    worker.stop().await;
    assert!(
        rig.coordinator
            .with(|state| state.joins[1].test_ids.is_empty())
    );
}

#[tokio::test]
async fn an_engine_that_stops_starting_is_declined_in_the_middle_of_a_test() {
    let rig = Rig::new().await;
    rig.coordinator.assign([rig.prepare()]);
    let worker = rig.start();
    rig.coordinator
        .until(|state| state.readies.len() == 1)
        .await;
    fs::write(rig.file("broken"), "").unwrap();
    rig.coordinator.assign([batch(0, 4)]);
    rig.coordinator
        .until(|state| !state.declines.is_empty())
        .await;
    worker.stop().await;
    rig.coordinator.with(|state| {
        assert_eq!((state.declines.len(), state.pairs.len()), (1, 0));
        assert_eq!(state.declines[0].kind(), FailureKind::Start);
    });
}

#[tokio::test]
async fn an_unknown_option_is_declined() {
    let mut rig = Rig::new().await;
    rig.setup.engines.base.options.push(EngineOption {
        name: "Hsah".into(),
        value: Some("16".into()),
        origin: OptionOrigin::User,
    });
    let failure = decline_of(&rig).await;
    assert_eq!(
        (failure.kind(), failure.side()),
        (FailureKind::Option, v1::Side::Base)
    );
    assert!(failure.message.contains("Hsah"));
}

#[tokio::test]
async fn a_damaged_download_is_declined() {
    let rig = Rig::new().await;
    rig.coordinator
        .with(|state| state.blobs.insert(rig.setup.book, vec![1]));
    assert!(decline_of(&rig).await.message.contains("SHA-256"));
}

#[tokio::test]
async fn only_a_local_worker_uses_files_where_they_lie() {
    let mut rig = Rig::new().await;
    let input = Input::new("mine".into(), Location::Local(rig.file("mine"))).unwrap();
    rig.setup.engines.dev.program = Program::Executable(input);
    assert_eq!(decline_of(&rig).await.kind(), FailureKind::Machine);

    rig.config.local = true;
    let failure = decline_of(&rig).await;
    assert_eq!(failure.kind(), FailureKind::Start, "the file is looked for");
}
