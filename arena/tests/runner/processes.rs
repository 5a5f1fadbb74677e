//! No process outlives its use.

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, thread};

use elomill_arena::signals::kill_child;
use elomill_arena::{Engine, PlayError, ProcessGroup, Variant};
use rustix::process::{Pid, getpgid};

use crate::fixture::{DEV_WINS_BOTH, Match, PATIENT, WINNING, config, outcomes};
use crate::scripted::{GENEROUS, Quirk, Script, wait_until};

fn stubborn() -> Script {
    let script = Script::playing(WINNING).with(Quirk::IgnoreQuit);
    script.behind_a_shell()
}

#[test]
fn a_wrapped_engine_that_ignores_quit_is_killed() {
    let game = Match::against_loser(&stubborn());
    let mut table = game.table();
    assert_eq!(outcomes(&game.play_at(&mut table).unwrap()), DEV_WINS_BOTH);
    drop(table);
    game.dev.assert_gone();
}

#[cfg(target_os = "linux")]
#[test]
fn an_engine_that_its_wrapper_runs_under_timeout_is_killed() {
    let engine = stubborn().install();
    let mut wrapper = Command::new("sh");
    wrapper
        .args(["-c", "echo uci | timeout 100 \"$0\"; exit"])
        .arg(engine.program());
    let group = ProcessGroup::spawn(wrapper.stdout(Stdio::null())).unwrap();
    wait_until("the engine runs", || engine.starts() == 1);
    drop(group);
    engine.assert_gone();
}

#[test]
fn an_abort_ends_a_search_or_a_start_and_gives_no_result() {
    for (quirk, stuck_at) in [
        (Quirk::Silent, "go"),
        (Quirk::Flood, "go"),
        (Quirk::NoUciok, "uci"),
    ] {
        let game = Match::against_loser(&Script::playing(WINNING).with(quirk));
        let abort = AtomicBool::new(false);
        let mut table = game.table();
        let result = thread::scope(|scope| {
            scope.spawn(|| {
                wait_until("it is stuck", || !game.dev.received(stuck_at).is_empty());
                abort.store(true, Ordering::Relaxed);
            });
            table.play_games([&game.opening; 2], game.limits, &abort)
        });
        assert!(matches!(result, Err(PlayError::Aborted)), "{result:?}");
        game.dev.assert_gone();
    }
}

/// Runs itself a second time, as the runner that is killed.
#[test]
fn nothing_survives_the_killing_of_the_runner() {
    const ENGINE: &str = "ELOMILL_TEST_DOOMED_ENGINE";
    if let Some(program) = env::var_os(ENGINE) {
        let _engine = Engine::start(&config(program.into()), Variant::Standard, PATIENT).unwrap();
        return thread::sleep(GENEROUS);
    }
    let engine = stubborn().install();
    let mut runner = Command::new(env::current_exe().unwrap())
        .arg("nothing_survives_the_killing_of_the_runner")
        .env(ENGINE, engine.program())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the engine runs", || !engine.received("isready").is_empty());
    kill_child(&mut runner).unwrap();
    engine.assert_gone();
}

#[test]
fn a_group_is_out_of_reach_of_the_terminal_and_can_be_killed_twice() {
    let mut group = ProcessGroup::spawn(Command::new("sleep").arg("60")).unwrap();
    let pid = Pid::from_child(group.child_mut());
    assert_ne!(getpgid(Some(pid)).unwrap(), getpgid(None).unwrap());
    group.kill();
    group.kill();
    assert_eq!(group.child_mut().wait().unwrap().code(), None);
}

#[cfg(target_os = "linux")]
#[test]
fn each_slot_is_pinned_to_a_core_of_its_own() {
    use elomill_arena::pin_current_thread;
    use rustix::thread::sched_getaffinity;

    let cores = sched_getaffinity(None).unwrap().count() as usize;
    let pin_and_spawn = |slot| {
        pin_current_thread(slot, 1).unwrap();
        let mut group = ProcessGroup::spawn(Command::new("sleep").arg("60")).unwrap();
        sched_getaffinity(Some(Pid::from_child(group.child_mut()))).unwrap()
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            let [first, last] = [0, cores - 1].map(pin_and_spawn);
            assert_eq!((first.count(), last.count()), (1, 1));
            assert_eq!(first == last, cores == 1);
            let error = pin_current_thread(cores, 1).unwrap_err();
            assert!(error.to_string().contains("lower the concurrency"));
        });
    });
    if cores == 1 {
        crate::skip::skip("it takes two cores to show that two slots get different ones");
    }
}
