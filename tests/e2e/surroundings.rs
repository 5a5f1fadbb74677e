//! What an engine from source finds around it: variables, files and options.

use std::process::Command;

use crate::local::toy::Toy;
use crate::support::{Finished, Gate, Running, Team, wait_until, word};

/// Its bench is the sum of three files, and it plays only if that is the same in a game. It
/// writes logs, and with the option `Learn` it changes one of the files.
pub const ENGINE: &str = r#"#!/bin/sh
nodes=$(($(cat weights.txt) + $(cat "${0%/*}/weights.txt") + $(cat made/level)))
[ ! -e log ] && [ ! -e "${0%/*}/own-log" ] && echo > log || exit 1
echo > "${0%/*}/own-log" # The sandbox refuses this.
[ "$1" = bench ] && exec echo $nodes nodes 1000 nps
[ $nodes -gt 2000 ] || exit 1
while read -r line; do
    case $line in
    uci) echo option name Hash type spin default 64 min 32 max 64
        echo option name Learn type button
        echo option name Backend type string default; echo uciok;;
    *Learn) learns=1;;
    *Backend*) echo "error Cannot use ${line#*value }";;
    isready) echo readyok;;
    position*) set -- ${line#*startpos} ;;
    go*) [ $learns ] && echo 5000 > weights.txt
        set -- g1f3 g8f6 f3g1 f6g8 $(($# > 0 ? ($# - 1) % 4 : 0)); shift $5; echo bestmove $1;;
    esac
done
"#;
pub const MAKEFILE: &str =
    "LEVEL ?= 1\nall:\n\tmkdir made; echo $(LEVEL) > made/level; cp engine.sh $(EXE)\n";

fn toy() -> Toy {
    let toy = Toy::in_c();
    toy.write("engine.sh", ENGINE);
    toy.write("Makefile", MAKEFILE);
    toy.write("weights.txt", "1000");
    toy.commit("Read files");
    toy
}

fn run_with(toy: &Toy, variables: &[(&str, &str)], line: &str) -> Finished {
    let terms = "--book ../start.epd --nodes 1 --games 2";
    let mut command = toy.workspace.command(&format!("{line} {terms}"));
    command.current_dir(toy.workspace.path("toy"));
    command.envs(variables.iter().copied());
    Running::start(command).finish().with_code(0)
}

#[test]
fn a_build_is_used_again_only_under_the_same_variables() {
    let toy = toy();
    let cache = toy.workspace.path("data/worker/cache");
    let test = |variables: &[_]| {
        let bench = run_with(&toy, variables, "test --json").json()["bench"]["dev"].clone();
        (bench, cache.read_dir().unwrap().count())
    };
    // The cache also has the book and the source.
    assert_eq!(test(&[("LEVEL", "3")]), (2003.into(), 3));
    assert_eq!(test(&[]), (2001.into(), 4));
    let another_terminal = [("LEVEL", "3"), ("SHLVL", "9"), ("TMUX_PANE", "%7")];
    assert_eq!(test(&another_terminal), (2003.into(), 4));
}

#[test]
fn a_command_warns_if_its_variables_will_not_reach_the_build() {
    let toy = toy();
    let workspace = &toy.workspace;
    let gate = Gate::after(0, workspace, "gate");
    let _holder = workspace.start(&format!("test {} --nodes 1 --games 2", gate.flags()));
    wait_until("the first test plays", || {
        workspace.path("gate.games").exists()
    });
    let mut command = workspace.command("test --repo toy --nodes 1 --games 2");
    command.env("LEVEL", "3");
    let mut second = Running::start(command);
    second.wait_for("Dashboard: ");
    let differ = "its environment variables differ";
    assert!(second.stderr().contains(differ));
    assert!(
        workspace.json("show 2")["warnings"]
            .to_string()
            .contains(differ)
    );
}

#[test]
fn a_test_that_goes_on_under_other_variables_gets_a_warning_that_names_them() {
    let toy = toy();
    let workspace = &toy.workspace;
    workspace.write("three.pgn", "Nf3\nNf3 Nf6\nNf3 Nf6 Ng1\n");
    let run = |line: &str, variables: &[(&str, &str)]| {
        let mut command = workspace.command(&format!("{line} --strict"));
        command.envs(variables.iter().copied());
        Running::start(command).finish()
    };
    let test = "test --repo toy --book three.pgn --hash 32 --nodes 1 --games 2";
    run(test, &[("SPEED", "3"), ("KEPT", "1")]).with_code(0);
    let another_terminal = [("SPEED", "3"), ("KEPT", "1"), ("SHLVL", "9")];
    run("extend 1 --games 4", &another_terminal).with_code(0);
    let other = run("extend 1 --games 6", &[("NEW", "1"), ("KEPT", "1")]);
    let told = other.with_code(3).stderr;
    assert!(told.contains(r#"began with: "NEW", "SPEED";"#), "{told}");
}

#[test]
fn a_history_reuses_a_result_only_under_the_same_variables() {
    let toy = toy();
    toy.write("weights.txt", "2000");
    toy.commit("Train");
    let tests_after = |variables: &[_]| {
        run_with(&toy, variables, "history HEAD~..HEAD");
        toy.workspace.json("list").as_array().unwrap().len()
    };
    assert_eq!(tests_after(&[("LEVEL", "3")]), 1);
    assert_eq!(tests_after(&[("LEVEL", "3"), ("SHLVL", "9")]), 1);
    assert_eq!(tests_after(&[]), 2);
}

#[test]
fn an_engine_finds_its_files_and_cannot_change_them_unnoticed() {
    let toy = toy();
    assert_eq!(toy.benches(""), [2001, 2001]);
    let test = toy.test("--dev-option Learn").with_code(3).json();
    assert_eq!(test["games"], 0);
    let reason = test["reason"].as_str().unwrap();
    assert!(reason.contains("`weights.txt` was changed"), "{reason}");
    assert_eq!(toy.benches(""), [2001, 2001]);
}

#[test]
fn a_value_with_settings_in_it_arrives_whole_and_the_engines_refusal_is_quoted() {
    let test = toy().test("--dev-option Backend=kind=cpu,lanes=2");
    let test = test.with_code(2).json();
    let reason = test["reason"].as_str().unwrap();
    assert!(
        reason.contains("error Cannot use kind=cpu,lanes=2"),
        "{reason}"
    );
}

#[test]
fn a_remote_worker_fits_a_default_with_a_warning_but_refuses_the_users_value() {
    let (toy, team) = (toy(), Team::start(""));
    let _worker = team.worker("remote");
    let book = word(toy.workspace.path("start.epd"));
    let line = format!("test --book {book} --nodes 1 --games 2 {}", team.remote());
    let warning = "dev does not take the default Hash=16, so it plays with 32";
    toy.run(&line).with_code(0).saying(warning);
    let test = toy
        .run(&format!("{line} --hash 16 --json"))
        .with_code(2)
        .json();
    let reason = test["reason"].as_str().unwrap();
    assert!(reason.contains("a whole number from 32 to 64"), "{reason}");
}

#[test]
fn an_earlier_cargo_build_in_the_working_tree_is_not_played() {
    let toy = Toy::in_rust();
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "--target-dir", "target"]);
    cargo.current_dir(toy.workspace.path("toy"));
    Running::start(cargo).finish().with_code(0);
    let source = include_str!("local/toy_engine.rs").replace("4242", "5151");
    toy.write("src/main.rs", &source);
    assert_eq!(toy.benches(""), [5151, 4242]);
}
