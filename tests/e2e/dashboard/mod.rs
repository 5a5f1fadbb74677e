//! The pages and the JSON API, as the real binary serves them.

mod accounts;
mod api;
mod browser;
mod changes;
mod forge;
mod form_journeys;
mod frozen;
mod host;
mod http;
mod import;
mod journeys;
mod kinds;
mod library;
mod matrix;
mod new_tests;
mod pages;
mod play;
mod schema;
mod team_journeys;
mod teams;
mod user;
mod webhooks;

use std::process::Command;

pub use self::user::{PASSWORD, User};
use crate::support::scripted::{Quirk, Script};
use crate::support::{Running, Team, self_play, word};

/// Text that would run if a page took it for markup.
const MARKUP: &str = "<script>alert(1)</script>";

/// Submits a test between two copies of the engine, and does not wait for it.
fn submit(team: &Team, flags: &str) {
    let line = format!("test {} {} --detach {flags}", team.remote(), self_play());
    team.workspace.run(&line).with_code(0);
}

/// Plays a test between two copies of the engine. A worker must be running.
fn play(team: &Team, flags: &str) {
    let line = format!("test {} {} {flags}", team.remote(), self_play());
    team.workspace.run(&line).with_code(0);
}

/// Plays a test of 4 games in which dev crashes once. A worker must be running.
fn play_with_a_crash(team: &Team) {
    let script = Script::playing("f2f3 e7e5 g2g4 d8h4").saying(&[&format!("info string {MARKUP}")]);
    let base = script.install();
    let dev = script.with(Quirk::Exit).only_in_search(1).install();
    let book = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
    team.workspace.write("start.epd", book);
    let line = format!(
        "test {} --dev-cmd {} --base-cmd {} --book start.epd --tc 600+0 --games 4 --name {}",
        team.remote(),
        word(dev.program()),
        word(base.program()),
        word(MARKUP),
    );
    team.workspace.run(&line);
}

/// Commits all that is in the folder `project`, which becomes a repository if it is none.
fn commit_project(team: &Team) {
    for line in [
        "init -b main",
        "add .",
        "-c user.name=t -c user.email=t@example.org commit -m Start",
    ] {
        let mut git = Command::new("git");
        git.args(line.split(' '))
            .current_dir(team.workspace.path("project"));
        Running::start(git).finish().with_code(0);
    }
}

/// Submits an uncommitted edit of a project that does not build.
fn submit_an_edit(team: &Team) {
    let makefile = |rule: &str| {
        team.workspace
            .write("project/Makefile", format!("all:\n\t{rule}\n"))
    };
    makefile("false");
    commit_project(team);
    makefile(&format!("false # {MARKUP}"));
    let line = format!("test {} --repo project --depth 1 --detach", team.remote());
    team.workspace.run(&line).with_code(0);
}
