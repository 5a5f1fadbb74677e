//! What weakens a result is said wherever the result is shown.

use elomill_proto::Connection;
use elomill_proto::v1::TestRequest;
use serde_json::{Value, json};

use super::fixture::{MATE, engine_that, finished, submit};
use super::puppet::{Puppet, lost, team_with_test, won};
use crate::dashboard::User;
use crate::support::{Team, tags};

/// Asserts that the first test's JSON, page, line in the list and `show` all have the sentence.
#[track_caller]
fn assert_warns(team: &Team, text: &str) {
    let warnings = &team.show(1)["warnings"];
    let mut sentences = warnings
        .as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_str);
    assert!(sentences.any(|it| it.contains(text)), "{warnings}");
    let page = User::stranger(team).page("/tests/1");
    let run = |command| team.workspace.run(&format!("{command} {}", team.remote()));
    for shown in [page, run("show 1").stdout, run("list").stderr] {
        assert!(shown.contains(text), "{text:?} is not in:\n{shown}");
    }
}

#[test]
fn reused_openings_and_repeated_pairs_are_counted_in_warnings_which_strict_obeys() {
    let team = team_with_test("", "--games 10");
    let worker = Puppet::join(&team, "worker", 1);
    worker.hand_in(&worker.batch(), &lost());
    assert_eq!(team.show(1)["warnings"], json!([]));
    worker.play_on(&won());
    finished(&team);
    assert_warns(&team, "4 of 5 pairs reused an opening");
    assert_warns(&team, "3 of 5 pairs repeat an earlier pair move for move");

    let run = |flag| (team.workspace).run(&format!("resume 1 {flag} {}", team.remote()));
    run("").with_code(0).saying("warning: 4 of 5 pairs");
    run("--strict").with_code(3).saying("warning: 4 of 5 pairs");
}

#[test]
fn strict_leaves_a_sound_result_its_status() {
    let team = team_with_test("", "--games 2");
    Puppet::join(&team, "worker", 1).play_on(&won());
    let line = format!("resume 1 --strict {}", team.remote());
    team.workspace.run(&line).with_code(0);
}

#[test]
fn a_recount_names_the_verdict_that_it_replaced_even_after_a_restart() {
    let mut team = team_with_test("", "--sprt 0,100");
    Puppet::join(&team, "honest", 1).play_on(&lost());
    let failed = team.show(1);
    assert_eq!(failed["state"], "failed");
    team.workspace.run("exclude 1 1").with_code(0);
    team.kill();
    team.serve();
    Puppet::join(&team, "other", 1).play_on(&won());
    assert_eq!(team.show(1)["state"], "passed");
    assert_warns(&team, "recounted after its verdict");
    assert_warns(&team, &format!("failed after {} games", failed["games"]));
}

#[test]
fn the_factor_on_the_clocks_is_shown_and_a_large_one_is_a_warning() {
    // The engine's bench gives 1,000 nodes a second.
    for (reference, factor, control) in [
        ("3000", Some("3"), "30+0.3"),
        ("4500", Some("4.5"), "45+0.45"),
        ("off", None, "10+0.1"),
    ] {
        let team = Team::start("");
        submit(
            &team,
            MATE,
            &format!("--tc 10+0.1 --games 2 --reference-nps {reference}"),
        );
        let _worker = team.worker("worker");
        let test = finished(&team);
        let scale: f64 = factor.unwrap_or("1").parse().unwrap();
        assert_eq!(test["time_scale"], json!([scale, scale]));
        let output = |line| team.workspace.run(line).with_code(0).stdout;
        let (shown, pgn) = (output("show 1"), output("pgn 1"));
        assert_eq!(tags(&pgn, "TimeControl"), [control; 2]);
        assert_eq!(tags(&pgn, "TimeScale").first().copied(), factor);
        let said = format!("The clocks were scaled by {scale}.");
        assert_eq!(shown.contains(&said), factor.is_some(), "{shown}");
        if scale > 3.0 {
            assert_warns(&team, "scaled by 4.5, far from the stated time control");
        } else {
            assert_eq!(test["warnings"], json!([]));
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_released_client_finds_the_warnings_in_the_log() {
    let team = team_with_test("", "--games 4");
    let _worker = team.worker("worker");
    finished(&team);
    let released = Connection::new(&team.address, None).unwrap();
    for (client, is_logged) in [(released.clone(), true), (released.announcing(), false)] {
        let reply = client.tests().get(TestRequest { test_id: 1 }).await;
        let log = reply.unwrap().into_inner().details.unwrap().events;
        let found = log.iter().any(|it| it.text.contains("reused an opening"));
        assert_eq!(found, is_logged);
    }
}

#[test]
fn resuming_a_capped_test_by_the_api_is_refused() {
    let team = team_with_test("", "--sprt 0,5 --max-games 2");
    Puppet::join(&team, "worker", 1).play_on(&won());
    let author = User::holding(&team, &team.developer_token);
    let (status, answer) = author.try_call("POST /tests/1/resume", &Value::Null);
    assert_eq!(status, 409);
    assert!(
        answer
            .to_string()
            .contains("test 1 has ended (inconclusive)")
    );
}

#[test]
fn pages_label_bounds_by_their_scale() {
    for (model, label) in [
        ("normalized", "[0.00, 5.00] nElo"),
        ("logistic", "[0.00, 5.00] Elo"),
    ] {
        let team = team_with_test("", &format!("--sprt 0,5 --model {model}"));
        for path in ["/", "/tests/1"] {
            let page = User::stranger(&team).page(path);
            assert!(page.contains(label), "{page}");
        }
    }
}

#[test]
fn the_workers_page_has_each_ones_release() {
    let team = Team::start("");
    let (_old, mut new) = (Puppet::join(&team, "old", 1), team.worker("new"));
    new.wait_for("joined ");
    let page = User::stranger(&team).page("/workers");
    for version in ["0.1.0", env!("CARGO_PKG_VERSION")] {
        assert!(page.contains(&format!("Elomill {version}<")), "{page}");
    }
}

#[test]
fn a_tune_that_is_recounted_says_that_later_stages_play_other_values() {
    let team = team_with_test("", "--games 2");
    let options = "uci) echo option name Skill type spin default 2 min 0 max 5;";
    let engine = engine_that(MATE).replace("uci)", options);
    team.workspace.write("engine", engine);
    team.workspace
        .write("params.txt", "Skill, int, 2, 0, 5, 1, 0.05");
    let _worker = team.worker("rack");
    let tune = "tune --dev-cmd ./engine --book book.epd --params params.txt --iterations 2";
    let line = format!("{tune} --movetime 1000 --max-moves 1 {}", team.remote());
    team.workspace.run(&line).with_code(0);
    team.workspace.run("exclude 2 1").with_code(0);
    let warnings = team.show(2)["warnings"].to_string();
    assert!(warnings.contains("plays its earlier values"), "{warnings}");
}
