//! Bad input gets its cause and remedy, exit status 2, and no counted game.

use super::toy::Toy;
use crate::support::{Running, Workspace, self_play};

#[test]
fn what_can_be_seen_at_once_is_refused_before_a_test_exists() {
    let toy = Toy::in_c();
    std::fs::create_dir_all(toy.workspace.path("data")).unwrap();
    toy.write_patch("stale.patch", "7", "8");
    toy.workspace.write("typo.toml", "name = 'x'\ngmes = 2\n");
    toy.workspace.write("illegal.pgn", "1. e4 e5 2. Ke3 *\n");
    toy.workspace.write("empty.epd", "");

    for (flags, cause, remedy) in [
        (
            "--dev mian",
            "no branch, tag or commit \"mian\"",
            "did you mean `main`?",
        ),
        (
            "--dev-patch ../stale.patch",
            "stale.patch does not apply",
            "git diff",
        ),
        (
            "--dev-cmd no-such-engine",
            "no program \"no-such-engine\"",
            "give its path",
        ),
        ("--dev-cmd nodes.h", "is not executable", "chmod +x"),
        ("../typo.toml", "typo.toml, line 2", "did you mean `games`?"),
        ("--gmes 2", "'--gmes'", "'--games'"),
        ("--dev-tc 10+", "\"10+\" is not a time control", "8+0.08"),
        ("--book ../illegal.pgn", "Ke3", "elomill book check"),
        (
            "--book ../empty.epd",
            "empty.epd is empty",
            "a FEN on each line",
        ),
        ("--book gone.epd", "the book gone.epd", "No such file"),
        (
            "--pgn gone/games.pgn",
            "cannot write gone/games.pgn",
            "No such file",
        ),
        ("--data nodes.h", "nodes.h is a file", "takes a folder"),
    ] {
        let run = toy.test(flags).with_code(2).saying(cause).saying(remedy);
        assert_eq!(run.stdout, "");
    }
    assert_eq!(toy.workspace.json("list"), serde_json::json!([]));
}

#[test]
fn what_the_worker_finds_ends_the_test_with_no_game() {
    let toy = Toy::in_c();
    toy.write_patch("broken.patch", "1000", "undeclared_count");

    for (flags, cause, remedy) in [
        (
            "--base-patch ../broken.patch",
            "base did not build",
            "undeclared_count",
        ),
        (
            "--dev-bench 999",
            "dev's bench gave 1000 nodes, but 999",
            "`Bench: 1000`",
        ),
    ] {
        let run = toy.test(flags).with_code(2).saying(remedy);
        assert_eq!(run.stderr.matches(cause).count(), 1, "{run:?}");
        assert_eq!(run.json()["state"], "error");
        assert_eq!(run.json()["games"], 0);
    }
    toy.run("resume")
        .with_code(2)
        .saying("Test 2 keeps the source");
    toy.run("pgn").with_code(0).saying("Test 2 has no games");
}

#[test]
fn a_commit_that_misstates_its_bench_is_not_played() {
    let toy = Toy::in_c();
    toy.set_nodes("2000");
    toy.commit("Go faster\n\nBench: 2001");
    let run = toy.test("--base HEAD~").with_code(2);
    assert_eq!(run.saying("2000 nodes, but 2001").json()["games"], 0);
}

#[test]
fn a_mistyped_option_is_met_with_the_right_name() {
    let line = format!("test {} --depth 1 --dev-option Hsah=2 --json", self_play());
    let run = Workspace::new().run(&line).with_code(2);
    let test = run
        .saying("no option \"Hsah\"; did you mean \"Hash\"?")
        .json();
    assert_eq!(test["games"], 0);
}

#[test]
fn every_command_on_a_test_says_when_there_is_none() {
    let workspace = Workspace::new();
    std::fs::create_dir(workspace.path("data")).unwrap();
    for command in ["show", "stop", "resume", "pgn"] {
        let run = workspace.run(&format!("{command} 9")).with_code(2);
        run.saying("there is no test 9; `elomill list`");
    }
    workspace.run("show").with_code(2).saying("no tests yet");
}

#[test]
fn a_mistyped_data_folder_is_refused_and_not_made() {
    let workspace = Workspace::new();
    for command in [
        "list",
        "show 1",
        "resume 1",
        "approve 1",
        "token list",
        "login",
        "backup copy",
    ] {
        let run = workspace.run(&format!("{command} --data srvv"));
        run.with_code(2).saying("there is no data folder srvv");
        assert!(!workspace.path("srvv").exists(), "{command}");
    }
}

#[test]
fn a_command_that_writes_names_the_default_folder() {
    let workspace = Workspace::new();
    for (line, is_named) in [
        ("token create --role worker", true),
        ("invite", true),
        ("approve 1", true),
        ("backup copy", true),
        ("list", false),
        ("invite --data copy", false),
    ] {
        let mut command = workspace.command(line);
        command
            .env_remove("ELOMILL_DATA")
            .env_remove("XDG_DATA_HOME");
        command.env("HOME", workspace.path("home"));
        let run = Running::start(command).finish();
        assert_eq!(
            run.stderr.contains("default data folder, /"),
            is_named,
            "{line}: {run:?}"
        );
    }
}

#[test]
fn words_from_other_tools_are_met_with_the_right_ones() {
    let workspace = Workspace::new();
    for (line, tip) in [
        ("run", "did you mean 'test'?"),
        ("status", "did you mean 'list'?"),
        ("test --bench 123", "did you mean '--dev-bench'?"),
        ("test --elo0=0", "did you mean '--sprt'?"),
        ("test -j4", "did you mean '--concurrency'?"),
        ("worker --threads 4", "did you mean '--concurrency'?"),
        ("stats 1", "`elomill show 1`"),
        ("stop last", "give the number of a test"),
    ] {
        let run = workspace.run(line).with_code(2).saying(tip);
        for guess in ["similar", "'-- ", "--detach"] {
            assert!(!run.stderr.contains(guess), "{run:?}");
        }
    }
}

#[test]
fn the_variable_for_concurrency_must_be_a_number() {
    let workspace = Workspace::new();
    let mut command = workspace.command("resume 1");
    command.env("ELOMILL_CONCURRENCY", "all");
    let run = Running::start(command).finish();
    run.with_code(2).saying("ELOMILL_CONCURRENCY is \"all\"");
}

#[test]
fn a_network_that_the_engine_cannot_load_is_not_played_without() {
    let line = format!(
        "test {} --nodes 1 --games 2 --dev-option EvalFile=lost.nnue",
        crate::support::self_play()
    );
    Workspace::new()
        .run(&line)
        .with_code(2)
        .saying("refused option \"EvalFile\"");
}
