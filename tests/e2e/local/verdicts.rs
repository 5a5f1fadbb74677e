//! How a test ends, and how that is told.

use serde_json::{Value, json};

use super::toy::Toy;
use crate::support::{Workspace, self_play, tags};

#[test]
fn a_deeper_search_passes_and_a_shallower_one_fails() {
    let workspace = Workspace::new();
    let test = |depths: &str| workspace.run(&format!("test {} {depths} --sprt 0,100", self_play()));

    let passed = test("--dev-depth 4 --base-depth 1")
        .with_code(0)
        .saying("Dashboard: http://127.0.0.1:");
    assert!(
        passed
            .stdout
            .contains("(-2.94, 2.94) [0.00, 100.00]\nGames | N: "),
        "{passed:?}"
    );
    test("--dev-depth 1 --base-depth 4").with_code(1);

    let tests = workspace.json("list");
    assert_eq!(
        [&tests[0]["state"], &tests[1]["state"]],
        ["failed", "passed"]
    );
}

#[test]
fn the_result_block_the_json_and_the_games_tell_one_story() {
    let workspace = Workspace::new();
    let flags = "--dev-depth 2 --base-depth 1 --sprt -1.75,0.25 --max-games 20 --pgn games.pgn";
    let run = workspace
        .run(&format!("test {} {flags}", self_play()))
        .with_code(3);
    let test = workspace.json("show 1");
    assert_eq!(
        (&test["state"], &test["games"]),
        (&json!("inconclusive"), &json!(20))
    );

    let figure = |key: &str| test[key].as_f64().unwrap();
    let block = format!(
        "Elo   | {:.2} +- {:.2} (95%)\n\
         SPRT  | D=2 Threads=1 Hash=1MB vs D=1 Threads=1 Hash=1MB\n\
         LLR   | {:.2} (-2.94, 2.94) [-1.75, 0.25]\n\
         Games | N: 20 W: {} L: {} D: {}\n\
         Penta | {}\n",
        figure("elo"),
        figure("elo_error95"),
        figure("llr"),
        test["wins"],
        test["losses"],
        test["draws"],
        test["pentanomial"].to_string().replace(',', ", "),
    );
    assert!(run.stdout.ends_with(&block), "{run:?} lacks {block}");
    assert!(
        workspace
            .run("show 1")
            .with_code(0)
            .stdout
            .ends_with(&block)
    );

    let shown = workspace.run("show last").with_code(0).stdout;
    for line in ["  max games: 20\n", "  resign: movecount=3 score=600\n"] {
        assert!(shown.contains(line), "{shown}");
    }
    workspace
        .run("resume")
        .with_code(3)
        .saying("Test 1 has ended, and cannot go on");

    let pgn = workspace.run("pgn 1").with_code(0).stdout;
    assert_eq!(
        pgn,
        std::fs::read_to_string(workspace.path("games.pgn")).unwrap()
    );
    assert_eq!(tags(&pgn, "Round").len(), 20);
    let stats = workspace.json("stats --pgn games.pgn --sprt -1.75,0.25");
    let mut piped = workspace.command("stats --pgn - --sprt -1.75,0.25 --json");
    piped.stdin(std::fs::File::open(workspace.path("games.pgn")).unwrap());
    let piped: Value = serde_json::from_slice(&piped.output().unwrap().stdout).unwrap();
    assert_eq!(piped, stats);
    for key in "games wins draws losses pentanomial llr elo elo_error95 nelo los".split(' ') {
        assert!(!stats[key].is_null(), "{key} is missing");
        assert_eq!(stats[key], test[key], "{key}");
    }
}

#[test]
fn figures_that_do_not_exist_are_null() {
    let toy = Toy::in_c();
    let test = toy.test("--name 'One pair'").with_code(0).json();
    let expected = json!({
        "id": 1, "name": "One pair", "state": "finished",
        "games": 2, "wins": 0, "draws": 2, "losses": 0, "pentanomial": [0, 0, 1, 0, 0],
        "llr": null, "elo": 0.0, "elo_error95": null, "nelo": null, "los": null,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(test.get(key), Some(value), "{key}");
    }

    let list = toy.workspace.run("list").with_code(0).stdout;
    let row: Vec<_> = list.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(row, ["1", "finished", "2", "0.00", "n/a", "One", "pair"]);
}

#[test]
fn games_that_would_only_repeat_are_not_played() {
    let workspace = Workspace::new();
    workspace.write("three.pgn", "1. e4 *\n1. d4 *\n1. c4 *\n");
    let flags = "--nodes 100 --max-moves 3 --book three.pgn --games 10";
    let run = workspace
        .run(&format!("test {} {flags}", self_play()))
        .with_code(3);
    assert!(run.stdout.contains("is inconclusive"), "{run:?}");
    assert!(run.stdout.contains("Use a larger --book"), "{run:?}");
    assert!(run.stdout.contains("Games | N: 6 "), "{run:?}");
}
