//! The tree search, `difficulty` and `puzzles`, through the real binary.

mod support;

use std::{collections::HashSet, fs, path::PathBuf, process::Command};

use elomill_engine::chess::{Game, Notation};
use elomill_engine::human::policy::Policy;
use support::{BINARY, Engine, last_value};

const ITALIAN: &str = "e2e4 e7e5 g1f3 b8c6 f1c4";
/// Légal's mate, and then the same with 1. d4 e6 2. e4 d5, which has no puzzle.
const GAMES: &str = "[Result \"1-0\"]\n\n1. e4 e5 2. Nf3 d6 3. Bc4 Bg4 4. Nc3 g6 5. Nxe5 Bxd1 6. Bxf7+ Ke7 7. Nd5# 1-0\n\n1. d4 e6 2. e4 d5 *\n";

fn tree_search() -> Engine {
    let mut engine = Engine::start();
    engine.send("setoption name Search value MCTS");
    engine
}

fn file(name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("human {name}"));
    fs::write(&path, content).unwrap();
    path
}

/// The exit status, the output and the errors of `puzzles`.
fn puzzles(name: &str, pgn: impl AsRef<[u8]>) -> (Option<i32>, String, String) {
    let mut command = Command::new(BINARY);
    let output = command
        .arg("puzzles")
        .arg(file(name, pgn))
        .output()
        .unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code(), out, errors)
}

fn difficulty(engine: &mut Engine, position: &str, line: &str) -> u32 {
    let answer = engine.ask(
        &format!("position {position}\ndifficulty {line}"),
        "difficulty",
    );
    last_value(&answer, "difficulty").parse().expect(&answer)
}

#[test]
fn one_node_plays_the_first_choice_of_the_policy() {
    let (mut engine, mut game, mut moves) = (tree_search(), Game::default(), String::new());
    for _ in 0..40 {
        let predicted = Policy::built_in().predict(&game);
        assert!((predicted.iter().map(|it| it.1).sum::<f32>() - 1.0).abs() < 1e-4);
        let first = Notation::Standard.write(predicted[0].0);
        assert_eq!(
            engine.best_move(&format!("position startpos moves{moves}\ngo nodes 1")),
            first
        );
        game.play(predicted[0].0);
        moves = format!("{moves} {first}");
    }
    assert!(
        moves.starts_with(" e2e4") || moves.starts_with(" d2d4"),
        "{moves}"
    );
}

#[test]
fn a_temperature_varies_the_moves_by_the_seed_alone() {
    let moves = |temperature: u32| -> Vec<_> {
        let mut engine = tree_search();
        engine.send(format!(
            "setoption name Temperature value {temperature}\nposition startpos moves {ITALIAN}"
        ));
        (1..=40)
            .map(|seed| engine.best_move(&format!("setoption name Seed value {seed}\ngo nodes 1")))
            .collect()
    };
    let variety = |temperature| moves(temperature).into_iter().collect::<HashSet<_>>().len();
    assert_eq!(moves(100), moves(100));
    assert!(variety(0) == 1 && variety(100) > 1 && variety(300) > variety(100));
}

#[test]
fn a_level_selects_the_tree_search_and_caps_its_nodes() {
    let mut engine = Engine::start();
    for (level, go, nodes) in [
        ("club", "go", "1"),
        ("Expert", "go movetime 900000", "32"),
        ("Expert", "go nodes 9", "9"),
    ] {
        let answer = engine.ask(
            &format!("setoption name Level value {level}\n{go}"),
            "bestmove",
        );
        assert_eq!(last_value(&answer, "nodes"), nodes, "{answer}");
    }
}

#[test]
fn the_tree_search_proves_mates_and_obeys_its_limits() {
    let mut engine = tree_search();
    for (fen, go, said) in [
        ("7k/8/5K2/8/8/8/8/R7 w - -", "nodes 50000", "score mate 2 "),
        ("7k/8/6K1/8/8/8/8/R7 b - -", "nodes 50000", "score mate -1 "),
        ("R6k/8/6K1/8/8/8/8/8 b - -", "nodes 9", "score mate 0 "),
        ("7k/8/6Q1/8/8/8/8/K7 b - -", "nodes 9", "score cp 0 "),
        ("7k/8/6Q1/8/8/8/8/K7 b - -", "depth 0", "bestmove 0000"),
        (
            "7k/8/6K1/8/8/8/8/R7 w - -",
            "nodes 30 searchmoves a1a2",
            "bestmove a1a2",
        ),
        ("7k/8/5K2/8/8/8/8/R7 w - -", "mate 2", "score mate 2 "),
        ("r3k3/p7/8/8/8/8/P7/R3K3 w - -", "depth 6", " nodes 32 "),
        ("r3k3/p7/8/8/8/8/P7/R3K3 w - -", "wtime 0", "bestmove "),
        (
            "r3k3/p7/8/8/8/8/P7/R3K3 w - -",
            "infinite\nstop",
            "bestmove ",
        ),
    ] {
        let answer = engine.ask(&format!("position fen {fen}\ngo {go}"), "bestmove");
        assert!(answer.contains(said), "{fen}, {go}: {answer}");
    }
    let answer = engine.ask("setoption name MultiPV value 3\ngo nodes 50", "bestmove");
    assert_eq!(last_value(&answer, "multipv"), "3");
}

