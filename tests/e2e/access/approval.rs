//! Which tests and files reach workers, and in what order.

use elomill_proto::v1;
use elomill_server::{Role, Spec, State};
use tonic::Code;

use super::instance::{Instance, code, declining, download, join, submit};

#[tokio::test]
async fn an_untrusted_test_and_its_files_reach_no_worker_until_approved() {
    let instance = Instance::public().await;
    let id = instance.untrusted("newcomer").await.submit("suspect").await;
    let instance = instance.restart().await;
    let (coordinator, operator) = (&instance.coordinator, &instance.operator);
    let volunteer = instance.token("volunteer", Role::Worker).await;

    let worker = join(&volunteer.to, &[id]).await.unwrap();
    assert_eq!(worker.next().await, None);
    assert_eq!(
        download(&volunteer.to, "suspect").await,
        Code::PermissionDenied
    );
    let json = serde_json::json!(coordinator.test(id).await.unwrap());
    assert_eq!(json["state"], "pending");
    assert_eq!(json["approved"], false);
    assert!(json["activity"]["waiting"].to_string().contains("approval"));

    let approved = coordinator.approve(operator, id).await.unwrap();
    assert_eq!(serde_json::json!(approved)["approved"], true);
    assert_eq!(worker.next().await, Some(id));
    assert_eq!(download(&volunteer.to, "suspect").await, Code::Ok);
}

#[tokio::test]
async fn stopping_and_resuming_never_approves() {
    let instance = Instance::public().await;
    let (coordinator, operator) = (&instance.coordinator, &instance.operator);
    let author = instance.untrusted("newcomer").await;
    let worker = instance.token("volunteer", Role::Worker).await.join().await;
    let id = author.submit("suspect").await;
    for resumer in [&author.caller, operator] {
        coordinator.stop(&author.caller, id).await.unwrap();
        let resumed = coordinator.resume(resumer, id).await.unwrap();
        assert_eq!(resumed.progress.state, State::Pending);
        assert_eq!(worker.next().await, None);
    }

    coordinator.approve(operator, id).await.unwrap();
    coordinator.resume(&author.caller, id).await.unwrap();
    assert_eq!(
        worker.next().await,
        Some(id),
        "following a running test keeps its approval"
    );

    coordinator.stop(operator, id).await.unwrap();
    coordinator.resume(&author.caller, id).await.unwrap();
    assert_eq!(
        worker.next().await,
        None,
        "its author cannot undo an admin's stop"
    );
}

#[tokio::test]
async fn trust_spares_new_tests_the_wait() {
    let instance = Instance::public().await;
    let worker = instance.token("volunteer", Role::Worker).await.join().await;
    let author = instance.untrusted("newcomer").await;
    author.submit("earlier").await;
    instance
        .change("newcomer", |change| change.trusted = Some(true))
        .await;
    assert_eq!(worker.next().await, None);
    let later = author.submit("later").await;
    assert_eq!(worker.next().await, Some(later));
}

#[tokio::test]
async fn a_worker_has_no_say_in_a_test_that_it_was_not_given() {
    let instance = Instance::public().await;
    let id = instance
        .token("author", Role::Developer)
        .await
        .submit("engine")
        .await;
    let volunteer = instance.token("volunteer", Role::Worker).await;
    let (worker, mut work) = (volunteer.join().await, volunteer.to.work());
    let progress = async || instance.coordinator.test(id).await.unwrap().progress;

    let ready = v1::ReadyRequest {
        worker_id: worker.id,
        test_id: id.0,
        measurement: None,
        ..Default::default()
    };
    work.ready(ready).await.unwrap();
    work.decline(declining(worker.id, id)).await.unwrap();
    assert_eq!(progress().await, elomill_server::Progress::default());
    assert_eq!(download(&volunteer.to, "engine").await, Code::Aborted);

    assert_eq!(worker.next().await, Some(id));
    work.decline(declining(worker.id, id)).await.unwrap();
    assert_eq!(progress().await.state, State::Error);
}

#[tokio::test]
async fn a_worker_goes_on_downloading_after_a_restart() {
    let instance = Instance::public().await;
    let id = instance
        .token("author", Role::Developer)
        .await
        .submit("engine")
        .await;
    let volunteer = instance.token("volunteer", Role::Worker).await;
    assert_eq!(volunteer.join().await.next().await, Some(id));

    let instance = instance.restart().await;
    let to = instance.connect(Some(&volunteer.secret));
    assert_eq!(
        download(&to, "engine").await,
        Code::Aborted,
        "which workers retry"
    );
    let _worker = join(&to, &[id]).await.unwrap();
    assert_eq!(download(&to, "engine").await, Code::Ok);
}

#[tokio::test]
async fn a_new_priority_is_followed_kept_and_logged_once() {
    let instance = Instance::public().await;
    let author = instance.token("author", Role::Developer).await;
    let (_, second) = (author.submit("first").await, author.submit("second").await);
    for _ in 0..2 {
        let raised = instance.coordinator.set_priority(&author.caller, second, 3);
        assert_eq!(raised.await.unwrap().spec.priority, 3);
    }
    let log = instance.log().await;
    assert_eq!(
        log[1..],
        [
            "author submit-test",
            "author submit-test",
            "author set-priority"
        ]
    );

    let instance = instance.restart().await;
    let worker = instance.token("volunteer", Role::Worker).await.join().await;
    assert_eq!(worker.next().await, Some(second));
}

#[tokio::test]
async fn only_the_trusted_go_above_the_default_priority() {
    let instance = Instance::public().await;
    let author = instance.untrusted("newcomer").await;
    let id = author.submit("engine").await;
    for (priority, answer) in [(1, Code::PermissionDenied), (-5, Code::Ok), (0, Code::Ok)] {
        let changed = instance
            .coordinator
            .set_priority(&author.caller, id, priority);
        assert_eq!(code(changed.await), answer);
        let spec = Spec {
            priority,
            ..author.spec("engine").await
        };
        assert_eq!(code(submit(&author.to, spec).await), answer);
    }
}
