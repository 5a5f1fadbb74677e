//! The two ways to call the stand-in for fastchess. Its own crate tests what it does.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::{fs, os::unix::fs::symlink};

use elomill_arena::signals::{Recipient, send_signal};
use rustix::process::Signal;

const ELOMILL: &str = env!("CARGO_BIN_EXE_elomill");

#[test]
fn a_name_that_starts_with_fastchess_is_enough() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("fastchess-ob");
    symlink(ELOMILL, &link).unwrap();
    let output = Command::new(link).arg("--version").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("fastchess alpha 1.8.2"));
}

#[test]
fn ctrl_c_saves_the_tournament_and_fails() {
    let folder = tempfile::tempdir().unwrap();
    // `cat` never says `uciok`.
    let line = "fastchess -engine cmd=cat -engine cmd=cat -each nodes=1 -startup-ms 60000";
    let mut command = Command::new(ELOMILL);
    command.args(line.split(' ')).current_dir(&folder);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(lines.any(|line| line == "Started game 1 of 4 (cat vs cat_2)"));

    send_signal(Recipient::child(&child), Some(Signal::INT)).unwrap();
    let rest: Vec<_> = lines.collect();
    assert!(
        rest[0].starts_with("Tournament was interrupted."),
        "{rest:?}"
    );
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert!(
        fs::read_to_string(folder.path().join("config.json"))
            .unwrap()
            .contains("cat vs cat_2")
    );
}

#[test]
fn a_schedule_that_would_mislead_is_named_on_the_standard_error() {
    let folder = tempfile::tempdir().unwrap();
    let warnings = |flags: &str| {
        let line = format!("fastchess{} {flags}", " -engine cmd=true".repeat(3));
        let mut command = Command::new(ELOMILL);
        let output = command.args(line.split(' ')).current_dir(&folder).output();
        String::from_utf8(output.unwrap().stderr).unwrap()
    };
    assert!(warnings("-each nodes=1 -rounds 2").contains("games will repeat"));
    assert!(warnings("-each tc=1 -games 1 -tournament gauntlet").contains("the same colours"));
    assert_eq!(warnings("-each tc=1 -games 1 -rounds 2"), "");
}
