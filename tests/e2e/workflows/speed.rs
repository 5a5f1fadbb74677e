//! `elomill speed`. The differences are so large that no load on the machine hides them.

use std::process::Command;

use serde_json::json;

use super::column;
use crate::support::{Running, Team, Workspace};

/// Each name with the work of its start, that of its search, and its nodes.
const ENGINES: [(&str, [u32; 3]); 3] = [
    ("slow", [0, 200, 7]),
    ("fast", [150, 100, 7]),
    ("other", [0, 1, 8]),
];

fn install(workspace: &Workspace) {
    let source = workspace.write("engine.c", include_str!("busy_engine.c"));
    for (name, [start, search, nodes]) in ENGINES {
        let defines = format!("-O1 -DSTART={start} -DSEARCH={search} -DNODES={nodes} -o");
        let mut compile = Command::new("cc");
        compile.args(defines.split(' '));
        compile.arg(workspace.path(name)).arg(&source);
        Running::start(compile).finish().with_code(0);
    }
}

#[test]
fn a_faster_search_is_found_although_its_start_is_slower() {
    let workspace = Workspace::new();
    install(&workspace);
    let test = workspace.json("speed --dev-cmd ./fast --base-cmd ./slow --seconds 2");
    let speedup = test["speedup_percent"].as_f64().unwrap();
    assert!((40.0..300.0).contains(&speedup), "{test}");
    assert!(test["error95_percent"].as_f64() > Some(0.0));
    assert!(test["speedup_elo"].as_f64() > Some(70.0));
    assert_eq!(
        (&test["state"], &test["games"]),
        (&json!("finished"), &json!(0))
    );
    let shown = workspace.run("show 1").with_code(0).stdout;
    assert!(shown.contains("Dev is faster.\n\nSpeed | +"), "{shown}");
}

#[test]
fn on_the_fleet_it_gates_a_chain_and_names_the_processor() {
    let team = Team::start("");
    install(&team.workspace);
    let _workers = [team.worker("rack"), team.worker("desk")];
    let chain = |dev, base| {
        let engines = format!("--dev-cmd ./{dev} --base-cmd ./{base} {}", team.remote());
        let command = format!("speed {engines} --seconds 1 --then 'speed seconds=1' --json");
        team.workspace.run(&command)
    };
    let passed = chain("fast", "slow").with_code(0).json();
    assert_eq!(column(&passed, "/status"), json!(["finished", "finished"]));
    let timings = passed["members"][1]["test"]["timings"].as_array().unwrap();
    assert_eq!(timings.len(), 1, "both workers have the same processor");

    let mut page = ureq::get(format!("http://{}/tests/3", team.address))
        .call()
        .unwrap();
    let page = page.body_mut().read_to_string().unwrap();
    assert!(page.contains("id=\"timings\"") && page.contains("Dev is faster"));

    let failed = chain("slow", "fast").with_code(1).json();
    assert_eq!(column(&failed, "/status"), json!(["failed", "not played"]));
}

#[test]
fn what_is_no_pure_change_of_speed_is_refused() {
    let workspace = Workspace::new();
    install(&workspace);
    for (flags, complaint) in [
        (
            "--dev-cmd ./other",
            "searches 8 nodes in its bench and base 7",
        ),
        ("--dev-cmd /bin/true", "has no bench to time"),
        ("--dev-cmd ./fast --dev-bench 9", "but 9 were expected"),
        ("--dev-cmd ./fast --dev-option A=1", "different UCI options"),
        ("--dev-cmd ./fast --skip-bench", "cannot be skipped"),
        ("--dev-cmd ./fast --seconds 3601", "3600 seconds at most"),
        ("--dev-cmd ./fast --sprt 0,5", "has no use for it"),
    ] {
        let refusal = workspace.run(&format!("speed --base-cmd ./slow {flags}"));
        refusal.with_code(2).saying(complaint);
    }
}

#[test]
fn a_test_suggests_it_only_if_the_benches_are_equal() {
    let workspace = Workspace::new();
    install(&workspace);
    for (dev, is_equal) in [("fast", true), ("other", false)] {
        let flags = "--base-cmd ./slow --base-bench 7 --nodes 1 --games 2 --json";
        let test = workspace
            .run(&format!("test --dev-cmd ./{dev} {flags}"))
            .json();
        assert_eq!(
            test["events"].to_string().contains("`elomill speed`"),
            is_equal
        );
    }
}
