//! The PGN that Elomill writes.

use std::process::Command;

use elomill_arena::{
    Book, Ending, Evidence, Game, Opening, Outcome, Pair, PgnTags, Ply, Score, Side, Sides,
    Variant, read_results, write_games,
};
use shakmaty::{Color, Position};

use crate::support::{assert_says, book, file, read_as};

const HOSTILE: &str = "a\"] \\ }{ [%clk 1]\n[Event \"é\"]\r\0\n% 1-0\\";

fn tags() -> PgnTags<'static> {
    PgnTags {
        event: "Null move",
        site: "",
        date: "2025.01.31",
        names: Sides {
            dev: "patch",
            base: "develop",
        },
        limits: Sides::from_fn(|_| "8+0.08".parse().unwrap()),
        variant: Variant::Standard,
    }
}

fn ply(uci: &str, score: Option<Score>) -> Ply {
    Ply {
        uci: uci.parse().unwrap(),
        score,
        depth: 12,
        millis: 1023,
    }
}

fn illegal_move(plies: Vec<Ply>, summary: String) -> Game {
    let evidence = Evidence {
        side: Side::Base,
        summary,
        exit: None,
        stderr: String::new(),
        transcript: String::new(),
        replay: String::new(),
    };
    Game {
        plies,
        outcome: Outcome::Won(Color::Black),
        ending: Ending::IllegalMove,
        evidence: Some(evidence.into()),
    }
}

/// After 1. f3, dev is mated and then wins by a fault.
fn sample(tags: &PgnTags) -> String {
    let mated = Game {
        plies: vec![
            ply("e7e5", Some(Score::Centipawns(25))),
            ply("g2g4", Some(Score::Mate(-1))),
            ply("d8h4", Some(Score::Mate(1))),
        ],
        outcome: Outcome::Won(Color::Black),
        ending: Ending::Checkmate,
        evidence: None,
    };
    let games = [
        mated,
        illegal_move(vec![ply("e7e6", None)], "base played }x".into()),
    ];
    let mut pgn = String::new();
    write_games(
        &mut pgn,
        tags,
        6,
        [&book("1. f3").opening(0, 0).unwrap(); 2],
        &Pair { games },
    );
    pgn
}

/// Twenty pairs of random moves, with hostile text wherever text goes.
fn random_match(variant: Variant) -> String {
    let names = Sides::from_fn(|_| HOSTILE);
    let tags = PgnTags {
        event: HOSTILE,
        site: HOSTILE,
        names,
        variant,
        ..tags()
    };
    let (book, mut random, mut pgn) = (
        Book::built_in(variant),
        fastrand::Rng::with_seed(1),
        String::new(),
    );
    for index in 0..20 {
        let opening = book.opening(0, index).unwrap();
        let games = [(); 2].map(|()| {
            let summary = HOSTILE.repeat(random.usize(..20)) + &"é".repeat(200);
            illegal_move(random_plies(&opening, variant, &mut random), summary)
        });
        write_games(&mut pgn, &tags, index, [&opening; 2], &Pair { games });
    }
    pgn
}

/// Castles when it can, and stops short of ending the game.
fn random_plies(opening: &Opening, variant: Variant, random: &mut fastrand::Rng) -> Vec<Ply> {
    let mut position = opening.position();
    let plies = (0..100).map_while(|_| {
        let moves = position.legal_moves();
        let mv = *(moves.iter().find(|mv| mv.is_castle())).or_else(|| random.choice(&moves))?;
        position.play_unchecked(mv);
        let uci = mv.to_uci(variant.castling_mode()).to_string();
        (!position.is_game_over()).then(|| ply(&uci, Some(Score::Centipawns(random.i32(..)))))
    });
    plies.collect()
}

