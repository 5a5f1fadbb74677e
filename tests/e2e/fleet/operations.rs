//! What an operator does: watching, backing up, saving space and overruling.

use std::fs;

use serde_json::{Value, json};
use tonic::codegen::tokio_stream;
use tonic::transport::Endpoint;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
    server_reflection_request::MessageRequest,
};

use super::fixture::{MATE, finished, metric, pairs, submit};
use super::puppet::{Puppet, lost, team_with_test, won};
use crate::support::{Team, wait_until};

fn games_in_pgn(team: &Team, id: u64) -> usize {
    let pgn = team.workspace.run(&format!("pgn {id} {}", team.remote()));
    pgn.with_code(0).stdout.matches("[Result ").count()
}

#[tokio::test]
async fn health_and_reflection_answer_without_a_token() {
    let team = Team::start("");
    let endpoint = Endpoint::from_shared(format!("http://{}", team.address)).unwrap();
    let channel = endpoint.connect().await.unwrap();

    let health = HealthClient::new(channel.clone())
        .check(HealthCheckRequest::default())
        .await;
    assert_eq!(health.unwrap().get_ref().status(), ServingStatus::Serving);

    let request = ServerReflectionRequest {
        host: String::new(),
        message_request: Some(MessageRequest::ListServices(String::new())),
    };
    let mut reflection = ServerReflectionClient::new(channel);
    let replies = reflection
        .server_reflection_info(tokio_stream::once(request))
        .await;
    let services = format!(
        "{:?}",
        replies.unwrap().into_inner().message().await.unwrap()
    );
    for service in [
        "elomill.v1.Work",
        "elomill.v1.Tests",
        "grpc.health.v1.Health",
    ] {
        assert!(services.contains(service), "{services}");
    }
}

#[test]
fn metrics_and_json_logs_follow_a_test() {
    let mut team = team_with_test("--log-format json", "--games 6");
    let figures = |team: &Team| {
        [
            "queue_depth",
            "waiting_tests",
            "cores",
            "leased_pairs",
            "pairs_stored_total",
        ]
        .map(|name| metric(team, name))
    };
    assert_eq!(figures(&team), [1, 1, 0, 0, 0]);
    let worker = Puppet::join(&team, "a \"quoted\" name", 3);
    let batch = worker.batch();
    assert_eq!(figures(&team), [1, 0, 3, 3, 0]);
    worker.hand_in(&batch, &won());
    team.server().wait_for("test ended");
    assert_eq!(figures(&team), [0, 0, 3, 0, 3]);

    let log = team.server().stderr();
    let entries: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let entry = |message| {
        entries
            .iter()
            .find(|entry| entry["message"] == message)
            .unwrap()
    };
    assert_eq!(entry("worker joined")["name"], "a \"quoted\" name");
    assert_eq!(entry("test ended")["games"], 6);
}

#[test]
fn a_backup_of_a_running_test_goes_on_to_the_right_result() {
    let mut team = team_with_test("", "--games 12");
    let worker = Puppet::join(&team, "worker", 2);
    worker.hand_in(&worker.batch(), &won());
    let lent_before = worker.batch();
    team.workspace.run("backup copy").with_code(0);
    worker.hand_in(&lent_before, &won());
    let lent_after = worker.batch();

    team.kill();
    fs::remove_dir_all(team.workspace.path("data")).unwrap();
    fs::rename(team.workspace.path("copy"), team.workspace.path("data")).unwrap();
    team.serve();
    assert_eq!(pairs(&team.show(1)), 2);

    let worker = Puppet::join(&team, "worker", 2);
    assert_eq!(worker.report(&lent_after, &won()).unwrap().len(), 2);
    worker.play_on(&lost());
    assert_eq!(finished(&team)["pentanomial"], json!([0, 4, 0, 2, 0]));
    assert_eq!(games_in_pgn(&team, 1), 12);
}

#[test]
fn retention_drops_the_moves_of_ended_tests_and_never_a_result() {
    let mut team = team_with_test("--keep-moves 0", "--games 4");
    let worker = Puppet::join(&team, "worker", 2);
    worker.play_on(&won());
    submit(&team, MATE, "--movetime 1 --max-moves 1 --games 100");
    worker.hand_in(&worker.batch(), &won());
    let before = finished(&team);

    team.kill();
    team.serve();
    wait_until("the moves are dropped", || games_in_pgn(&team, 1) == 0);
    team.workspace.run("pgn 1").saying("the moves of 4 games");
    assert_eq!(games_in_pgn(&team, 2), 4);
    assert_eq!(team.show(1), before);

    // Counting again shows that the pairs are there, and not only their sum.
    assert_eq!(team.workspace.json("exclude 1 1")["games"], 0);
    assert_eq!(
        team.workspace.json("restore 1 1")["pentanomial"],
        before["pentanomial"]
    );
}

#[test]
fn an_admin_can_flip_a_verdict_by_excluding_a_worker_and_flip_it_back() {
    let team = team_with_test("", "--sprt 0,100");
    Puppet::join(&team, "suspect", 1).play_on(&won());
    let passed = team.show(1);
    assert_eq!(passed["state"], "passed");
    team.workspace
        .run(&format!("exclude 1 1 {}", team.remote()))
        .saying("not allowed");

    let admin = format!(
        "--server {} --token {}",
        team.address,
        team.token("--role admin")
    );
    assert_eq!(
        team.workspace.json(&format!("exclude 1 1 {admin}"))["state"],
        "running"
    );
    Puppet::join(&team, "other", 1).play_on(&lost());
    assert_eq!(team.show(1)["state"], "failed");

    let restored = team.workspace.json(&format!("restore 1 1 {admin}"));
    for key in ["state", "pentanomial", "llr"] {
        assert_eq!(restored[key], passed[key]);
    }
    assert_eq!(games_in_pgn(&team, 1) as u64, 2 * pairs(&passed));
    let log = restored["events"].to_string();
    assert!(
        log.contains("admin excluded") && log.contains("admin restored"),
        "{log}"
    );
}
