//! The real binary, on positions whose score is their material.

use std::fmt::Write;
use std::process::Command;
use std::{fs, io};

use bulletformat::{BulletFormat, ChessBoard, DataLoader};
use elomill_engine::chess::{Color, Game, Notation, Position};
use elomill_engine::eval::nnue::{Accumulators, Network};
use elomill_engine::human::policy::Policy;
use tempfile::TempDir;

const KNIGHT: i32 = 450;
const QUICK: &str = "--epochs 6 --batch 64 --rate 0.01 --result-share 0";

struct Folder(TempDir);

impl Folder {
    /// With the same positions in `data.txt` and `data.bin`.
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let (mut rng, mut position, mut text) = (
            fastrand::Rng::with_seed(1),
            Position::default(),
            String::new(),
        );
        for ply in 1..=12_000 {
            let moves = position.legal_moves();
            let next = rng.choice(moves.iter()).filter(|_| ply % 60 != 0);
            position = next.map_or_else(Position::default, |&mv| position.play(mv));
            writeln!(text, "{position} | {} | 0.5", material(&position)).unwrap();
        }
        let boards: Vec<ChessBoard> = text.lines().map(|line| line.parse().unwrap()).collect();
        folder.write("data.bin", ChessBoard::as_bytes_slice(&boards));
        folder.write(
            "data.txt",
            format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")),
        );
        folder
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_elomill-trainer"));
        command.current_dir(&self.0).args(line.split(' '));
        command
    }

    /// All that it says, if it exits with `code`.
    fn run(&self, line: &str, code: i32) -> String {
        let output = self.command(line).output().unwrap();
        let said = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{said}");
        said
    }
}

fn material(position: &Position) -> i32 {
    let worth = |letter: char| {
        let role = "pnbrq".find(letter.to_ascii_lowercase())?;
        Some([100, KNIGHT, 300, 500, 900][role] * if letter.is_uppercase() { 1 } else { -1 })
    };
    position
        .to_string()
        .chars()
        .take_while(|&it| it != ' ')
        .filter_map(worth)
        .sum()
}

fn validation_losses(said: &str) -> Vec<f64> {
    let figures = said.split("validation ").skip(1);
    figures
        .map(|rest| rest.split(',').next().unwrap().parse().unwrap())
        .collect()
}

#[test]
fn a_network_learns_and_the_engine_plays_by_it() {
    let folder = Folder::new();
    let said = folder.run(&format!("nnue data.bin -o net {QUICK}"), 0);
    let losses = validation_losses(&said);
    assert!(
        said.contains("the gradient is right") && losses[5] < losses[0],
        "{said}"
    );
    let network = Network::from_bytes(&folder.read("net")).unwrap();
    let mut engine = Accumulators::new(&network, true);
    let (mut error, mut spread) = (0, 0);
    for line in String::from_utf8(folder.read("data.txt"))
        .unwrap()
        .lines()
        .skip(1)
        .take(1000)
    {
        let position: Position = line.split('|').next().unwrap().parse().unwrap();
        let sign = if position.turn() == Color::White {
            1
        } else {
            -1
        };
        error += (sign * engine.evaluate(&position) - material(&position)).abs();
        spread += material(&position).abs();
    }
    assert!(error < spread / 3, "{error} of {spread}");
}

#[test]
fn a_run_that_is_resumed_or_reads_text_ends_the_same() {
    let folder = Folder::new();
    let run = |flags: &str, code| folder.run(&format!("nnue {flags} {QUICK} --limit 2000"), code);
    run("data.bin -o whole", 0);
    run("data.txt -o parts --pause-after 2", 0);
    assert!(folder.read("parts") != folder.read("whole"));
    assert!(run("data.txt -o parts --resume --seed 2", 2).contains("other data or settings"));
    assert_eq!(
        validation_losses(&run("data.txt -o parts --resume", 0)).len(),
        4
    );
    assert!(folder.read("parts") == folder.read("whole"));
    folder.write("parts.checkpoint", &folder.read("parts.checkpoint")[..9000]);
    assert!(run("data.txt -o parts --resume", 2).contains("cut off"));
}

#[test]
fn a_checkpoint_is_laid_out_as_release_0_1_0_wrote_it() {
    let folder = Folder::new();
    folder.run("nnue data.bin -o net --limit 100 --pause-after 1", 0);
    let start = b"elomill-trainer checkpoint 1: 192 100 20 8192 0.002 0.1 1\n\x01\0\0\0";
    let checkpoint = folder.read("net.checkpoint");
    assert_eq!(
        checkpoint.strip_prefix(start).unwrap().len(),
        3 * 786 * 192 * 4
    );
    for other in ["--scale 100", "--king-buckets", "--neurons 320"] {
        let said = folder.run(
            &format!("nnue data.bin -o net --limit 100 --resume {other}"),
            2,
        );
        assert!(said.contains("other data or settings"), "{said}");
    }
}

