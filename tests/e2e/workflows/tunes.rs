//! `elomill tune`.

use serde_json::json;

use super::{QUICK, column, install};
use crate::support::{Team, Workspace, wait_until};

const PARAMETERS: &str = "Depth, int, 1, 1, 5, 2, 0.1\nMove Overhead, 7, 0, 50, 0, 0.002\n";

fn tuner() -> Workspace {
    let workspace = Workspace::new();
    install(&workspace, "engine", 1);
    workspace.write("params.txt", PARAMETERS);
    workspace
}

#[test]
fn a_tune_finds_that_deeper_is_better_and_the_next_stage_verifies_it() {
    let workspace = tuner();
    let then = "--then 'sprt=0,150 nodes=1 hash=1'";
    let chain = workspace.json(&format!(
        "tune --dev-cmd ./engine {QUICK} --params params.txt --iterations 60 {then}"
    ));
    assert_eq!(column(&chain, "/status"), json!(["finished", "passed"]));
    let depth = chain["params"]["Depth"].as_f64().unwrap();
    assert!(depth > 2.0, "{depth}");
    assert_eq!(chain["params"]["Move Overhead"], 7.0);
    assert_eq!(chain["members"][0]["test"]["elo"], json!(null));

    let engines = &chain["members"][1]["test"]["settings"]["engines"];
    let depth_of = |side: &str| {
        let mut options = engines[side]["options"].as_array().unwrap().iter();
        options.find(|option| option["name"] == "Depth").unwrap()["value"].clone()
    };
    assert_eq!(
        [depth_of("dev"), depth_of("base")],
        [depth.round().to_string(), "1".to_owned()]
    );
    let shown = workspace.run("show 2").with_code(0).stdout;
    assert!(
        shown.ends_with(&format!("\n\nDepth, {}\nMove Overhead, 7\n", depth.round())),
        "{shown}"
    );

    let next = workspace.json(&format!(
        "tune --dev-cmd ./engine {QUICK} --from 2 --games 2"
    ));
    assert_eq!(next["settings"]["goal"]["parameters"][0]["start"], depth);
    workspace
        .run("tune --dev-cmd ./engine --from 3")
        .with_code(2)
        .saying("test 3 is not a tune");
}

#[test]
fn a_restart_of_the_coordinator_loses_no_update() {
    let mut team = Team::start("");
    install(&team.workspace, "engine", 1);
    team.workspace.write("params.txt", PARAMETERS);
    let flags = format!(
        "{QUICK} --params params.txt --iterations 5000 {}",
        team.remote()
    );
    team.workspace
        .json(&format!("tune --dev-cmd ./engine {flags} --detach"));
    let worker = team.worker("rack");
    wait_until("the tune has moved", || {
        team.show(1)["params"]["Depth"].as_f64() > Some(1.3)
    });
    drop(worker);
    let before = team.workspace.json(&format!("stop 1 {}", team.remote()));

    team.kill();
    team.serve();
    // This has the board compute the values again from the pairs, and store them.
    let after = team
        .workspace
        .json(&format!("resume 1 --detach {}", team.remote()));
    if after["games"] == before["games"] {
        assert_eq!(after["params"], before["params"]);
    }
    assert!(after["params"]["Depth"].as_f64() > Some(1.2));
}

#[test]
fn bad_parameters_are_refused_with_their_line_before_any_game() {
    let workspace = tuner();
    for (lines, complaint) in [
        (
            "# Search\n\nDepth, int, 1, 1, 4, 0.5",
            "params.txt, line 3: it has 6 fields",
        ),
        (
            "Depth, 1, 1, 4, 1, 1\ndepth, 1, 1, 4, 1, 1",
            "line 2: depth is on line 1 already",
        ),
        ("Hash, 1, 1, 4, 1, 1", "line 1: Hash decides"),
        (
            "Depth;1;1;4,000;1;1",
            "line 1: max is \"4,000\", which is ambiguous",
        ),
        (
            "Name;Start;Min;Max;R_end;C_end\nDepth;1;1;4;1;1",
            "line 1: the heading has r_end in column 5, where c_end is read",
        ),
        (
            "# option type min max default c r\nDepth, int, 1, 1, 1, 1, 1",
            "line 1: the heading has min in column 3",
        ),
        (
            "# Keep min and max far apart\nParameter,Value,Min,Max,c_end,r_end,\nHash,1,1,4,1,1",
            "line 3: Hash decides",
        ),
        ("// nothing", "it has no parameters"),
        ("Depth, 1, 1, 4, 0, 1", "every parameter is frozen"),
        (
            "Depth, 1, 1, 4, 1, 1\nDepht, 1, 1, 4, 1, 1",
            "line 2 of the parameters: dev cannot play",
        ),
        ("Depht, 1, 1, 4, 1, 1", "did you mean \"Depth\"?"),
        ("Depth, 1, 1, 10, 1, 1", "a whole number from 1 to 9"),
        (
            "Depth, float, 1, 1, 4, 1, 1",
            "to \"1.0\"; give it a whole number",
        ),
    ] {
        workspace.write("params.txt", lines);
        workspace
            .run(&format!(
                "tune --dev-cmd ./engine {QUICK} --params params.txt"
            ))
            .with_code(2)
            .saying(complaint);
    }
    let tests = workspace.json("list");
    assert!(
        tests
            .as_array()
            .unwrap()
            .iter()
            .all(|test| test["games"] == 0)
    );

    workspace.write("params.txt", PARAMETERS);
    for (flags, complaint) in [
        ("", "`params`: it is missing"),
        ("--params params.txt --freeze Deep", "no parameter \"Deep\""),
        (
            "--params params.txt --sprt 0,5",
            "`elomill tune` has no use for it",
        ),
        ("--params params.txt --base-cmd /bin/sh", "`base-cmd`"),
    ] {
        workspace
            .run(&format!("tune --dev-cmd ./engine {flags}"))
            .with_code(2)
            .saying(complaint);
    }
}
