//! Volunteers' machines: their memory, their steadiness, and how they get Elomill.

use std::os::unix::fs::PermissionsExt;
use std::{fs, thread::sleep, time::Duration};

use rustix::process::Signal;

use super::fixture::{BOOK, MATE, engine_that, submit, test_when};
use crate::dashboard::User;
use crate::support::{Running, Team, Workspace};

fn worker_with(team: &Team, flags: &str) -> Running {
    let (address, token) = (&team.address, &team.worker_token);
    let joining = format!("worker --server {address} --token {token} --data worker");
    team.workspace.start(&format!("{joining} {flags}"))
}

#[test]
fn the_memory_that_a_bench_uses_decides_how_many_games_fit() {
    let team = Team::start("");
    // `dd` holds its buffer for as long as the pipe is not read.
    let hungry = "dd if=/dev/zero bs=200M count=1 2>/dev/null | sleep 3; echo 7 nodes";
    let engine = engine_that(MATE).replace("echo 7 nodes", hungry);
    let engine = team.workspace.write("engine", engine);
    fs::set_permissions(engine, fs::Permissions::from_mode(0o755)).unwrap();
    team.workspace.write("book.epd", BOOK);
    let sides = "--dev-cmd ./engine --base-cmd ./engine --book book.epd";
    let line = format!("test {sides} --games 2 --nodes 1 {}", team.remote());

    let small = worker_with(&team, "--memory 400 --concurrency 2 --no-sandbox");
    let refused = team.workspace.run(&line).with_code(3);
    refused
        .saying("as their benches did")
        .saying("lends 400 MB");
    drop(small);

    let mut larger = worker_with(&team, "--memory 600 --concurrency 2 --no-sandbox");
    team.workspace.run(&line).with_code(0);
    larger.wait_for("memory and cores allow 1 of 2 games at once");
}

#[test]
fn a_worker_that_stalls_plays_only_the_tests_whose_clocks_can_bear_it() {
    let team = Team::start("");
    let mut worker = team.worker("jittery");
    worker.wait_for("no new work");
    for _ in 0..3 {
        worker.signal(Signal::STOP);
        sleep(Duration::from_millis(500));
        worker.signal(Signal::CONT);
        sleep(Duration::from_millis(300));
    }
    submit(&team, MATE, "--games 2 --tc 1+0.01");
    worker.wait_for("test 1 has a clock that bears stalls of 135 ms");
    let waiting = "the online workers that fit it stall too long for its clock";
    test_when(&team, |test| test["activity"]["waiting"] == waiting);
    submit(&team, MATE, "--games 2 --tc 600+0");
    let resumed = team.workspace.json(&format!("resume 2 {}", team.remote()));
    assert_eq!(resumed["games"], 2);
}

#[test]
fn the_join_page_gives_a_download_and_a_line_for_each_system() {
    let team = Team::start("--download-url https://example.org/v{version}/");
    let page = User::stranger(&team).page("/workers");
    let folder = concat!("https://example.org/v", env!("CARGO_PKG_VERSION"));
    let worker = format!(
        "elomill worker --server http://{} --token TOKEN",
        team.address
    );
    for line in [
        format!(
            "curl -fLo elomill {folder}/elomill-linux-x86_64 &#38;&#38; chmod +x elomill &#38;&#38; ./{worker}<"
        ),
        format!("{folder}/elomill-windows-x86_64.exe; if ($?) {{ .\\{worker} --no-sandbox }}<"),
        format!("href=\"{folder}/elomill-macos-aarch64\""),
    ] {
        assert!(page.contains(&line), "{line} is not in:\n{page}");
    }
    let unsafe_to_paste = "serve --listen 127.0.0.1:0 --download-url https://example.org/a;b";
    let refused = Workspace::new().run(unsafe_to_paste).with_code(2);
    refused.saying("special character");
}