#[test]
fn a_run_goes_on_from_a_network_that_fits_into_its_own() {
    let folder = Folder::new();
    let run = |flags: &str, code| {
        folder.run(
            &format!("nnue data.bin --limit 3000 --result-share 0 {flags}"),
            code,
        )
    };
    let learned = validation_losses(&run(
        "-o small --scale 100 --epochs 3 --batch 64 --rate 0.01",
        0,
    ))[2];
    let kept = validation_losses(&run(
        "-o large --from small --king-buckets --epochs 1 --rate 0",
        0,
    ))[0];
    assert!((kept / learned - 1.0).abs() < 0.1, "{learned} {kept}");
    run("-o wide --neurons 320 --epochs 1", 0);
    for (flags, cause) in [
        ("--from other", "would overwrite"),
        ("--from wide --neurons 192", "needs --neurons 320"),
        (
            "--from data.bin",
            "cannot start from data.bin: it is not a network",
        ),
        ("--neurons 7", "takes 192, 320 or 512"),
    ] {
        let said = run(&format!("-o other {flags}"), 2);
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
#[ignore = "needs /usr/games/stockfish"]
fn expanded_positions_have_their_movers_scores() {
    let folder = Folder::new();
    // Black loses the queen. The legal games have nine different positions.
    let opening = "1. e4 e5 2. Nf3 Qg5 3. Nxg5";
    folder.write(
        "games.pgn",
        format!("{opening} Nc6 4. Nf3 *\n\n{opening} Nf6 4. Nf3 *\n\n1. e5 *\n\n[Variant \"Three-check\"]\n\n1. d4 *\n"),
    );
    let expand = |flags: &str| {
        folder.run(
            &format!("expand {flags} --engine /usr/games/stockfish -o more.bin"),
            0,
        );
        let mut boards = Vec::new();
        let loader = DataLoader::<ChessBoard>::new(folder.0.path().join("more.bin"), 1).unwrap();
        loader.map_positions(|board| boards.push(*board));
        boards
    };
    let said = folder.run(
        "expand games.pgn --engine /usr/games/stockfish -o more.bin",
        0,
    );
    assert!(
        said.contains("games left out: 2; the first is game 3"),
        "{said}"
    );
    assert!((7..=9).contains(&expand("games.pgn --moves 1").len()));
    let boards = expand("games.pgn --moves 30");
    let queens = |board: &ChessBoard, queen| board.into_iter().filter(|it| it.0 == queen).count();
    let mut sides = [0, 0];
    for board in &boards {
        let (ours, theirs) = (queens(board, 4), queens(board, 12));
        if ours != theirs {
            assert_eq!(
                (board.score > 0, board.result == 2),
                (ours > theirs, ours > theirs)
            );
            sides[ours] += 1;
        }
    }
    assert!(sides.iter().all(|&count| count > 20), "{sides:?}");
    assert!((300..=400).contains(&expand("data.txt --moves 2 --limit 200").len()));
}

#[test]
fn a_failed_expansion_names_its_cause_and_keeps_the_old_file() {
    let folder = Folder::new();
    folder.write("more.bin", "old");
    for (flags, cause) in [
        ("data.bin -o more.bin", "missing"),
        ("data.bin -o more.txt", "must end in .bin"),
        ("data.bin -o data.bin", "would overwrite"),
        ("none.pgn -o more.bin", "none.pgn"),
    ] {
        let said = folder.run(&format!("expand {flags} --engine ./missing"), 2);
        assert!(said.contains(cause), "{said}");
    }
    assert_eq!(folder.read("more.bin"), b"old");
}

#[test]
fn a_closed_output_pauses_the_run_quietly() {
    let folder = Folder::new();
    let line = format!("texel data.bin -o weights.rs {QUICK} --limit 2000");
    let (_, closed) = io::pipe().unwrap();
    let mut command = folder.command(&line);
    command.stdout(closed.try_clone().unwrap()).stderr(closed);
    assert_eq!(command.status().unwrap().code(), Some(0));
    let rest = folder.run(&format!("{line} --resume"), 0);
    assert!(rest.contains("epoch 6 ") && !rest.contains("epoch 1 "));
}

#[test]
fn the_data_is_never_overwritten() {
    let folder = Folder::new();
    let data = folder.read("data.txt");
    folder.write("net.checkpoint", &data);
    for (input, out) in [("data.txt", "./data.txt"), ("net.checkpoint", "net")] {
        let said = folder.run(&format!("nnue data.bin {input} -o {out}"), 2);
        assert!(said.contains(&format!("would overwrite {input}")), "{said}");
        assert!(folder.read(input) == data);
    }
}

#[test]
fn texel_tuning_fits_a_worth_that_it_did_not_start_from() {
    let folder = Folder::new();
    let untuned = folder.run(
        "texel data.bin -o weights.rs --epochs 1 --rate 0 --result-share 0",
        0,
    );
    let tuned = folder.run(&format!("texel data.bin -o weights.rs {QUICK}"), 0);
    assert!(
        validation_losses(&tuned)[5] < validation_losses(&untuned)[0] / 10.0,
        "{untuned}{tuned}"
    );
    let source = String::from_utf8(folder.read("weights.rs")).unwrap();
    let material = source.split("// Material").nth(1).unwrap();
    let knight = material
        .split(['(', ','])
        .filter_map(|it| it.parse::<i32>().ok())
        .nth(1);
    assert!((330..=KNIGHT).contains(&knight.unwrap()), "{source}");
}

#[test]
fn bad_data_is_refused_with_its_place_and_nothing_is_written() {
    let folder = Folder::new();
    let (good, records) = ("4k3/8/8/8/8/8/8/R3K3 w - - 0 1", folder.read("data.bin"));
    for (name, content, cause) in [
        (
            "a.txt",
            format!("{good} | 1 | 1\n\n{good} | x | 1").into(),
            "a.txt, line 3: the score",
        ),
        ("a.txt", format!("{good} | -32768 | 1").into(), "the score"),
        ("a.txt", format!("{good} | 1 | 2").into(), "the result"),
        ("a.txt", b"99/8 w - - | 1 | 1".into(), "bad FEN"),
        ("a.txt", records[..64].into(), "line 1"),
        ("a.txt", Vec::new(), "there are 0 positions"),
        (
            "a.bin",
            records[..70].into(),
            "a.bin, record 3: the file is cut off",
        ),
        ("a.bin", vec![0xff; 64], "no position"),
        ("a.bin", folder.read("data.txt"), "no position"),
    ] {
        folder.write(name, content);
        let said = folder.run(&format!("nnue {name} -o net"), 2);
        assert!(said.contains(cause), "{said}");
    }
    assert!(
        folder
            .run("nnue missing.bin -o net", 2)
            .contains("cannot read missing.bin")
    );
    assert!(!folder.0.path().join("net").exists());
}

/// Games in which the weak open on the wing, and the strong in the centre.
fn rated_games() -> String {
    let game = |rating: &str, moves: &str| {
        let shuffle = "Nf3 Nf6 Ng1 Ng8 Nc3 Nc6 Nb1 Nb8";
        format!("[WhiteElo \"{rating}\"]\n[BlackElo \"?\"]\n{moves} {shuffle} a4 b5 *\n")
    };
    (game("900", "h4 h5") + &game("2100", "e4 e5")).repeat(20)
}

#[test]
fn a_policy_learns_the_moves_of_the_players_in_a_range() {
    let folder = Folder(tempfile::tempdir().unwrap());
    folder.write("games.pgn", rated_games() + "[WhiteElo \"5\"] e5 *");
    let range = "games.pgn --max-rating 1000";
    let said = folder.run(
        &format!("policy {range} -o weak --epochs 8 --batch 16 --rate 0.001"),
        0,
    );
    for part in [
        "108 positions to train on, and 12",
        "20 games have no player",
        "the first is game 41",
    ] {
        assert!(said.contains(part), "{said}");
    }
    let policy = Policy::read(&folder.0.path().join("weak")).unwrap();
    assert_eq!(
        Notation::Standard.write(policy.predict(&Game::default())[0].0),
        "h2h4"
    );
    for (flag, share) in [("", "matched 0.0%"), (" --policy weak", "matched 100.0%")] {
        assert!(
            folder
                .run(&format!("predict {range}{flag}"), 0)
                .contains(share)
        );
    }
    for (line, cause) in [
        (
            "policy games.pgn -o x --min-rating 2500",
            "no game with a move",
        ),
        ("policy games.pgn -o games.pgn", "games.pgn"),
        (
            "policy games.pgn -o x --from games.pgn",
            "not from `elomill-trainer policy`",
        ),
    ] {
        assert!(folder.run(line, 2).contains(cause), "{line}");
    }
}

#[test]
fn difficulty_is_fitted_to_what_the_length_does_not_show() {
    let folder = Folder(tempfile::tempdir().unwrap());
    let fen = Position::default();
    let rows = format!("\"1,234\";1000;e2e4 e7e5;{fen}\r\n5;2200;\"e2e4 h7h5\";{fen}\r\n");
    folder.write(
        "all.csv",
        format!("Puzzles\r\nPlays;rating;Moves;FEN\r\n{}", rows.repeat(10)),
    );
    let said = folder.run("difficulty all.csv -o out --epochs 100 --batch 4", 0);
    let (_, errors) = said.split_once("on 4 held-out puzzles: ").expect(&said);
    let (fitted, by_length) = errors.split_once(", and ").unwrap();
    assert!(
        fitted.parse::<f32>().unwrap() < 100.0 && by_length.starts_with("600.0"),
        "{said}"
    );
    folder.write(
        "bad.csv",
        format!("FEN,Moves,Rating\n{fen},e2e4 e2e4,1500\n"),
    );
    assert!(
        folder
            .run("difficulty bad.csv -o out", 2)
            .contains("line 2: \"e2e4\" is not a legal")
    );
}
