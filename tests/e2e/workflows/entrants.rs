//! `elomill race` and `elomill gauntlet`.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use super::{QUICK, column, install};
use crate::fleet::fixture::{BOOK, MATE, engine_that};
use crate::support::{Team, Workspace};

fn arena() -> Workspace {
    let workspace = Workspace::new();
    install(&workspace, "engine", 2);
    install(&workspace, "weak", 1);
    workspace
}

#[test]
fn a_race_ends_at_its_first_pass_and_states_its_false_pass_rate() {
    let workspace = arena();
    let race = |variants: &str| {
        workspace.run(&format!(
            "race {variants} --dev-cmd ./engine --base-cmd ./engine {QUICK} --sprt 0,150 --json"
        ))
    };
    let won = race("./weak 'Depth=7 name=deep' Depth=1")
        .with_code(0)
        .json();
    assert_eq!(column(&won, "/label"), json!(["weak", "deep", "Depth=1"]));
    assert_eq!(
        (&won["winner"], &won["members"][1]["status"]),
        (&json!(3), &json!("passed"))
    );
    assert!(
        won["members"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["test"]["ended_at"].is_string())
    );
    assert!((won["false_pass_rate"].as_f64().unwrap() - 0.142_625).abs() < 1e-9);

    let lost = race("./weak Depth=1 --hold-alpha").with_code(1).json();
    assert_eq!(column(&lost, "/status"), json!(["failed", "failed"]));
    assert!((lost["false_pass_rate"].as_f64().unwrap() - 0.05).abs() < 1e-9);

    let mistyped = race("Depth=4 Dpeth=3").with_code(2);
    assert_eq!(
        mistyped.saying("did you mean \"Depth\"?").json()["games"],
        0
    );
    race("./weak").with_code(2).saying("two or more");
    race("./weak ./missing")
        .with_code(2)
        .saying("the variant \"./missing\"");
}

#[test]
fn a_change_of_priority_reaches_every_entrant() {
    let team = Team::start("");
    install(&team.workspace, "engine", 2);
    let (engines, remote) = ("--dev-cmd ./engine --base-cmd ./engine", team.remote());
    team.workspace
        .json(&format!("race Depth=3 Depth=4 {engines} {remote} --detach"));
    let race = team.workspace.json(&format!("priority 1 -2 {remote}"));
    assert_eq!(column(&race, "/test/settings/priority"), json!([-2, -2]));
}

#[test]
fn a_gauntlet_gives_one_table() {
    let workspace = arena();
    let line = format!(
        "gauntlet ./weak './engine Depth=4' --dev-cmd ./engine {QUICK} --games 20 --pgn all.pgn"
    );
    let table = workspace.run(&line).with_code(0).stdout;
    let rows: Vec<_> = table.lines().take(3).collect();
    assert!(
        rows[0].starts_with("TEST")
            && rows[1].ends_with(" weak")
            && rows[2].ends_with(" engine Depth=4"),
        "{table}"
    );

    let gauntlet = workspace.json("show 1");
    let wins = column(&gauntlet, "/test/wins");
    assert!(wins[0].as_u64() > wins[1].as_u64());
    assert_eq!(gauntlet["games"], 40);
    assert!(gauntlet["overall"]["elo"].is_number());
    let pgn = std::fs::read_to_string(workspace.path("all.pgn")).unwrap();
    assert_eq!(pgn.matches("[Round ").count(), 40);
}

#[test]
fn a_worker_sets_up_each_variant_of_a_large_race_once_and_times_base_once() {
    const VARIANTS: usize = 20;
    let team = Team::start("");
    let variants: Vec<_> = (0..VARIANTS).map(|it| format!("./v{it}")).collect();
    for name in variants.iter().map(String::as_str).chain(["base"]) {
        let script = team
            .workspace
            .write(name, format!("{}# {name}", engine_that(MATE)));
        fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
    }
    team.workspace.write("book.epd", BOOK);
    let (variants, worker) = (variants.join(" "), team.worker("one"));
    let flags =
        "--dev-cmd ./base --base-cmd ./base --book book.epd --movetime 50 --max-games 20 --json";
    let race = team
        .workspace
        .run(&format!("race {variants} {flags} {}", team.remote()))
        .json();
    assert_eq!(race["games"], 20 * VARIANTS);
    let steps = ["preparing test", "benching dev", "benching base"];
    assert_eq!(
        steps.map(|it| worker.stderr().matches(it).count()),
        [VARIANTS, VARIANTS, 1]
    );
}
