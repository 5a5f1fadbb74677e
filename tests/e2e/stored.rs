//! The data folders that released versions wrote, as `tests/stored/record.sh` has recorded them.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::dashboard::{PASSWORD, User};
use crate::support::{Running, Team, Workspace, repository};

/// A later version may add keys, but must give every recorded one its value.
#[track_caller]
fn assert_keeps(found: &Value, recorded: &Value, place: &str) {
    match (found, recorded) {
        (Value::Object(found), Value::Object(recorded)) => {
            for (key, recorded) in recorded {
                let place = format!("{place}.{key}");
                assert_keeps(found.get(key).expect(&place), recorded, &place);
            }
        }
        (Value::Array(found), Value::Array(recorded)) => {
            assert!(found.len() >= recorded.len(), "{place} lost items");
            for (index, (found, recorded)) in found.iter().zip(recorded).enumerate() {
                assert_keeps(found, recorded, &format!("{place}[{index}]"));
            }
        }
        // The last digits of a statistic depend on the system's mathematics library.
        (Value::Number(found), Value::Number(recorded)) => {
            let difference = found.as_f64().unwrap() - recorded.as_f64().unwrap();
            assert!(difference.abs() < 1e-6, "{place}: {found}, not {recorded}");
        }
        _ => assert_eq!(found, recorded, "{place}"),
    }
}

/// Applies the two corrections of what 0.1.0 said: fewer than 10 pairs give no likelihood of
/// superiority, and a gauntlet's error leaves out the differences between its opponents.
fn correct(answers: &mut Value) {
    let gauntlet = &mut answers["/series/5"];
    gauntlet["summary"] = "Elo is 29.02 +- 66.81 over all 2 opponents".into();
    gauntlet["overall"] = json!({ "elo": gauntlet["overall"]["elo"], "los": null });
    let tiny = [
        "/~1tests~12",
        "/~1tests~16",
        "/~1tests~17",
        "/~1series~15/members/0/test",
        "/~1series~15/members/1/test",
    ];
    let steps = (0..9).map(|step| format!("/~1tests~11~1checkpoints/{step}"));
    for place in tiny.map(str::to_owned).into_iter().chain(steps) {
        answers.pointer_mut(&place).unwrap()["los"] = Value::Null;
    }
}

fn opens_whole(version: &str, correct: fn(&mut Value)) {
    let record = repository().join("tests/stored").join(version);
    let read = |name| fs::read_to_string(record.join(name)).unwrap();
    let mut expected: Value = serde_json::from_str(&read("expected.json")).unwrap();
    correct(&mut expected["answers"]);
    let token = |role: &str| expected["tokens"][role].as_str().unwrap().to_owned();

    let workspace = Workspace::new();
    let mut copy = Command::new("cp");
    copy.arg("-R").arg(record.join("data"));
    copy.arg(workspace.path("data"));
    Running::start(copy).finish().with_code(0);
    let mut team = Team::on(workspace, "");
    (team.developer_token, team.worker_token) = (token("admin"), token("worker"));

    if matches!(
        version.strip_prefix("0.1.").map(str::parse),
        Some(Ok(0..6_u32))
    ) {
        team.server().wait_for("repacking older games: finished");
    }

    let admin = User::holding(&team, &token("admin"));
    for (path, recorded) in expected["answers"].as_object().unwrap() {
        assert_keeps(&admin.read(path), recorded, path);
    }
    let output = |line| team.workspace.run(line).with_code(0).stdout;
    assert_eq!(output("pgn 2"), read("2.pgn"));
    assert_eq!(output("export 4 --keep-mates"), read("4.txt"));
    let login = User::stranger(&team).post("/login", &[("name", "admin"), ("password", PASSWORD)]);
    assert_eq!(login.status, 303);

    // The stopped test needs its stored source and book. Its end must not call the old address.
    admin.call("DELETE /webhooks/1", &Value::Null);
    let _worker = team.worker("new");
    let resumed = team.workspace.json(&format!("resume 8 {}", team.remote()));
    assert_eq!(resumed["state"], "finished");
    assert_eq!(resumed["games"], 4);
}

#[test]
fn the_data_of_0_1_0_opens_whole() {
    opens_whole("0.1.0", correct);
}

#[test]
fn the_data_of_0_1_1_opens_whole() {
    opens_whole("0.1.1", |_| {});
}

#[test]
fn the_data_of_0_1_2_opens_whole() {
    opens_whole("0.1.2", |_| {});
}

#[test]
fn the_data_of_0_1_3_opens_whole() {
    opens_whole("0.1.3", |_| {});
}

#[test]
fn the_data_of_0_1_4_opens_whole() {
    opens_whole("0.1.4", |_| {});
}

#[test]
fn the_data_of_0_1_5_opens_whole() {
    opens_whole("0.1.5", |_| {});
}

#[test]
fn the_data_of_0_1_6_opens_whole() {
    opens_whole("0.1.6", |_| {});
}

#[test]
fn the_data_of_0_2_0_opens_whole() {
    opens_whole("0.2.0", |_| {});
}
