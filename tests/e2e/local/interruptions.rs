//! Commands that are stopped, killed, detached or run side by side.

use std::collections::HashSet;
use std::ffi::CStr;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::LazyLock;

use rustix::process::{Pid, Signal, WaitOptions, waitpid};
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::signal::unix::SignalKind;

use super::toy::START_POSITION;
use crate::support::scripted::{Quirk, Script};
use crate::support::{Gate, Running, Workspace, self_play, tags, wait_until, word};

const TWELVE_GAMES: &str = "--dev-depth 2 --base-depth 1 --max-moves 30 --games 12";

/// Starts a test and waits until its command has found or become the coordinator.
fn start(workspace: &Workspace, flags: &str) -> Running {
    let mut command = workspace.start(&format!("test {flags} --json"));
    command.wait_for("Dashboard: ");
    command
}

/// Starts test 1, and returns when it is held with four games counted.
fn start_and_hold(workspace: &Workspace, flags: &str) -> (Running, Gate) {
    let gate = Gate::after(4, workspace, "first");
    let command = start(workspace, &format!("{} {flags}", gate.flags()));
    wait_until("the games count", || workspace.json("show 1")["games"] == 4);
    (command, gate)
}

/// Asserts that `test` has the result of twelve games that nothing disturbed.
#[track_caller]
fn assert_undisturbed(test: &Value) {
    static CALM: LazyLock<Value> =
        LazyLock::new(|| Workspace::new().json(&format!("test {} {TWELVE_GAMES}", self_play())));
    for key in [
        "state",
        "games",
        "wins",
        "draws",
        "losses",
        "pentanomial",
        "crashes",
    ] {
        assert_eq!(test[key], CALM[key], "{key}");
    }
}

#[test]
fn ctrl_c_stops_a_test_and_resume_finishes_it() {
    let workspace = Workspace::new();
    let (command, gate) = start_and_hold(&workspace, TWELVE_GAMES);
    command.signal(Signal::INT);
    let stopped = command.finish().with_code(3).json();
    assert_eq!(stopped["state"], "stopped");
    assert_eq!(stopped["games"], 4);

    gate.open();
    assert_undisturbed(&workspace.json("resume 1"));
}

/// Under `nohup` a child would ignore the hang-up. A caught signal is reset for it instead.
fn let_hangups_through() {
    let catch = async { tokio::signal::unix::signal(SignalKind::hangup()).unwrap() };
    drop(Runtime::new().unwrap().block_on(catch));
}

#[test]
fn a_closed_terminal_stops_a_test_unless_it_is_under_nohup() {
    let_hangups_through();
    let workspace = Workspace::new();
    let (command, gate) = start_and_hold(&workspace, TWELVE_GAMES);
    command.signal(Signal::HUP);
    assert_eq!(command.finish().with_code(3).json()["state"], "stopped");

    let mut nohup = Command::new("nohup");
    nohup.args([env!("CARGO_BIN_EXE_elomill"), "resume", "--json", "--data"]);
    nohup
        .arg(workspace.path("data"))
        .env("ELOMILL_CONCURRENCY", "1");
    let mut command = Running::start(nohup);
    command.wait_for("Dashboard: ");
    wait_until("it lends one core", || {
        workspace.json("workers")[0]["cores"] == 1
    });
    command.signal(Signal::HUP);
    gate.open();
    assert_undisturbed(&command.finish().with_code(0).json());
}

/// The end of a terminal that its window holds, and the path of the other end.
#[expect(unsafe_code, reason = "the standard library has no terminals")]
fn open_terminal() -> (File, String) {
    let window = File::options().read(true).write(true).open("/dev/ptmx");
    let window = window.unwrap();
    let descriptor = window.as_raw_fd();
    // SAFETY: the descriptor is open, and no other test calls `ptsname`, whose buffer is shared.
    let path = unsafe {
        assert!(libc::grantpt(descriptor) == 0 && libc::unlockpt(descriptor) == 0);
        CStr::from_ptr(libc::ptsname(descriptor)).to_string_lossy()
    };
    (window, path.into_owned())
}