#[test]
fn the_tree_search_mates_a_bare_king() {
    let mut engine = tree_search();
    for fen in ["8/8/8/4k3/8/8/8/KQ6 w - -", "8/8/8/4k3/8/8/8/KR6 w - -"] {
        let mut position = format!("position fen {fen} moves");
        let is_mated = (0..100).any(|_| {
            let answer = engine.ask(&format!("{position}\ngo nodes 200"), "bestmove");
            position = format!("{position} {}", last_value(&answer, "bestmove"));
            answer.contains("score mate 0 ")
        });
        assert!(is_mated, "{position}");
    }
}

#[test]
fn a_bad_policy_file_is_refused_with_its_cause() {
    let (mut engine, whole) = (tree_search(), include_bytes!("../default.policy"));
    for (content, said) in [
        (&whole[..], "readyok"),
        (&whole[..1000], "cut off or damaged"),
        (include_bytes!("../default.difficulty"), "another network"),
        (
            include_bytes!("../first.nnue"),
            "not from `elomill-trainer policy`",
        ),
    ] {
        let path = file("policy", content);
        let answer = engine.ask(
            &format!(
                "setoption name PolicyFile value {}\nisready",
                path.display()
            ),
            "readyok",
        );
        assert!(answer.lines().next().unwrap().contains(said), "{answer}");
    }
}

#[test]
fn a_quiet_sacrifice_is_harder_than_a_mate_on_the_back_rank() {
    let mut engine = Engine::start();
    let easy = "fen 6k1/1r3ppp/8/8/8/8/5PPP/4R1K1 b - - moves b7b2";
    // Morphy's problem.
    let hard = "fen kbK5/pp6/1P6/8/8/8/8/R7 w - -";
    let [easy, best, hard] = [(easy, "e1e8"), (easy, ""), (hard, "a1a6 b7a6 b6b7")]
        .map(|(at, line)| difficulty(&mut engine, at, line));
    assert!(
        easy == best && easy < 900 && hard > easy + 400,
        "{easy} {best} {hard}"
    );
    for (commands, said) in [
        (
            "position startpos\ndifficulty e2e4 e2e4".to_owned(),
            "not a legal move",
        ),
        (
            format!("difficulty {}", "g1f3 g8f6 f3g1 f6g8 ".repeat(11)),
            "at most 40",
        ),
        (
            "position fen R6k/8/6K1/8/8/8/8/8 b - -\ndifficulty".to_owned(),
            "a legal move",
        ),
    ] {
        assert!(engine.ask(&commands, "error").contains(said));
    }
}

#[test]
fn a_puzzle_has_the_format_of_the_lichess_database_and_the_rating_of_difficulty() {
    let (code, csv, errors) = puzzles("clean.pgn", GAMES.repeat(2));
    assert_eq!(
        (code, csv.lines().next(), &*errors),
        (Some(0), Some("PuzzleId,FEN,Moves,Rating"), "")
    );
    let fen = "rn1qkbnr/ppp2p1p/3p2p1/4N3/2B1P1b1/2N5/PPPP1PPP/R1BQK2R b KQkq - 0 5";
    let rating = difficulty(
        &mut Engine::start(),
        &format!("fen {fen} moves g4d1"),
        "c4f7 e8e7 c3d5",
    );
    assert_eq!(
        csv.lines().last().unwrap(),
        format!("1-10-tactical,{fen},g4d1 c4f7 e8e7 c3d5,{rating}")
    );
}

#[test]
fn games_are_read_as_people_save_them_and_a_bad_one_is_named() {
    let (_, clean, _) = puzzles("plain.pgn", GAMES);
    let annotated = GAMES.replace(
        "4. Nc3",
        "{好 (comment)}\r\n(4. h3 (4. d4) $1) 4.Nb1-c3!? +- ; best\r\n4...",
    );
    let utf16: Vec<_> = format!("\u{FEFF}{annotated}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(
        puzzles("utf16.pgn", utf16),
        (Some(0), clean.clone(), String::new())
    );
    let (code, csv, errors) = puzzles("bad.pgn", format!("{GAMES}1. e4 e4 *"));
    assert!(
        code == Some(0) && csv == clean && errors.contains("game 3, where \"e4\" at ply 2"),
        "{errors}"
    );
    let figurines = GAMES.replace('N', "♘").replace("Bg4", "♝g4 ±");
    assert_eq!(puzzles("two  spaces.pgn", figurines).1, clean);
    let passing = "[White \"a]\" ] 1. e4 a6 2. e5 d5 3. exd6e.p. c5 4. a3 c4 5. b4 cxb3 e.p. 1–0";
    let none = "no puzzle was found; games searched: 1\n";
    assert_eq!(puzzles("passing.pgn", passing).2, none);
    assert!(
        puzzles("packed.pgn", b"\x1F\x8B e4")
            .2
            .contains("unpack it")
    );
    for content in [
        "1. Кf3 *",
        "1. e4 {oops e5 {c5} *",
        "1. e4 (1. d4 *",
        "1. e4 -- *",
        "",
        "hello",
        "[Variant \"Atomic\"]\n1. e4 *",
        "1. e4 {e5",
    ] {
        let (code, csv, errors) = puzzles("none.pgn", content);
        assert!(
            code == Some(2) && csv.is_empty() && errors.contains("no legal game"),
            "{errors}"
        );
    }
}
