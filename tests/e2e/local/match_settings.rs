//! The order of the book, restarts, resigning, tablebases, the PGN's extras, the log and PV checks.

use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value;

use super::toy::START_POSITION;
use crate::support::scripted::{Script, ScriptedEngine};
use crate::support::{Running, Team, Workspace, self_play, tags, word};

/// Two scripted engines that draw from the start position, and the flags for a pair between them.
fn shufflers(workspace: &Workspace, infos: [&str; 2]) -> ([ScriptedEngine; 2], String) {
    workspace.write("start.epd", START_POSITION);
    let moves = "g1f3 g8f6 f3g1 f6g8 ".repeat(2);
    let engines = infos.map(|info| Script::playing(&moves).saying(&[info]).install());
    let [dev, base] = engines.each_ref().map(|engine| word(engine.program()));
    let flags = format!("--dev-cmd {dev} --base-cmd {base} --book start.epd --games 2 --tc 600");
    (engines, flags)
}

fn read(workspace: &Workspace, name: &str) -> String {
    fs::read_to_string(workspace.path(name)).unwrap()
}

#[test]
fn a_book_is_taken_in_order_from_a_start_and_cut() {
    let workspace = Workspace::new();
    workspace.write(
        "book.pgn",
        "1. a3 a6 2. h3 *\n1. b3 b6 2. h3 *\n1. b3 b6 2. g3 *\n1. c3 c6 2. h3 *\n",
    );
    let line = format!(
        "test {} --depth 1 --max-moves 1 --book book.pgn --games 6 --pgn out.pgn",
        self_play()
    );
    let run = |flags| workspace.run(&format!("{line} {flags}"));
    run("--book-order Sequential --book-start 3 --book-plies 2")
        .with_code(0)
        .saying("leave 3 distinct");
    let pgn = read(&workspace, "out.pgn");
    let first_moves: Vec<_> = pgn
        .lines()
        .filter_map(|it| it.strip_prefix("1. ")?.get(..2))
        .collect();
    assert_eq!(first_moves, ["c3", "c3", "a3", "a3", "b3", "b3"]);
    assert_eq!(pgn.matches("{book}").count(), 12);
    let chain = format!(
        "test {} --depth 1 --max-moves 1 --games 2 --book-order sequential",
        self_play()
    );
    workspace
        .run(&chain)
        .with_code(2)
        .saying("a `book` of your own");
    let stages = workspace.run(&format!("{chain} --book book.pgn --then 'depth=1 games=2'"));
    stages.with_code(0).saying("no independent check");
    run("--book-start 5").with_code(2).saying("only 4 openings");
    run("--book-order sorted")
        .with_code(2)
        .saying("random, sequential");
}

#[test]
fn an_engine_resigns_alone_and_is_restarted_if_the_test_says_so() {
    let workspace = Workspace::new();
    let (engines, flags) = shufflers(&workspace, ["info score cp -700", "info score cp 0"]);
    let test = |more: &str| workspace.json(&format!("test {flags} {more}"));
    assert_eq!(test("--resign 'movecount=2 score=600'")["draws"], 2);
    let starts = engines[1].starts();
    let alone = test("--resign 'movecount=2 score=600 twosided=false' --restart");
    assert_eq!(alone["losses"], 2);
    assert_eq!(engines[1].starts(), 2 * starts + 1);
}

#[test]
fn the_pgn_has_its_extras_and_is_appended_to() {
    let workspace = Workspace::new();
    let info = "info depth 3 seldepth 9 score cp 5 nodes 77 pv a2a3 a7a6";
    let (_engines, flags) = shufflers(&workspace, [info; 2]);
    workspace.write("out.pgn", "; earlier");
    let line = format!("test {flags} --pgn out.pgn --pgn-append");
    workspace.json(&format!("{line} --pgn-extras pv,nodes,SelDepth,time-left"));
    workspace.json(&line);
    let pgn = read(&workspace, "out.pgn");
    assert!(
        pgn.starts_with("; earlier\n") && tags(&pgn, "Round").len() == 4,
        "{pgn}"
    );
    let text = pgn.replace('\n', " ");
    assert_eq!(
        text.matches("s, n=77, sd=9, pv=\"a2a3 a7a6\"}").count(),
        16,
        "{pgn}"
    );
    assert_eq!(text.matches(", tl=").count(), 16);
    assert_eq!(workspace.json("stats --pgn out.pgn")["pentanomial"][2], 2);
    let run = |more| workspace.run(&format!("test {flags} {more}")).with_code(2);
    run("--pgn-extras nps").saying("timeleft,nodes,seldepth,pv");
    run("--pgn-append").saying("needs a file");
}

