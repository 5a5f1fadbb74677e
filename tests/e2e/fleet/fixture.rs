//! Games that take next to no time, and ways to look at a coordinator.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::Team;

/// White mates with a1a8.
pub const BOOK: &str = "7k/8/6K1/8/8/8/8/R7 w - - 0 1\n";
pub const ENDLESS: &str = "--games 100000000";
pub const MATE: &str = "echo bestmove a1a8";

/// An engine for [`BOOK`] that runs this shell command when it is to move.
pub fn engine_that(searches: &str) -> String {
    format!(
        r#"#!/bin/sh
if [ "$1" = bench ]; then echo 7 nodes 1000 nps; exit; fi
while read -r command rest; do
    case $command in
        uci) echo uciok ;;
        isready) echo readyok ;;
        go) {searches} ;;
        quit) exit ;;
    esac
done
"#
    )
}

/// Submits a test of [`engine_that`] against itself, and does not wait for it.
pub fn submit(team: &Team, searches: &str, flags: &str) {
    let engine = team.workspace.write("engine", engine_that(searches));
    fs::set_permissions(engine, fs::Permissions::from_mode(0o755)).unwrap();
    team.workspace.write("book.epd", BOOK);
    let inputs = "--dev-cmd ./engine --base-cmd ./engine --book book.epd";
    let line = format!("test {inputs} {flags} --detach {}", team.remote());
    team.workspace.run(&line).with_code(0);
}

/// The counted pairs of a test as JSON.
pub fn pairs(test: &Value) -> u64 {
    test["games"].as_u64().unwrap() / 2
}

/// Waits until the first test is as `wanted`, and returns it.
#[track_caller]
pub fn test_when(team: &Team, wanted: impl Fn(&Value) -> bool) -> Value {
    let deadline = Instant::now() + Duration::from_mins(5);
    loop {
        let test = team.show(1);
        if wanted(&test) {
            return test;
        }
        let can_change = test["ended_at"].is_null() && Instant::now() < deadline;
        assert!(can_change, "it never came to that: {test:#}");
        sleep(Duration::from_millis(100));
    }
}

#[track_caller]
pub fn finished(team: &Team) -> Value {
    test_when(team, |test| test["state"] == "finished")
}

/// The value of one of the coordinator's metrics.
pub fn metric(team: &Team, name: &str) -> u64 {
    let mut socket = TcpStream::connect(&team.address).unwrap();
    socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    let mut text = String::new();
    socket.read_to_string(&mut text).unwrap();
    let prefix = format!("elomill_{name} ");
    let value = text.lines().find_map(|line| line.strip_prefix(&prefix));
    value.expect(&text).trim_end_matches(".0").parse().unwrap()
}

/// The bytes in the outbox of the worker with this name.
pub fn outbox_size(team: &Team, name: &str) -> u64 {
    let folder = team.workspace.path(name).join("worker/seats/0");
    let files = fs::read_dir(folder).unwrap().flatten();
    let outboxes = files.filter(|file| file.file_name().to_string_lossy().starts_with("outbox"));
    outboxes
        .flat_map(|file| file.metadata())
        .map(|file| file.len())
        .sum()
}
