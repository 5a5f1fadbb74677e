//! Tunes with no steps, with the engine's own options, and by the genetic method.

use serde_json::{Value, json};

use crate::support::{Team, Workspace, scripted::compiled, wait_until, word};

const CHOICES: &str = "Careful, check, false\nStyle; combo; wild; Wild; Very Solid; Odd\n";

/// The start of a tune of the engine in `quadratic_engine.rs`.
fn tune(workspace: &Workspace) -> String {
    let book = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
    workspace.write("start.epd", book);
    let engine = word(compiled(include_str!("quadratic_engine.rs")));
    format!("tune --dev-cmd {engine} --book start.epd --max-moves 3 --nodes 1")
}

fn names(list: &Value) -> Vec<&str> {
    let items = list.as_array().unwrap().iter();
    items.map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn a_range_is_enough_and_the_result_says_what_mattered() {
    let workspace = Workspace::new();
    let lines =
        "Name, Type, Start, Min, Max\nP3, int, 1070, 0, 2000\nMove Overhead, int, 10, 0, 500";
    workspace.write("params.txt", lines);
    let command = format!("{} --params params.txt --iterations 5000", tune(&workspace));
    let test = workspace.json(&command);
    // Its width is 29, so it starts 56 Elo from its best.
    let value = test["params"]["P3"].as_f64().unwrap();
    assert!((value - 1000.0).abs() < 35.0, "{value}");
    assert_eq!(names(&test["influences"]).len(), 2);
    let shown = workspace.run("show 1").with_code(0).stdout;
    assert!(
        shown.contains("ELO A STEP") && shown.contains(" matter"),
        "{shown}"
    );
}

#[test]
fn auto_takes_the_spin_options_but_for_the_usual_ones_and_those_that_are_set() {
    let team = Team::start("");
    let _worker = team.worker("rack");
    let start = format!("{} {} --params auto", tune(&team.workspace), team.remote());
    let chain = team.workspace.json(&format!(
        "{start} --option Handicap=5 --freeze p9 --iterations 40 --then 'games=2 nodes=1'"
    ));
    let test = &chain["members"][0]["test"];
    let expected: Vec<_> = (0..10).map(|it| format!("P{it}")).collect();
    assert_eq!(names(&test["settings"]["goal"]["parameters"]), expected);
    assert_eq!(
        (&test["games"], &test["params"]["P9"]),
        (&json!(80), &json!(600.0))
    );
    assert!(
        test["warnings"]
            .to_string()
            .contains("too few to find the steps")
    );
    let news = test["events"].to_string();
    assert!(
        news.contains("Left out: Hash, Move Overhead, Handicap"),
        "{news}"
    );
    let options = &chain["members"][1]["test"]["settings"]["engines"]["dev"]["options"];
    assert!(names(options).contains(&"P0"));

    let unknown = team.workspace.run(&format!("{start} --freeze Hash"));
    unknown.with_code(2).saying("has no parameter \"Hash\"");
}

#[test]
fn a_genetic_tune_finds_the_best_choices_across_a_restart() {
    let mut team = Team::start("");
    team.workspace.write("params.txt", CHOICES);
    let flags = "--args choices --method genetic --params params.txt --iterations 2000 --detach";
    let command = format!("{} {flags} {}", tune(&team.workspace), team.remote());
    team.workspace.json(&command);
    let worker = team.worker("rack");
    let generations = |team: &Team| team.show(1)["generations"].as_array().cloned();
    wait_until("a generation is over", || generations(&team).is_some());
    drop(worker);
    let before = generations(&team).unwrap();

    team.kill();
    team.serve();
    let _workers = [team.worker("rack"), team.worker("desk")];
    let test = team.workspace.json(&format!("resume 1 {}", team.remote()));
    assert_eq!(
        test["params"],
        json!({"Careful": true, "Style": "Very Solid"})
    );
    let after = generations(&team).unwrap();
    assert_eq!((after.len(), &after[..before.len()]), (11, &before[..]));
    assert_eq!(after[10]["pairs"], 2000);

    let mut page = ureq::get(format!("http://{}/tests/1", team.address))
        .call()
        .unwrap();
    let page = page.body_mut().read_to_string().unwrap();
    assert!(page.contains("id=\"generation-11\"") && page.contains(">Style</th>"));

    let sequel = format!(
        "{} --from 1 --iterations 2 {}",
        tune(&team.workspace),
        team.remote()
    );
    let sequel = team.workspace.json(&sequel);
    assert_eq!(sequel["extra_settings"]["method"], "genetic");
    assert_eq!(sequel["settings"]["goal"]["parameters"][1]["start"], 1.0);
}

#[test]
fn what_does_not_suit_the_method_is_refused_before_any_game() {
    let workspace = Workspace::new();
    let genetic = "--method genetic";
    for (lines, flags, complaint) in [
        (CHOICES, "", "line 1: a check or a combo has no slope"),
        (
            "Style, combo, Odd, Odd, Tame, Wild",
            genetic,
            "one of Wild, Very Solid, Odd",
        ),
        ("P0, check, true", genetic, "a whole number from 0 to 2000"),
        (
            "name, type, min, max, start\nP0, int, 0, 9, 9",
            "",
            "has min in column 3",
        ),
        (
            CHOICES,
            "--method genetic --population 7",
            "an even number from 4",
        ),
        (
            CHOICES,
            "--method genetic --spsa-gamma 0.2",
            "has no use for it",
        ),
        ("P0, int, 1, 0, 9", "--population 8", "has no use for it"),
        ("P0, int, 1, 0, 9", "--spsa-alpha 2", "a number from 0 to 1"),
    ] {
        workspace.write("params.txt", lines);
        let command = format!("{} --params params.txt {flags}", tune(&workspace));
        workspace.run(&command).with_code(2).saying(complaint);
    }
}