#[test]
fn bad_variations_are_counted_logged_and_marked() {
    let workspace = Workspace::new();
    let (_engines, flags) = shufflers(&workspace, ["info score cp 0 pv a1a8", "info score cp 0"]);
    workspace
        .run(&format!("test {flags} --strict"))
        .with_code(0);
    let checked = workspace.run(&format!("test {flags} --check-pv --strict --pgn out.pgn"));
    let checked = checked.with_code(3).saying("2 for dev and 0 for base");
    checked.saying(
        "dev (engine) in round 1: its PV has the illegal move a1a8. In the position rnbqkbnr/",
    );
    assert_eq!(read(&workspace, "out.pgn").matches("a1a8}").count(), 8);
}

#[test]
fn the_log_has_every_line_of_each_engine() {
    let workspace = Workspace::new();
    let (engines, flags) = shufflers(
        &workspace,
        ["info string from dev", "info string from base"],
    );
    let script = read(&workspace, engines[0].program().to_str().unwrap());
    fs::write(
        engines[0].program(),
        script.replacen('\n', "\necho grumble >&2\n", 1),
    )
    .unwrap();
    workspace.json(&format!("test {flags} --log uci.log"));
    let log = read(&workspace, "uci.log");
    let lines = |side: &str, marker: &str| -> Vec<String> {
        let fields = log
            .lines()
            .map(|line| line.splitn(7, ' ').collect::<Vec<_>>());
        let own = fields.filter(|it| it[0].ends_with('Z') && it[3] == side && it[5] == marker);
        own.map(|it| it[6].to_owned()).collect()
    };
    assert_eq!(lines("base", ">"), engines[1].received(""));
    assert_eq!(
        lines("dev", "<")
            .iter()
            .filter(|it| it.ends_with("from dev"))
            .count(),
        8
    );
    assert_eq!(lines("dev", "!"), ["grumble"; 2]);

    let run = |more| workspace.run(&format!("test {flags} {more}"));
    run("--log start.epd")
        .with_code(2)
        .saying("would overwrite");
    run("--log same --pgn same")
        .with_code(2)
        .saying("would overwrite");
    run("--log uci.log --server 127.0.0.1:1 --token x")
        .with_code(2)
        .saying("without `server`");
    if cfg!(target_os = "linux") {
        run("--log /dev/full").with_code(3).saying("write the log");
    }
}

#[test]
#[ignore = "needs stockfish, Landlock, and the Syzygy tables in ELOMILL_TEST_DATA"]
fn only_a_worker_that_lends_tables_gets_a_test_that_needs_them() {
    let tables = PathBuf::from(env::var_os("ELOMILL_TEST_DATA").unwrap()).join("syzygy");
    let team = Team::start("");
    let workspace = &team.workspace;
    workspace.write("rook.epd", "4k3/8/8/8/8/8/8/R3K3 w - - 0 40\n");
    let engines = "--dev-cmd /usr/games/stockfish --base-cmd /usr/games/stockfish --skip-bench";
    let line = format!(
        "test {engines} --book rook.epd --depth 5 --games 2 --resign off {}",
        team.remote()
    );
    let _plain = team.worker("plain");
    let lend = format!(
        "worker --server {} --token {} --data lender",
        team.address, team.worker_token
    );
    let mut lender = workspace.command(&format!("{lend} --name lender"));
    lender
        .env("ELOMILL_SYZYGY", &tables)
        .env_remove("ELOMILL_NO_SANDBOX");
    let _lender = Running::start(lender);
    let games = |flags: &str| {
        let test: Value = workspace.json(&format!("{line} --pgn out.pgn {flags}"));
        assert_eq!(test["workers"][0]["name"], "lender");
        read(workspace, "out.pgn")
    };
    let adjudicated = games("--worker-syzygy 3");
    assert_eq!(adjudicated.matches("White wins by tablebase").count(), 2);
    assert!(!games("--worker-syzygy 3 --syzygy-results draws").contains("wins by tablebase"));
    // Each engine takes the rook in its turn. Only tables tell Stockfish that this wins.
    workspace.write("rook.epd", "4k3/8/8/8/8/8/r7/R3K3 w - - 0 40\n");
    let pgn = games("--engine-syzygy 3 --max-moves 1 --base-option SyzygyProbeLimit=0");
    let scores = pgn
        .split("Rxa2 {")
        .skip(1)
        .map(|it| it.split('/').next()?.parse().ok());
    let scores: Vec<f64> = scores.flatten().collect();
    assert!(scores[0] > 80.0 && scores[1] < 80.0, "{pgn}");

    workspace
        .run(&format!("{line} --syzygy-pieces 3"))
        .with_code(2)
        .saying("has none");
    workspace
        .run(&format!("{lend} --syzygy ."))
        .with_code(2)
        .saying("cannot lend");
}
