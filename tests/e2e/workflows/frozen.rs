//! Files that change after a test is submitted, or that must reach another machine.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::local::toy::START_POSITION;
use crate::support::{Team, Workspace, wait_until};

const MATCH: &str = "test --dev-cmd bin/new --base-cmd bin/old --book start.epd --tc 600+0 \
                     --games 4 --concurrency 1";

/// Writes the engines of [`MATCH`], which run the commands `on_go` before each move.
fn install(workspace: &Workspace, on_go: &str) {
    let folder = workspace.path("").display().to_string();
    let script = include_str!("knight_engine.sh").replace("FOLDER/", &folder);
    for name in ["bin/new", "bin/old"] {
        let path = workspace.write(name, &script);
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    workspace.write("start.epd", START_POSITION);
    workspace.write("on-go", format!("{on_go}\ntrue"));
}

#[test]
fn a_rebuilt_executable_never_starts_in_a_test_or_after_its_resumption() {
    let workspace = Workspace::new();
    // The crash has dev started again in the middle of a pair.
    install(&workspace, "mv rebuilt new; exit");
    let rebuilt = workspace.write("bin/rebuilt", "#!/bin/sh\ntouch started");
    fs::set_permissions(rebuilt, fs::Permissions::from_mode(0o755)).unwrap();
    for line in [MATCH, "resume 1"] {
        let run = workspace.run(&format!("{line} --json")).with_code(3);
        let test = run.saying("bin/new has changed since the test").json();
        assert_eq!(test["games"], 0);
        assert!(!workspace.path("bin/started").exists());
    }

    install(&workspace, "touch new");
    assert_eq!(workspace.json("resume 1")["draws"], 4);
}

#[test]
fn a_file_in_an_option_is_found_from_where_it_was_typed_and_must_not_change() {
    let workspace = Workspace::new();
    install(&workspace, "");
    workspace.write("my.nnue", "first");
    let line = format!("{MATCH} --dev-option EvalFile=./my.nnue");
    assert_eq!(workspace.json(&line)["draws"], 4);
    let loaded = fs::read_to_string(workspace.path("loaded")).unwrap();
    assert!(loaded.starts_with("first"));

    install(&workspace, "printf other >../my.nnue");
    let run = workspace.run(&format!("{line} --json")).with_code(3);
    assert_eq!(run.saying("my.nnue has changed").json()["games"], 0);
}

#[test]
fn a_file_in_an_option_is_sent_to_the_workers() {
    let team = Team::start("");
    let workspace = &team.workspace;
    install(workspace, "");
    let network = workspace.write("my.nnue", "first");
    let remote = team.remote();
    workspace.json(&format!(
        "{MATCH} --dev-option EvalFile=./my.nnue {remote} --detach"
    ));
    fs::remove_file(network).unwrap();

    let _worker = team.worker("rack");
    wait_until("the test has ended", || !team.show(1)["ended_at"].is_null());
    let test = team.show(1);
    assert_eq!(test["draws"], 4, "{test}");
    let loaded = fs::read_to_string(workspace.path("loaded")).unwrap();
    assert!(loaded.starts_with("first"));
}
