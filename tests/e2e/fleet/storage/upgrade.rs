//! The pairs of release 0.1.0, which it counted in the order of arrival and stored unpacked.

use serde_json::json;
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};
use tokio::runtime::Runtime;

use super::super::fixture::{pairs, test_when};
use super::{DATABASE, intrude, released_data};
use crate::support::Team;

/// The released data, changed by `sql`. The pairs of test 1, which passed after 25 of them, get
/// indices from 400 on, so that by index none of them would count.
fn upgraded(sql: &str) -> Team {
    let workspace = released_data();
    let sql = format!(
        "UPDATE pairs SET pair_index = pair_index + 400 WHERE test_id = 1;
         UPDATE moves SET pair_index = pair_index + 400 WHERE test_id = 1;
         DELETE FROM webhooks; {sql}"
    );
    Runtime::new().unwrap().block_on(async {
        let url = format!("sqlite:{}", workspace.path(DATABASE).display());
        let mut database = SqliteConnection::connect(&url).await.unwrap();
        let change = sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut database);
        change.await.unwrap();
        database.close().await.unwrap();
    });
    let mut team = Team::on(workspace, "");
    team.developer_token = team.token("--role admin");
    team.worker_token = team.token("--role worker");
    team
}

#[test]
fn an_ended_test_keeps_its_verdict_when_it_is_recounted() {
    let team = upgraded("");
    let before = team.show(1);
    assert_eq!(team.workspace.json("exclude 1 1")["games"], 0);
    let after = team.workspace.json("restore 1 1");
    assert_eq!(after["state"], "passed");
    for key in ["pentanomial", "llr"] {
        assert_eq!(after[key], before[key]);
    }
}

#[test]
fn a_running_test_keeps_what_it_has_counted_and_goes_on_by_index() {
    let tally = json!({
        "wins": 2, "draws": 1, "losses": 1, "pentanomial": [0, 0, 1, 1, 0],
        "time_losses": 0, "crashes": 0, "stalls": 0, "illegal_moves": 0,
    });
    let team = upgraded(&format!(
        "DELETE FROM pairs WHERE test_id = 1 AND arrival >= 2;
         DELETE FROM moves WHERE test_id = 1 AND pair_index >= 402;
         UPDATE contributions SET pairs = 2, tally = '{tally}' WHERE test_id = 1;
         UPDATE tests SET state = 'running', ended_at = NULL, horizon = 2, tally = '{tally}'
         WHERE id = 1"
    ));
    assert_eq!(team.show(1)["pentanomial"], tally["pentanomial"]);

    let _worker = team.worker("new");
    let passed = test_when(&team, |test| test["state"] == "passed");
    let workers = passed["workers"].as_array().unwrap();
    let old = workers.iter().find(|worker| worker["id"] == 1).unwrap();
    assert_eq!(old["pentanomial"], tally["pentanomial"]);
    assert!(pairs(&passed) > 2);
}

#[test]
fn repacking_goes_on_after_a_kill_and_changes_no_game() {
    // The rows are spread over many transactions, one of which cannot succeed.
    let mut team = upgraded(
        "UPDATE pairs SET pair_index = pair_index - 400 WHERE test_id = 1;
         UPDATE moves SET pair_index = pair_index - 400 WHERE test_id = 1;
         UPDATE moves SET rowid = rowid + 1000;
         UPDATE moves SET rowid = rowid * 100;
         UPDATE moves SET games = substr(games, 1, 20) WHERE test_id = 1 AND pair_index = 3;
         CREATE TRIGGER obstacle BEFORE INSERT ON moves WHEN new.test_id = 4
         BEGIN SELECT raise(ABORT, 'stuck'); END",
    );
    let runtime = Runtime::new().unwrap();
    let mut database = intrude(&runtime, &team, "");
    let mut old_and_new = || -> (u32, u32) {
        let sql = "SELECT sum(is_old), sum(NOT is_old)
                   FROM (SELECT substr(games, 1, 4) = x'28b52ffd' AS is_old FROM moves)";
        runtime
            .block_on(sqlx::query_as(sql).fetch_one(&mut database))
            .unwrap()
    };
    let games =
        |team: &Team| ["pgn 1", "pgn 2", "export 4"].map(|it| team.workspace.run(it).stdout);
    team.server().wait_for("cannot repack older games for now");
    let ((old, new), half_way) = (old_and_new(), games(&team));
    assert!(half_way.iter().all(|output| !output.is_empty()));
    assert!(old > 1 && new > 24, "{old} and {new}");

    team.kill();
    drop(intrude(&runtime, &team, "DROP TRIGGER obstacle"));
    team.serve();
    team.server().wait_for("repacking older games: finished");
    assert!(!team.server().stderr().contains(": 0% done"));
    // The damaged row is as it was.
    assert_eq!(old_and_new(), (1, old + new - 1));
    assert_eq!(games(&team), half_way);
    team.workspace
        .run("pgn 1")
        .with_code(2)
        .saying("test 1, pair 3");
}
