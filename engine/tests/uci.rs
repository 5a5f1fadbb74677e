//! The real binary, over its standard streams.

mod support;

use std::{collections::HashSet, process::Command};

use elomill_engine::eval::nnue::Network;
use support::{BINARY, Engine, last_value};

const MATE_IN_ONE: &str = "position fen 7k/8/6K1/8/8/8/8/R7 w - - 0 1";

impl Engine {
    /// The bench after this option is set.
    fn bench_with(&mut self, name: &str, value: &str) -> u64 {
        let answer = self.ask(
            &format!("setoption name {name} value {value}\nbench 8"),
            " nps\n",
        );
        answer.split(' ').next().unwrap().parse().expect(&answer)
    }

    /// The moves and scores of a game against itself at fixed nodes.
    fn play_game(&mut self) -> (String, Vec<String>) {
        self.send("ucinewgame");
        let (mut moves, mut scores) = (String::new(), Vec::new());
        for _ in 0..20 {
            let answer = self.ask(
                &format!("position startpos moves {moves}\ngo nodes 3000"),
                "bestmove",
            );
            moves = format!("{moves} {}", last_value(&answer, "bestmove"));
            scores.push(last_value(&answer, "cp"));
        }
        (moves, scores)
    }
}

#[test]
fn every_declared_option_can_be_set_in_any_case() {
    let mut engine = Engine::start();
    let declared = engine.ask("uci", "uciok");
    for (name, value) in [
        ("Hash", "value 2"),
        ("Threads", "value 2"),
        ("MultiPV", "value 3"),
        ("razoring_margin", "value 100"),
        ("Clear Hash", ""),
        ("Move Overhead", "value 0"),
        ("EvalFile", "value <empty>"),
        ("Use NNUE", "value false"),
        ("Use AVX2", "value false"),
        ("Without", "value nullmove"),
        ("Search", "value mcts"),
        ("Level", "value club"),
        ("Temperature", "value 50"),
        ("Seed", "value 0"),
        ("PolicyFile", "value <empty>"),
        ("Ponder", "value true"),
        ("UCI_Chess960", "value False"),
    ] {
        assert!(
            declared.contains(&format!("option name {name} type ")),
            "{name}"
        );
        let commands = format!(
            "setoption  name\t{} {value}\r\nisready",
            name.to_lowercase()
        );
        assert_eq!(engine.ask(&commands, "readyok"), "readyok\n");
    }
}

#[test]
fn castling_is_written_as_the_chess960_option_says() {
    let mut engine = Engine::start();
    engine.send("position fen 4k3/8/8/8/8/8/8/4K2R w K - 0 1");
    assert_eq!(engine.best_move("go searchmoves e1g1 depth 2"), "e1g1");
    engine.send("setoption name UCI_Chess960 value true");
    assert_eq!(engine.best_move("go depth 2 searchmoves e1h1"), "e1h1");
}

#[test]
fn every_kind_of_limit_ends_in_a_move() {
    let mut engine = Engine::start();
    engine.send("position startpos moves e2e4");
    for limit in [
        "depth 0",
        "nodes 1",
        "mate 1",
        "movetime 20",
        "wtime 1000 btime -70",
        "wtime 9999999 btime 100 winc 9999999 binc 10",
        "wtime 50 btime 50 movestogo 0",
        "depth 2 btime 99999999999999999999 binc 99999999999999999999",
        "depth 2 searchmoves e2e4",
    ] {
        let best = engine.best_move(&format!("go {limit}"));
        let check =
            format!("position startpos moves e2e4 {best}\nposition startpos moves e2e4\nisready");
        assert_eq!(engine.ask(&check, "readyok"), "readyok\n", "{limit}");
    }
}

#[test]
fn a_running_search_hears_isready_and_stop() {
    let mut engine = Engine::start();
    assert!(
        !engine
            .ask("go depth 99\nisready", "readyok")
            .contains("bestmove")
    );
    assert_eq!(engine.best_move("stop").len(), 4);
}

#[test]
fn the_move_is_held_back_until_it_is_asked_for() {
    let mut engine = Engine::start();
    engine.send(MATE_IN_ONE);
    for (go, release) in [
        ("infinite", "stop"),
        ("ponder wtime 0", "stop"),
        ("ponder wtime 0", "ponderhit"),
    ] {
        engine.ask(&format!("go {go} depth 5"), "info depth 5");
        assert_eq!(engine.ask("isready", "readyok"), "readyok\n");
        assert_eq!(engine.best_move(release), "a1a8");
    }
}

#[test]
fn quit_and_the_end_of_input_end_an_endless_search() {
    for commands in [
        "go infinite",
        "go ponder wtime 1000",
        "go",
        "go depth 99\nquit",
    ] {
        let mut engine = Engine::start();
        engine.send(commands);
        assert!(engine.process.wait().unwrap().success(), "{commands}");
    }
}