#[test]
fn a_terminal_that_can_no_longer_be_written_to_gives_3_and_the_games_are_saved() {
    let_hangups_through();
    let workspace = Workspace::new();
    let gate = Gate::after(4, &workspace, "engine");
    let (flags, (window, terminal)) = (gate.flags(), open_terminal());
    let line = format!("test {flags} {TWELVE_GAMES} --pgn games.pgn >{terminal}");
    let mut command = workspace.start_in_shell("", &line);
    command.wait_for("Dashboard: ");
    wait_until("the games count", || workspace.json("show 1")["games"] == 4);
    drop(window);
    command.signal(Signal::HUP);
    command.finish().with_code(3);
    let pgn = fs::read_to_string(workspace.path("games.pgn")).unwrap();
    assert_eq!(tags(&pgn, "Round").len(), 4);
}

#[test]
fn ctrl_z_frees_the_data_folder_and_fg_goes_on() {
    let workspace = Workspace::new();
    let gate = Gate::after(4, &workspace, "engine");
    let mut test = workspace.command(&format!("test {} {TWELVE_GAMES} --json", gate.flags()));
    // As a shell would. The system suspends no group that nobody could continue.
    test.process_group(0);
    let mut command = Running::start(test);
    command.wait_for("Dashboard: ");
    wait_until("the games count", || workspace.json("show 1")["games"] == 4);
    let suspend = |signal| {
        command.signal(signal);
        let id = Pid::from_raw(command.id().cast_signed());
        let (_, status) = waitpid(id, WaitOptions::UNTRACED).unwrap().unwrap();
        assert_eq!(status.stopping_signal(), Some(signal.as_raw()));
    };

    // This one cannot be caught, so the folder stays taken.
    suspend(Signal::STOP);
    workspace.run("list").with_code(3).saying("with `fg`");
    command.signal(Signal::CONT);
    for _ in 0..2 {
        suspend(Signal::TSTP);
        let test = &workspace.json("list")[0];
        assert!(test["games"] == 4 && test["state"] == "running", "{test}");
        command.signal(Signal::CONT);
    }
    gate.open();
    assert_undisturbed(&command.finish().with_code(0).json());
}

#[test]
fn a_killed_command_loses_no_counted_pair() {
    let workspace = Workspace::new();
    let (command, gate) = start_and_hold(&workspace, TWELVE_GAMES);
    let counted = workspace.run("pgn 1").stdout;
    drop(command);
    assert_eq!(workspace.run("pgn 1").stdout, counted);
    let list = workspace.run("list").saying("`elomill resume 1`");
    assert!(list.stdout.contains(" waiting "), "{list:?}");

    gate.open();
    assert_undisturbed(&workspace.json("resume 1"));
    assert!(workspace.run("pgn 1").stdout.starts_with(&counted));
}

#[test]
fn no_engine_outlives_its_command() {
    let_hangups_through();
    for signal in [Signal::INT, Signal::TERM, Signal::HUP, Signal::KILL] {
        let workspace = Workspace::new();
        workspace.write("start.epd", START_POSITION);
        let script = Script::playing("e2e4").with(Quirk::Silent).behind_a_shell();
        let engine = script.install();
        let program = word(engine.program());
        let flags = format!("--dev-cmd {program} --base-cmd {program} --book start.epd --tc 600");
        let command = start(&workspace, &flags);
        wait_until("it searches", || !engine.received("go").is_empty());
        command.signal(signal);
        command.finish();
        engine.assert_gone();
    }
}

