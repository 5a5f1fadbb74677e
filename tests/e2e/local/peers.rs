//! Other people's engines, runners and PGN readers.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Finished, Running, Workspace, repository, tags};

const STOCKFISH: &str = "/usr/games/stockfish";

/// Plays eight games with Stockfish as dev, and returns their file.
fn play(workspace: &Workspace, flags: &str) -> PathBuf {
    let line = format!("test --dev-cmd {STOCKFISH} {flags} --games 8 --seed 1 --pgn games.pgn");
    let test = workspace.json(&format!("{line} --concurrency 1"));
    assert_eq!(test["games"], 8);
    assert_eq!(test["faults"], serde_json::json!([]));
    workspace.path("games.pgn")
}

/// Runs a program that must have no complaint about `pgn`.
fn read(program: &str, arguments: &[&str], pgn: &Path) -> Finished {
    let mut command = Command::new(program);
    command.current_dir(repository()).args(arguments).arg(pgn);
    let run = Running::start(command).finish().with_code(0);
    assert_eq!(run.stderr, "");
    run
}

#[test]
#[ignore = "needs stockfish, ethereal-chess and pgn-extract in /usr/games"]
fn stockfish_plays_ethereal_and_pgn_extract_reads_the_games() {
    let workspace = Workspace::new();
    let pgn = play(&workspace, "--base-cmd /usr/games/ethereal-chess --depth 4");
    let games = read("/usr/games/pgn-extract", &["--quiet"], &pgn).stdout;
    assert_eq!(tags(&games, "Round").len(), 8);
}

#[test]
#[ignore = "needs /usr/games/stockfish, and python3 with python-chess 2"]
fn games_at_fixed_nodes_equal_those_of_python_chess() {
    let flags = "--dev-nodes 1000 --base-nodes 700 --resign off --draw off";
    for variant in ["", "--chess960"] {
        let workspace = Workspace::new();
        let pgn = play(
            &workspace,
            &format!("--base-cmd {STOCKFISH} {flags} {variant}"),
        );
        let replayed = read("python3", &["tests/e2e/local/replay.py", STOCKFISH], &pgn);
        assert_eq!(replayed.stdout, "same\n".repeat(8), "{variant}");
    }
}