#[test]
fn a_pair_is_two_annotated_games() {
    let pgn = sample(&tags());
    let first = r#"[Event "Null move"]
[Site "?"]
[Date "2025.01.31"]
[Round "7.1"]
[White "patch"]
[Black "develop"]
[Result "0-1"]
[TimeControl "8+0.08"]
[Termination "normal"]
[PlyCount "4"]
[ElomillDev "patch"]

1. f3 {book} e5 {+0.25/12 1.023s} 2. g4 {-M1/12 1.023s} Qh4# {+M1/12 1.023s}
{Black wins by checkmate} 0-1

"#;
    let (start, second) = pgn.split_at(first.len());
    assert_eq!(start, first);
    assert_says(
        &second,
        "[Round \"7.2\"]\n[White \"develop\"]\n[Black \"patch\"]",
    );
    assert_says(&second, "[Termination \"rules infraction\"]");
    assert_says(
        &second,
        r"e6 {1.023s} {Black wins by illegal move: base played \x7dx} 0-1",
    );
}

#[test]
fn odds_follow_the_players() {
    for (dev, lines) in [
        ("40/60", r#"[WhiteTimeControl "40/60"]"#),
        ("100+10", r#"[BlackTimeControl "100+10"]"#),
        ("0.5+0.05", r#"[WhiteTimeControl "0.5+0.05"]"#),
        (
            "N=5000",
            "[WhiteTimeControl \"-\"]\n[WhiteSearchLimit \"N=5000\"]\n[BlackTimeControl \"8+0.08\"]",
        ),
    ] {
        let mut tags = tags();
        tags.limits.dev = dev.parse().unwrap();
        assert_says(&sample(&tags), lines);
    }
}

#[test]
fn a_game_from_a_position_keeps_its_move_number_and_survives_an_illegal_ply() {
    let fen = "4k3/8/8/8/8/8/8/R3K3 b Q - 3 20";
    let game = illegal_move(
        vec![ply("e8e7", Some(Score::Centipawns(-5))), ply("a1h8", None)],
        String::new(),
    );
    let mut pgn = String::new();
    write_games(
        &mut pgn,
        &tags(),
        u64::MAX,
        [&book(fen).opening(0, 0).unwrap(); 2],
        &Pair {
            games: [game.clone(), game],
        },
    );
    assert_says(&pgn, &format!("[SetUp \"1\"]\n[FEN \"{fen}\"]"));
    assert_says(
        &pgn,
        "20... Ke7 {-0.05/12 1.023s} {The record goes on with the illegal move a1h8.",
    );
}

#[test]
fn our_own_files_say_who_dev_is() {
    let results = read_results(file(sample(&tags())).path(), None).unwrap();
    assert_eq!(
        (results.names.dev.as_str(), results.pentanomial),
        ("patch", [0, 0, 1, 0, 0])
    );
}

#[test]
fn hostile_text_stays_text() {
    for variant in [Variant::Standard, Variant::Chess960] {
        let pgn = random_match(variant);
        assert!(
            pgn.lines()
                .all(|line| line.starts_with('[') || line.len() < 80)
        );
        assert_eq!(read_as(variant, &pgn).unwrap().book.len(), 40);
        let results = read_results(file(&pgn).path(), None).unwrap();
        assert_eq!(results.pentanomial, [0, 0, 20, 0, 0]);
        assert_eq!(
            results.names.dev,
            HOSTILE.replace(char::is_control, " ") + " (dev)"
        );
    }
}

/// Runs `program` on 82 games and returns its output. It must not complain.
fn read_with(program: &str, arguments: &[&str]) -> String {
    let pgn =
        file(sample(&tags()) + &random_match(Variant::Standard) + &random_match(Variant::Chess960));
    let output = Command::new(program)
        .args(arguments)
        .arg(pgn.path())
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success());
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[test]
#[ignore = "needs /usr/games/pgn-extract"]
fn pgn_extract_reads_every_game() {
    let games = read_with("/usr/games/pgn-extract", &["--quiet"]);
    assert_eq!(games.matches("\n[Round ").count(), 82);
}

#[test]
#[ignore = "needs python3 with python-chess"]
fn python_chess_reads_every_game() {
    let script = "
import sys, chess.pgn
pgn = open(sys.argv[1], encoding='utf-8')
while game := chess.pgn.read_game(pgn):
    print(not game.errors and len(list(game.mainline())) == int(game.headers['PlyCount']))";
    assert_eq!(read_with("python3", &["-c", script]), "True\n".repeat(82));
}
