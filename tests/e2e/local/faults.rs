//! Engines that fail, and what the user is told.

use std::process::Command;

use super::toy::START_POSITION;
use crate::support::scripted::{Quirk, Script, ScriptedEngine};
use crate::support::{Finished, Running, Workspace, tags, word};

fn shuffling() -> Script {
    Script::playing("g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8")
}

/// Plays `dev` against an engine that behaves, from the start position.
fn play(workspace: &Workspace, dev: &ScriptedEngine, flags: &str) -> Finished {
    workspace.write("start.epd", START_POSITION);
    let base = shuffling().install();
    workspace.run(&format!(
        "test --dev-cmd {} --base-cmd {} --book start.epd --concurrency 1 {flags}",
        word(dev.program()),
        word(base.program())
    ))
}

#[track_caller]
fn assert_shows(workspace: &Workspace, texts: &[&str]) -> String {
    let shown = workspace.run("show 1").with_code(0).stdout;
    for text in texts {
        assert!(shown.contains(text), "{text:?} is not in:\n{shown}");
    }
    shown
}

#[test]
fn a_rare_crash_loses_its_game_and_keeps_its_evidence() {
    let workspace = Workspace::new();
    let dev = shuffling().with(Quirk::Exit).only_in_search(2).install();
    play(&workspace, &dev, "--tc 600 --games 6")
        .with_code(0)
        .saying("failed in 1 of 6 games (crash: 1); `elomill show 1`");

    assert_shows(
        &workspace,
        &[
            "crash of dev in round 1",
            "exit status: 7",
            "out of cheese",
            "> position startpos moves g1f3 g8f6\n",
            "W: 0 L: 1 D: 5",
        ],
    );
    let pgn = workspace.run("pgn 1").stdout;
    assert_eq!(tags(&pgn, "Termination")[..2], ["abandoned", "normal"]);
}

#[test]
fn a_crash_in_one_of_two_games_is_a_warning_which_strict_obeys() {
    let dev = shuffling().with(Quirk::Exit).only_in_search(2).install();
    let run = play(
        &Workspace::new(),
        &dev,
        "--tc 600 --games 2 --strict --json",
    );
    let test = run.with_code(3).json();
    assert_eq!(test["state"], "finished");
    let warning = test["warnings"][0].as_str().unwrap();
    assert!(warning.starts_with("An engine failed in 1 of 2 games (crash: 1)"));
}

#[test]
fn an_engine_that_always_crashes_gives_an_error_and_a_command_that_repeats_it() {
    let workspace = Workspace::new();
    let dev = shuffling().with(Quirk::Exit).install();
    let run = play(&workspace, &dev, "--tc 600 --json").with_code(3);
    let test = run
        .saying("out of cheese")
        .saying("says nothing about strength")
        .json();
    assert_eq!(test["state"], "error");
    assert!(test["elo"].is_null() && test["llr"].is_null());

    let shown = assert_shows(&workspace, &["More of the same"]);
    assert!(!shown.contains("Elo   |"));
    let (_, rest) = shown.split_once("to replay it:\n").unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", rest.lines().next().unwrap()]);
    Running::start(shell)
        .finish()
        .saying("out of cheese\nexit status 7");
}

#[test]
fn each_kind_of_fault_is_counted_and_shown_as_what_it_is() {
    let silent = shuffling().with(Quirk::Silent);
    for (script, flags, key, headline) in [
        (
            Script::playing("e2e5 e7e4"),
            "--nodes 1",
            "illegal_moves",
            "illegal move of dev",
        ),
        (
            silent.clone(),
            "--dev-tc 0.01 --base-tc 600",
            "time_losses",
            "time loss of dev",
        ),
        (
            silent,
            "--dev-nodes 1 --base-tc 600 --move-timeout 0.1",
            "stalls",
            "stall of dev",
        ),
    ] {
        let workspace = Workspace::new();
        let run = play(
            &workspace,
            &script.install(),
            &format!("{flags} --games 2 --json"),
        );
        assert_eq!(run.with_code(0).json()[key], 2, "{key}");
        assert_shows(&workspace, &[headline, "> go ", "to replay it:"]);
    }
}

#[test]
fn an_engine_that_never_starts_gives_an_error_and_no_game() {
    let dev = shuffling().with(Quirk::NoUciok).install();
    let run = play(&Workspace::new(), &dev, "--startup-timeout 0.2 --json");
    let test = run
        .with_code(3)
        .saying("did not start")
        .saying("uciok")
        .json();
    assert_eq!(test["games"], 0);
}