#[test]
fn bad_input_is_explained_and_changes_nothing() {
    let mut engine = Engine::start();
    engine.send(MATE_IN_ONE);
    for (command, cause) in [
        (&b"\xff\xfe\0"[..], "unknown command"),
        (b"position", "expected: position"),
        (b"position fen 8/8/8/8/8/8/8/8 w - -", "one king"),
        (b"position startpos moves e2e4 e2e4", "not a legal move"),
        ("position startpos moves eé4".as_bytes(), "not a legal move"),
        (b"setoption", "expected: setoption"),
        (b"setoption name Hsah value 1", "no option \"Hsah\""),
        (b"setoption name Hash value -1", "from 1 to 65536"),
        (b"setoption name Threads value 0", "from 1 to 1024"),
        (b"setoption name null_move_lead value 0", "from 50 to 400"),
        (
            b"setoption name EvalFile value nowhere.nnue",
            "cannot be read",
        ),
        (b"setoption name EvalFile value Cargo.toml", "not a network"),
        (b"setoption name Without value Luck", "uci lists"),
        (b"setoption name Ponder", "true or false"),
        (b"go depth", "whole number"),
        (b"go wtime nan", "whole number"),
        (b"perft 0", "from 1 to 32"),
    ] {
        engine.send(command);
        let answer = engine.ask("isready", "readyok");
        assert!(
            answer.starts_with("info string error: ") && answer.contains(cause),
            "{answer}"
        );
    }
    assert_eq!(
        engine.best_move("stop\nponderhit\n\nunknown go depth 2"),
        "a1a8"
    );
}

#[test]
fn a_new_game_forgets_the_last() {
    let mut engine = Engine::start();
    let first = engine.play_game();
    engine.best_move("position startpos\ngo depth 8");
    assert_eq!(engine.play_game(), first);
}

#[test]
fn bench_counts_the_same_as_an_argument_and_in_a_used_engine() {
    let output = Command::new(BINARY).args(["bench", "5"]).output().unwrap();
    let output = String::from_utf8(output.stdout).unwrap();
    let [nodes, "nodes", _, "nps"] = output.split_whitespace().collect::<Vec<_>>()[..] else {
        panic!("{output}");
    };
    assert!(nodes.parse::<u64>().unwrap() > 0);
    let answer = Engine::start().ask("setoption name Hash value 1\ngo depth 6\nbench 5", " nps\n");
    assert!(answer.contains(&format!("\n{nodes} nodes ")), "{answer}");
}

#[test]
fn perft_counts_each_move_and_the_total() {
    let answer = Engine::start().ask("go perft 3", "nps");
    assert!(
        answer.contains("e2e4: 600\n") && answer.contains("\n8902 nodes "),
        "{answer}"
    );
}

#[test]
fn an_unknown_argument_is_bad_usage() {
    let output = Command::new(BINARY).arg("bnech").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("bnech"));
}

#[test]
fn genfens_follows_its_seed() {
    let fens = |seed: u64| {
        let command = format!("genfens 5 seed {seed} book None");
        let output = Command::new(BINARY)
            .args([&command, "quit"])
            .output()
            .unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(fens(1).matches("info string genfens ").count(), 5);
    assert_eq!(fens(1), fens(1));
    assert_ne!(fens(1), fens(2));
}

#[test]
fn tunables_are_options_that_change_the_search() {
    let output = Command::new(BINARY).arg("tunables").output().unwrap();
    let lines = String::from_utf8(output.stdout).unwrap();
    let mut engine = Engine::start();
    let usual = engine.bench_with("Hash", "1");
    assert!(lines.lines().count() > 20);
    for line in lines.lines().take(4) {
        let [name, "int", start, min, ..] = line.split(", ").collect::<Vec<_>>()[..] else {
            panic!("{line}");
        };
        assert_ne!(engine.bench_with(name, min), usual, "{name}");
        assert_eq!(engine.bench_with(name, start), usual, "{name}");
    }
}

#[test]
fn each_feature_that_is_switched_off_changes_the_search_in_its_own_way() {
    let mut engine = Engine::start();
    let declared = engine.ask("uci", "uciok");
    let option = declared.lines().find(|line| line.contains("name Without"));
    let values: Vec<_> = option.unwrap().split(" var ").skip(1).collect();
    let benches: HashSet<_> = (values.iter())
        .map(|value| engine.bench_with("Without", value))
        .collect();
    assert!(values.len() > 10 && benches.len() == values.len());
}

#[test]
fn the_evaluation_changes_the_bench_and_the_instructions_do_not() {
    let mut other = Network::clone(&Network::built_in().unwrap());
    other
        .outputs
        .iter_mut()
        .for_each(|output| output.bias += 2000);
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/Another network.nnue");
    std::fs::write(path, other.to_bytes()).unwrap();

    let mut engine = Engine::start();
    let usual = engine.bench_with("Use AVX2", "true");
    assert_eq!(engine.bench_with("Use AVX2", "false"), usual);
    assert_ne!(engine.bench_with("EvalFile", path), usual);
    assert_eq!(engine.bench_with("EvalFile", "<empty>"), usual);
    assert_ne!(engine.bench_with("Use NNUE", "false"), usual);
}
