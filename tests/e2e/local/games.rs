//! The settings of a test reach its games.

use std::path::Path;
use std::{env, fs};

use super::toy::START_POSITION;
use crate::dashboard::User;
use crate::support::scripted::Script;
use crate::support::{Team, Workspace, self_play, tags, word};

/// Plays a test of this repository's engine, and returns its games.
fn games(workspace: &Workspace, flags: &str) -> String {
    let test = workspace.json(&format!("test {} {flags}", self_play()));
    assert_eq!(test["faults"], serde_json::json!([]));
    workspace.run(&format!("pgn {}", test["id"])).stdout
}

#[test]
fn a_cap_on_moves_draws_pinned_games() {
    let workspace = Workspace::new();
    workspace.write("start.epd", START_POSITION);
    let pgn = games(
        &workspace,
        "--book start.epd --depth 1 --max-moves 3 --games 2 --pin",
    );
    assert_eq!(tags(&pgn, "PlyCount"), ["6", "6"]);
    assert_eq!(tags(&pgn, "Result"), ["1/2-1/2", "1/2-1/2"]);
}

#[test]
fn chess960_has_a_book_of_its_own() {
    let pgn = games(&Workspace::new(), "--chess960 --depth 2 --games 8");
    assert_eq!(tags(&pgn, "Variant"), ["Chess960"; 8]);
}

#[test]
fn double_chess960_castles_by_taking_the_rook() {
    let workspace = Workspace::new();
    workspace.write("960.epd", "rk6/p7/8/8/8/8/7P/5K1R w Ha -\n");
    let engine = Script::playing("f1h1 b8a8").install();
    let flags = format!(
        "--dev-cmd {0} --base-cmd {0} --book 960.epd --nodes 1 --games 2 --max-moves 1",
        word(engine.program())
    );
    let refused = workspace.run(&format!("test {flags}"));
    refused.with_code(2).saying("--chess960");

    assert_eq!(
        workspace.json(&format!("test {flags} --chess960"))["draws"],
        2
    );
    assert!(
        !engine
            .received("setoption name UCI_Chess960 value true")
            .is_empty()
    );
    let pgn = workspace.run("pgn 1").stdout;
    assert!(
        pgn.contains("1. O-O {") && pgn.contains(" O-O-O {"),
        "{pgn}"
    );
}

#[test]
fn odds_give_each_side_its_own_limit_and_options() {
    let workspace = Workspace::new();
    workspace.write("start.epd", START_POSITION);
    let [dev, base] = [(); 2].map(|()| Script::playing("e2e4 e7e5").install());
    let test = |odds| {
        workspace.json(&format!(
            "test --dev-cmd {} --base-cmd {} --book start.epd --games 2 --max-moves 1 {odds}",
            word(dev.program()),
            word(base.program())
        ))
    };

    test("--nodes 100 --base-nodes 50 --dev-option threads=2 --concurrency 1");
    assert_eq!(dev.received("go"), ["go nodes 100"; 2]);
    assert_eq!(base.received("go"), ["go nodes 50"; 2]);
    assert!(dev.received("setoption name Threads")[0].ends_with("value 2"));
    assert!(base.received("setoption name Threads")[0].ends_with("value 1"));

    test("--tc 600+2 --base-tc 300+1");
    assert_eq!(
        dev.received("go wtime")[0],
        "go wtime 600000 btime 300000 winc 2000 binc 1000"
    );
}

#[test]
#[ignore = "needs the Syzygy tables in ELOMILL_TEST_DATA"]
fn tablebases_end_a_game_for_the_worker_and_the_referee_alike() {
    let tables = Path::new(&env::var_os("ELOMILL_TEST_DATA").unwrap()).join("syzygy");
    let workspace = Workspace::new();
    workspace.write(
        "tables/KRvK.rtbw",
        fs::read(tables.join("KRvK.rtbw")).unwrap(),
    );
    workspace.write("capture.epd", "8/8/4k3/8/8/8/r7/R3K3 w - -\n");
    let pgn = games(
        &workspace,
        "--book capture.epd --depth 3 --games 2 --syzygy tables",
    );
    assert_eq!(tags(&pgn, "PlyCount"), ["1", "1"]);
    assert_eq!(tags(&pgn, "Result"), ["1-0", "1-0"]);
    assert_eq!(tags(&pgn, "Termination"), ["adjudication"; 2]);
    assert_readable_without_tables(workspace, &pgn);
}

#[test]
fn games_can_be_read_after_their_tablebases_have_moved() {
    let workspace = Workspace::new();
    // These games never reach an ending, so a table needs only its header and a possible size.
    workspace.write("tables/KRvK.rtbw", [0x71, 0xe8, 0x23, 0x5d].repeat(4));
    let pgn = games(
        &workspace,
        "--depth 1 --max-moves 3 --games 2 --syzygy tables",
    );
    assert_eq!(tags(&pgn, "Result"), ["1/2-1/2"; 2]);
    assert_readable_without_tables(workspace, &pgn);
}

fn assert_readable_without_tables(workspace: Workspace, pgn: &str) {
    let positions = workspace
        .run("export 1 --keep-captures")
        .with_code(0)
        .stdout;
    assert!(positions.contains(" | "));
    fs::rename(workspace.path("tables"), workspace.path("moved")).unwrap();
    assert_eq!(workspace.run("pgn 1").with_code(0).stdout, pgn);
    assert_eq!(
        workspace
            .run("export 1 --keep-captures")
            .with_code(0)
            .stdout,
        positions
    );
    let team = Team::on(workspace, "");
    let page = User::stranger(&team).page("/tests/1/games/1.2");
    assert!(page.contains("data-uci"));
}