#[test]
fn no_opening_repeats_before_the_book_is_used_up_even_across_a_kill() {
    let workspace = Workspace::new();
    let opening = |row| format!("4k3/pppppppp/8/8/8/8/{row}/4K3 w - -\n");
    workspace.write(
        "five.epd",
        ["P7", "1P6", "2P5", "3P4", "4P3"].map(opening).concat(),
    );
    let flags = "--book five.epd --movetime 1 --time-margin 600000 --max-moves 2 --games 14";
    let (command, gate) = start_and_hold(&workspace, flags);
    drop(command);
    gate.open();
    workspace.json("resume 1");

    let pgn = workspace.run("pgn 1").stdout;
    let openings = tags(&pgn, "FEN");
    assert_eq!(openings.len(), 14);
    assert!(openings.chunks(2).all(|pair| pair[0] == pair[1]));
    assert_eq!(openings[..10].iter().collect::<HashSet<_>>().len(), 5);
}

#[test]
fn stop_needs_the_token_that_only_the_user_can_read() {
    let workspace = Workspace::new();
    let (mut command, _gate) = start_and_hold(&workspace, TWELVE_GAMES);
    let token = fs::metadata(workspace.path("data/local.token")).unwrap();
    assert_eq!(token.permissions().mode() & 0o777, 0o600);

    let server = command.wait_for("Dashboard: ").replace("/tests/1", "");
    for token in ["", "--token wrong"] {
        let run = workspace.run(&format!("stop 1 --server {server} {token}"));
        run.with_code(2).saying("token");
    }
    assert_eq!(workspace.json("show 1")["state"], "running");

    assert_eq!(workspace.json("stop 1")["state"], "stopped");
    assert_eq!(command.finish().with_code(3).json()["games"], 4);
}

/// Starts a second test on the first one's coordinator. It cannot end before its gate opens.
fn join(workspace: &Workspace, first: &mut Running) -> (Running, Gate) {
    let gate = Gate::after(2, workspace, "second");
    let flags = format!("{} {TWELVE_GAMES} --priority -1", gate.flags());
    let mut second = start(workspace, &flags);
    let page = first.wait_for("Dashboard: ").replace("tests/1", "tests/2");
    assert_eq!(second.wait_for("Dashboard: "), page);
    (second, gate)
}

#[test]
fn a_second_command_joins_the_first_and_outlives_it() {
    let workspace = Workspace::new();
    let (mut first, first_gate) = start_and_hold(&workspace, TWELVE_GAMES);
    let (second, second_gate) = join(&workspace, &mut first);

    first_gate.open();
    assert_eq!(first.finish().with_code(0).json()["games"], 12);
    second_gate.open();
    assert_undisturbed(&second.finish().with_code(0).json());
}

#[test]
fn a_second_command_takes_over_when_the_first_is_killed() {
    let workspace = Workspace::new();
    let (mut first, first_gate) = start_and_hold(&workspace, TWELVE_GAMES);
    let (second, second_gate) = join(&workspace, &mut first);

    drop(first);
    second_gate.open();
    assert_undisturbed(&second.finish().with_code(0).json());
    first_gate.open();
    assert_undisturbed(&workspace.json("resume 1"));
}

#[test]
fn a_detached_test_goes_on_after_its_command() {
    let workspace = Workspace::new();
    let gate = Gate::after(4, &workspace, "engine");
    workspace.write("games.pgn", "; earlier\n");
    let line = format!(
        "test {} {TWELVE_GAMES} --detach --pgn games.pgn --pgn-append",
        gate.flags()
    );
    let run = workspace.run(&line);
    // Before any assertion, so that the background process ends whatever happens.
    gate.open();
    assert!(run.with_code(0).stdout.contains("`elomill show 1`"));

    wait_until("the games are written", || {
        let pgn = fs::read_to_string(workspace.path("games.pgn")).unwrap_or_default();
        tags(&pgn, "Round").len() == 12
    });
    let pgn = fs::read_to_string(workspace.path("games.pgn")).unwrap();
    assert!(pgn.starts_with("; earlier\n"), "{pgn}");
    assert_undisturbed(&workspace.json("show 1"));
}
