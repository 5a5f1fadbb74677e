//! `init`, `import`, `doctor` and `completions`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use super::toy::Toy;
use crate::support::scripted::{Quirk, Script};
use crate::support::{Running, Workspace, engine, word};

const OPENBENCH: &str = r#"{
    "private": false, "nps": 750000, "source": "https://example.com/toy",
    "build": { "path": "code", "compilers": ["clang>=99", "gcc>=4.0.0"], "cpuflags": [], "systems": ["Linux", "Darwin"] },
    "test_presets": {
        "default": {
            "base_branch": "main", "book_name": "famous.epd", "test_bounds": "[0.00, 3.00]",
            "test_confidence": "[0.1, 0.02]", "win_adj": "None"
        },
        "STC": { "both_time_control": "10.0+0.1", "workload_size": 32, "novelty": 1 },
        "Fixed Games": { "both_time_control": "N=1", "test_max_games": 2 }
    },
    "tune_presets": { "default": { "dev_time_control": "5.0+0.05" } }
}"#;

/// A toy engine in a folder of its own.
fn toy_in_code() -> Toy {
    let toy = Toy::in_c();
    toy.write("code/.keep", "");
    toy.git("mv Makefile toy.c nodes.h code");
    toy.commit("Move\n\nBench: 1000");
    toy
}

#[test]
fn init_finds_the_build_and_overwrites_nothing() {
    let toy = toy_in_code();
    assert_eq!(toy.benches(""), [1000, 1000]);
    toy.run("init").with_code(0);
    toy.write("other/Makefile", "");
    assert_eq!(toy.benches(""), [1000, 1000]);

    toy.write("elomill.toml", "# Mine\n");
    toy.run("init").with_code(2).saying("exists already");
    let kept = fs::read_to_string(toy.workspace.path("toy/elomill.toml"));
    assert_eq!(kept.unwrap(), "# Mine\n");
    toy.workspace
        .run("init")
        .with_code(2)
        .saying("git checkout");
}

#[test]
fn import_carries_over_the_build_and_the_presets_and_says_what_it_cannot() {
    let toy = toy_in_code();
    toy.workspace
        .write("Toy.json", format!("\u{feff}{OPENBENCH}"));
    let imported = toy.run("import ../Toy.json").with_code(0);
    imported
        .saying("put famous.epd")
        .saying("novelty = 1 was left out");

    let text = fs::read_to_string(toy.workspace.path("toy/elomill.toml")).unwrap();
    for part in [
        "reference-nps = 750000\n",
        "systems = \"linux, macos\"\n",
        "sprt = \"[0.00, 3.00]\"\nbeta = \"0.1\"\nalpha = \"0.02\"\nresign = \"off\"\n",
        "[presets.tune-stc]\ntc = \"5.0+0.05\"\n",
    ] {
        assert!(text.contains(part), "{part} is not in:\n{text}");
    }
    let test = toy.run("test --preset fixed-games --book ../start.epd --json");
    assert_eq!(test.with_code(0).json()["games"], 2);
}

#[test]
fn import_refuses_what_it_cannot_translate() {
    let toy = Toy::in_c();
    for (json, cause) in [
        ("{\n\"nps\": \"fast\"}".to_owned(), "line 2"),
        (OPENBENCH.replace("10.0+0.1", "soon"), "soon"),
        (OPENBENCH.replace("\"code\"", "\"../x\""), "leads out"),
    ] {
        toy.workspace.write("Toy.json", json);
        toy.run("import ../Toy.json").with_code(2).saying(cause);
        assert!(!toy.workspace.path("toy/elomill.toml").exists());
    }
}

fn finding<'a>(findings: &'a Value, check: &str) -> &'a Value {
    let mut all = findings.as_array().unwrap().iter();
    all.find(|finding| finding["check"] == check).unwrap()
}

#[test]
fn doctor_tells_a_missing_tool_from_one_that_is_there() {
    let workspace = Workspace::new();
    let findings = workspace.json("doctor");
    assert_eq!(finding(&findings, "make")["grade"], "ok");
    let folder = finding(&findings, "data")["detail"].as_str().unwrap();
    assert!(folder.ends_with("data"), "{folder}");
    let mut bare = workspace.command("doctor --json");
    bare.env("PATH", workspace.path("empty"));
    let findings = Running::start(bare).finish().with_code(0).json();
    for tool in ["make", "git"] {
        assert_eq!(finding(&findings, tool)["grade"], "warning");
    }
}

#[test]
fn doctor_tells_a_sound_engine_from_a_broken_one() {
    let workspace = Workspace::new();
    // The checks with a clock are left aside, since the machine may be busy.
    let sound = workspace
        .run(&format!("doctor {} --json", word(engine())))
        .json();
    for check in ["start", "options", "depth", "nodes", "chess960"] {
        assert_eq!(finding(&sound, check)["grade"], "ok", "{sound}");
    }

    let broken = Script::playing("a1a1 a1a1").with(Quirk::Exit).install();
    let line = format!("doctor {} --json", word(broken.program()));
    let findings = workspace.run(&line).with_code(1).json();
    assert_eq!(finding(&findings, "moves")["grade"], json!("problem"));
    let detail = finding(&findings, "depth")["detail"].as_str().unwrap();
    assert!(detail.contains("exit status: 7"), "{detail}");
    let missing = workspace.run("doctor ./none").with_code(1).stdout;
    assert!(missing.contains("cannot be started"), "{missing}");
    let folder = workspace.run("doctor .").with_code(1).stdout;
    assert!(folder.contains("is a folder"), "{folder}");
}

#[test]
fn doctor_finds_what_keeps_games_at_fixed_nodes_from_repeating() {
    let workspace = Workspace::new();
    for (nodes, verdict) in [
        ("90000", "repeats the search"),
        ("1700", "ignore `go nodes`"),
        ("$((90000 + endgames))", "differs from a new process's"),
    ] {
        let script = format!(
            r"#!/bin/sh
while read -r line; do
    case $line in
        uci) echo uciok ;;
        isready) echo readyok ;;
        *a5b5) move=g7h7 endgames=1 ;;
        *d4c5) move=e7c5 ;;
        position*) move=c8b8 ;;
        go*) echo info score cp 1 nodes {nodes}; echo bestmove $move ;;
    esac
done
"
        );
        let engine = workspace.write("engine", script);
        fs::set_permissions(engine, fs::Permissions::from_mode(0o755)).unwrap();
        let findings = workspace.run("doctor ./engine --json").json();
        let detail = finding(&findings, "nodes")["detail"].as_str().unwrap();
        assert!(detail.contains(verdict), "{detail}");
    }
}

#[test]
fn bash_completes_a_flag() {
    let workspace = Workspace::new();
    let script = workspace.run("completions bash").with_code(0).stdout;
    let typing = "COMP_WORDS=(elomill test --spr) COMP_CWORD=2\n\
                  _elomill elomill --spr test; echo \"${COMPREPLY[@]}\"";
    let mut bash = Command::new("bash");
    bash.arg(workspace.write("typing.sh", script + typing));
    assert_eq!(Running::start(bash).finish().stdout, "--sprt\n");
}
