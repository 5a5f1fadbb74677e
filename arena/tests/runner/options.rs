//! What engines are sent for their options, and how their answers are taken.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use elomill_arena::{Engine, EngineConfig, EngineOption, Opening, Variant};

use crate::fixture::{PATIENT, config};

/// Starts an engine that has these `case` branches for its input, and has it search. Returns the
/// `setoption` lines that it got and its warnings, or why it was refused.
fn start(branches: &str, options: &[(&str, &str)]) -> Result<(String, Vec<String>), String> {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("engine");
    let script = format!(
        "#!/bin/sh
        : > log
        while read -r line; do
            case $line in setoption*) echo \"${{line#setoption name }}\" >> log; esac
            case $line in {branches} esac
            case $line in
            uci) echo option name Net type string default
                echo option name OwnBook type check default true; echo uciok;;
            isready) echo readyok;;
            go*) echo bestmove e2e4;;
            esac
        done"
    );
    fs::write(&program, script).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let named = |&(name, value): &(&str, &str)| EngineOption::named(name, value);
    let config = EngineConfig {
        options: options.iter().map(named).collect(),
        working_dir: folder.path().to_owned(),
        ..config(program)
    };
    let mut engine = Engine::start(&config, Variant::Standard, PATIENT).map_err(|error| {
        assert!(error.is_bad_option(), "{error}");
        error.without_path()
    })?;
    let limit = "D=1".parse().unwrap();
    engine.evaluate(&Opening::default(), limit).unwrap();
    let log = fs::read_to_string(folder.path().join("log")).unwrap();
    Ok((log, engine.warnings().collect()))
}

#[test]
fn an_engines_own_book_is_off_unless_the_user_sets_it() {
    assert_eq!(start("", &[]).unwrap().0, "OwnBook value false\n");
    let sent = start("", &[("ownbook", "true")]).unwrap().0;
    assert_eq!(sent, "OwnBook value true\n");
}

#[test]
fn an_error_in_answer_to_an_option_is_a_refusal_with_that_line() {
    for (words, then) in [
        ("error Cannot open missing.bin", ""),
        ("error Cannot open missing.bin", "; exit 1"),
        ("error The weights are too old", ""),
        ("error The weights are too old", "; exit 1"),
        ("Could not read missing.bin", ">&2"),
        ("No such option: Net", ""),
    ] {
        let branch = format!("*Net*) echo {words} {then};;");
        let refusal = start(&branch, &[("Net", "nets/missing.bin")]).unwrap_err();
        assert!(refusal.contains(&format!(": {words}")), "{refusal}");
    }
}

#[test]
fn a_complaint_that_the_users_options_did_not_cause_is_only_a_warning() {
    for (command, words, stream) in [
        ("isready", "error Cannot open book.bin", ""),
        ("uci", "cannot open new.bin", ""),
        ("uci", "cannot open new.bin", ">&2"),
        ("*OwnBook*", "error There is no book", ""),
        ("ucinewgame", "Error (unknown command): ucinewgame", ""),
    ] {
        let branch = format!("{command}) echo '{words}' {stream};;");
        let (_, warnings) = start(&branch, &[("Net", "nets/new.bin")]).unwrap();
        assert_eq!(warnings, [format!("says: {words}")]);
    }
}
