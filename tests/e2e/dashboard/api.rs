//! The JSON API.

use serde_json::{Value, json};

use super::http::get;
use super::schema::mismatches;
use super::{play, play_with_a_crash, submit, submit_an_edit};
use crate::support::{Team, wait_until};

fn api(team: &Team, path: &str) -> Value {
    get(team, &format!("/api/v1{path}")).json()
}

fn column(list: &Value, key: &str) -> Value {
    let items = list["items"].as_array().unwrap().iter();
    items.map(|item| item[key].clone()).collect()
}

#[test]
fn every_endpoint_answers_as_it_is_described() {
    let team = Team::start("");
    let _worker = team.worker("rack");
    play_with_a_crash(&team);
    submit_an_edit(&team);
    submit(&team, "--depth 1");
    wait_until("test 3 has games", || team.show(3)["games"] != 0);
    submit(&team, "--depth 1 --then ltc");

    let document = api(&team, "/openapi.json");
    let mut found = Vec::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        // What needs a token is held against the description wherever a test calls it.
        if item["get"].is_null() || !item["get"]["security"].is_null() {
            continue;
        }
        let responses = &item["get"]["responses"];
        let mut successes = 0;
        for id in ["1", "2", "3", "4", "9", "x"] {
            let url = format!("/api/v1{path}")
                .replace("{id}", id)
                .replace("{series}", id)
                .replace("{worker}", id)
                .replace("{pair}", "0");
            let reply = get(&team, &url);
            let kind = reply.header("content-type").unwrap().to_owned();
            let described = if reply.status == 200 {
                successes += 1;
                &responses["200"]
            } else {
                &document["components"]["responses"]["Error"]
            };
            let body = if kind == "application/json" {
                reply.json()
            } else {
                reply.text().into()
            };
            found.extend(mismatches(
                &document,
                &described["content"][kind]["schema"],
                &body,
                &url,
            ));
        }
        assert!(successes > 0, "{path} never succeeded");
    }
    assert!(
        found.is_empty(),
        "an answer differs from its description: {found:#?}"
    );
    let strange = mismatches(
        &document,
        &document["components"]["schemas"]["Error"],
        &json!({"x": 1}),
        "",
    );
    assert_eq!(strange.len(), 2, "one key too many and one too few");
}

#[test]
fn tests_are_found_by_words_engine_author_and_state() {
    let mut team = Team::start("");
    submit(&team, "--name 'Größere Tabelle'");
    submit(&team, "--name '100% history'");
    team.developer_token = team.token("--role developer --owner tuning");
    submit(&team, "--name 'History bonus'");
    team.workspace
        .run(&format!("stop 3 {}", team.remote()))
        .with_code(0);

    for (query, ids) in [
        ("q=&engine=&state=", json!([2, 1, 3])),
        ("q=HISTORY", json!([2, 3])),
        ("q=bonus+history", json!([3])),
        ("q=GR%C3%96", json!([1])),
        ("q=%25", json!([2])),
        ("q=%231", json!([1])),
        ("q=%27+OR+1--", json!([])),
        ("author=tuning", json!([3])),
        ("engine=elomill-engine&state=pending", json!([2, 1])),
        ("engine=other", json!([])),
        ("page=4294967295", json!([])),
    ] {
        assert_eq!(
            column(&api(&team, &format!("/tests?{query}")), "id"),
            ids,
            "{query}"
        );
    }
    let totals =
        ["q=history", "page=2"].map(|query| api(&team, &format!("/tests?{query}"))["total"].take());
    assert_eq!(totals, [2, 3]);
    let refusal = api(&team, "/tests?state=won");
    assert!(
        refusal["error"].as_str().unwrap().contains("passed"),
        "{refusal}"
    );
}

#[test]
fn the_path_pairs_pgn_and_credit_agree_with_the_result() {
    let team = Team::start("");
    let _worker = team.worker("rack");
    play(&team, "--depth 1 --max-moves 20 --games 104");
    let test = api(&team, "/tests/1");
    assert_eq!(test, team.show(1));

    let path = api(&team, "/tests/1/checkpoints");
    assert_eq!([&path[0]["games"], &path[51]["games"]], [2, 104]);
    assert_eq!(path[51]["elo"], test["elo"]);
    assert_eq!(api(&team, "/tests/1/pairs")["next"], 50);
    assert_eq!(
        column(&api(&team, "/tests/1/pairs?from=50"), "pair"),
        json!([50, 51])
    );
    let pgn = get(&team, "/api/v1/tests/1/pgn").text();
    assert_eq!(pgn.matches("[Round ").count(), 104);
    let contributor = &api(&team, "/contributors")["items"][0];
    assert_eq!(contributor["games"], 104);
    assert!(contributor["core_hours"].as_f64().unwrap() > 0.0);

    let admin = team.token("--role admin");
    let exclude = format!("exclude 1 1 --server {} --token {admin}", team.address);
    team.workspace.run(&exclude).with_code(0);
    assert_eq!(api(&team, "/tests/1/checkpoints"), json!([]));
    assert_eq!(api(&team, "/tests/1/pairs/0")["counted"], false);
}

#[test]
fn pairs_are_filtered_by_result_and_by_fault() {
    let team = Team::start("");
    let _worker = team.worker("rack");
    play_with_a_crash(&team);
    let pairs = |show| column(&api(&team, &format!("/tests/1/pairs?show={show}")), "pair");
    // Black mates in each game, and dev crashes with White, so both pairs end level.
    assert_eq!(
        ["all", "crash", "time_loss", "decisive"].map(pairs),
        [json!([0, 1]), json!([0]), json!([]), json!([])]
    );
    // Only the deeper search sees the mate in two.
    team.workspace
        .write("mate.epd", "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1\n");
    play(
        &team,
        "--dev-depth 12 --base-depth 1 --games 2 --book mate.epd --max-moves 2",
    );
    let pairs = |show| column(&api(&team, &format!("/tests/2/pairs?show={show}")), "pair");
    assert_eq!(
        ["decisive", "won", "lost"].map(pairs),
        [json!([0]), json!([0]), json!([])]
    );
    assert_eq!(
        api(&team, "/tests/1/pairs/1")["replays"][0]["moves"][3]["san"],
        "Qh4#"
    );
}
