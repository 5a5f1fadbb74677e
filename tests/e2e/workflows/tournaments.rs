//! `elomill tournament`, and `elomill stats` on many players.

use serde_json::{Value, json};

use super::{QUICK, column, install};
use crate::local::toy::START_POSITION;
use crate::support::{Team, Workspace, wait_until};

fn of_each(result: &Value, key: &str) -> Value {
    let ratings = result["ratings"].as_array().unwrap().iter();
    ratings.map(|rating| rating[key].clone()).collect()
}

#[test]
fn a_round_robin_on_the_fleet_is_rated_as_its_pgn_is() {
    let team = Team::start("");
    let (workspace, _worker) = (&team.workspace, team.worker("one"));
    install(workspace, "engine", 2);
    let entrants = "'./engine Depth=1' './engine Depth=4 name=deep' ./engine";
    let line = format!("tournament {entrants} {QUICK} --skip-bench --games 12 --pgn all.pgn");
    let played = workspace.json(&format!("{line} {}", team.remote()));

    let pairings = [
        "engine Depth=1 vs deep",
        "engine Depth=1 vs engine",
        "deep vs engine",
    ];
    assert_eq!(column(&played, "/label"), json!(pairings));
    assert_eq!(column(&played, "/test/settings/seed"), json!([1, 2, 3]));
    assert_eq!(played["ratings"][0]["name"], "deep");
    assert_eq!(of_each(&played, "games"), json!([24, 24, 24]));

    let read = workspace.json("stats --pgn all.pgn");
    assert_eq!(of_each(&read, "against"), of_each(&played, "against"));
    let figures = |result, key| serde_json::from_value::<Vec<f64>>(of_each(result, key)).unwrap();
    assert!(figures(&played, "elo").iter().sum::<f64>().abs() < 1e-6);
    assert!(figures(&played, "elo").is_sorted_by(|a, b| a >= b));
    for key in ["elo", "error95"] {
        let mut both = figures(&read, key).into_iter().zip(figures(&played, key));
        assert!(
            both.all(|(read, played)| (read - played).abs() < 1e-6),
            "{key}"
        );
    }
    let table = workspace.run("stats --pgn all.pgn").with_code(0).stdout;
    let shown = workspace.run(&format!("show 1 {}", team.remote())).stdout;
    assert!(
        table.starts_with("#  PLAYER") && shown.contains(&table),
        "{shown}"
    );
    let refused = workspace.run("stats --pgn all.pgn --sprt 0,5");
    refused.with_code(2).saying("choose a match");
}

#[test]
fn entrants_need_names_of_their_own() {
    let workspace = Workspace::new();
    install(&workspace, "a/engine", 1);
    install(&workspace, "b/engine", 1);
    let run =
        |entrants: &str| workspace.run(&format!("tournament {entrants} {QUICK} --games 2 --json"));
    let played = run("a/engine b/engine").with_code(0).json();
    assert_eq!(column(&played, "/label"), json!(["a/engine vs b/engine"]));
    run("a/engine a/engine")
        .with_code(2)
        .saying("two are called");
    run("a/engine").with_code(2).saying("from 2 to 20");
    run("a/engine ./missing")
        .with_code(2)
        .saying("the entrant \"./missing\"");
}

#[test]
fn single_games_are_rated_and_sweeps_are_named() {
    let workspace = Workspace::new();
    let game = |(white, black, result)| {
        format!("[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n\n{result}\n\n")
    };
    let games = [
        ("A", "B", "1-0"),
        ("B", "C", "1/2-1/2"),
        ("C", "A", "*"),
        ("X", "Y", "0-1"),
    ];
    workspace.write("field.pgn", games.map(game).concat());
    let rated = workspace.run("stats --pgn field.pgn --json").with_code(0);
    let rated = rated
        .saying("A against B")
        .saying("link them to the others: X, Y");
    let rated = rated.saying("one name on both sides: 1").json();
    assert_eq!(
        (&rated["games"], &rated["ratings"][0]["name"]),
        (&json!(3), &json!("A"))
    );
    assert!(rated["ratings"][4]["elo"].is_null());
}

#[test]
#[ignore = "needs many seconds of processor time"]
fn a_worker_gets_through_more_tests_than_it_keeps_prepared() {
    let team = Team::start("");
    let workspace = &team.workspace;
    install(workspace, "engine", 1);
    workspace.write("start.epd", START_POSITION);
    let flags = format!(
        "--dev-cmd ./engine {QUICK} --skip-bench --book start.epd --max-moves 1 --games 2 {}",
        team.remote()
    );
    for _ in 0..40 {
        workspace.json(&format!("test --base-cmd ./engine {flags} --detach"));
    }
    let _worker = team.worker("one");
    wait_until("the last test has ended", || {
        team.show(40)["state"] == "finished"
    });
    let entrants = "name=a name=b name=c name=d name=e name=f name=g name=h name=i";
    assert_eq!(
        workspace.json(&format!("tournament {entrants} {flags}"))["games"],
        72
    );
}
