//! Exports that are read back by the formats' own crates, and shuffled ones.

use std::fs;
use std::io::Cursor;

use sfbinpack::CompressedTrainingDataEntryReader;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position, fen::Fen};
use viriformat::dataformat::{Game, WDL};

use crate::support::{Workspace, engine, word};

/// With castling, an en passant capture and promotions at hand, and a ply beyond 16 bits.
const BOOK: &str = "r3k2r/pppq1ppp/2n2n2/3pp3/3PP3/2N2N2/PPPQ1PPP/R3K2R w KQkq - 0 9\n\
                    4k3/pp3ppp/8/3pP3/8/8/PP3PPP/4K3 w - d6 0 20\n\
                    8/P4k2/8/8/8/8/1p3K2/8 b - - 0 65000\n\
                    rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1\n";
const KEEP_ALL: &str = "--keep-checks --keep-captures --keep-mates";

fn played(flags: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("book.epd", BOOK);
    let terms = "--depth 4 --hash 1 --seed 1";
    workspace.json(&format!(
        "datagen --dev-cmd {} {terms} {flags}",
        word(engine())
    ));
    workspace
}

/// A position without its move number, with White's score and points.
fn line(fen: &str, score: i32, result: f32) -> String {
    let position: Chess = (fen
        .parse::<Fen>()
        .unwrap()
        .into_position(CastlingMode::Chess960))
    .unwrap();
    let fen = Fen::from_position(&position, EnPassantMode::Legal).to_string();
    assert!(!position.legal_moves().is_empty());
    format!("{} {score} {result}", fen.rsplit_once(' ').unwrap().0)
}

fn export(workspace: &Workspace, name: &str, flags: &str) -> Vec<String> {
    let note = workspace
        .run(&format!("export 1 --out {name} {flags}"))
        .with_code(0)
        .stderr;
    let bytes = fs::read(workspace.path(name)).unwrap();
    let mut lines = Vec::new();
    match name.rsplit_once('.').unwrap().1 {
        "vf" => {
            let mut rest = &bytes[..];
            while !rest.is_empty() {
                let game = Game::deserialise_from(&mut rest, Vec::new()).unwrap();
                let result = match game.outcome() {
                    WDL::Win => 1.0,
                    WDL::Draw => 0.5,
                    WDL::Loss => 0.0,
                };
                game.visit_positions(|board, score| {
                    lines.push(line(&board.to_string(), score, result));
                });
            }
        }
        "binpack" => {
            let mut reader = CompressedTrainingDataEntryReader::new(Cursor::new(bytes)).unwrap();
            while reader.has_next() {
                let entry = reader.next();
                let fen = entry.pos.fen().unwrap();
                let sign = if fen.contains(" w ") { 1 } else { -1 };
                let result = f32::from(sign * entry.result + 1) / 2.0;
                lines.push(line(&fen, (sign * entry.score).into(), result));
            }
        }
        "bin" => lines.extend(bytes.chunks(32).map(hex::encode)),
        _ => lines.extend(String::from_utf8(bytes).unwrap().lines().map(|text| {
            let fields: Vec<_> = text.split(" | ").collect();
            line(
                fields[0],
                fields[1].parse().unwrap(),
                fields[2].parse().unwrap(),
            )
        })),
    }
    assert!(
        note.contains(&format!("Wrote {} positions", lines.len())),
        "{note}"
    );
    lines
}

#[test]
fn viriformat_and_binpack_hold_the_positions_of_the_text() {
    let workspace = played("--book book.epd --random-plies 0 --games 4");
    for filter in ["", "--skip-plies 3 --max-score 40"] {
        let expected = export(&workspace, "all.txt", &format!("{KEEP_ALL} {filter}"));
        assert!(expected.len() > 20);
        assert_eq!(export(&workspace, "all.vf", filter), expected);
        assert_eq!(export(&workspace, "all.binpack", filter), expected);
    }
}

#[test]
fn chess960_goes_into_viriformat_and_is_refused_for_binpack() {
    let workspace = played("--chess960 --games 6");
    // The reader prints castling rights as in standard chess, so only the boards are compared.
    let (mut boards, mut castlings) = (Vec::new(), 0);
    workspace.run("export 1 --out all.vf").with_code(0);
    let bytes = fs::read(workspace.path("all.vf")).unwrap();
    let mut rest = &bytes[..];
    let board = |fen: &str| fen.split(' ').next().unwrap().to_owned();
    while !rest.is_empty() {
        let game = Game::deserialise_from(&mut rest, Vec::new()).unwrap();
        castlings += game.moves().filter(|it| it.is_castle()).count();
        game.visit_positions(|it, _| boards.push(board(&it.to_string())));
    }
    let expected = export(&workspace, "all.txt", KEEP_ALL);
    assert!(castlings > 0 && expected.iter().map(|it| board(it)).eq(boards));
    let refusal = workspace.run("export 1 --out all.binpack");
    refusal.with_code(2).saying("binpack cannot hold");
}

#[test]
#[ignore = "needs many seconds of processor time"]
fn a_shuffle_changes_the_order_alone_and_follows_its_seed() {
    let workspace = played("--games 20");
    for name in ["all.txt", "all.bin", "all.vf", "all.binpack"] {
        let [mut plain, mut first, again, other] = ["", "1", "1", "2"].map(|seed| match seed {
            "" => export(&workspace, name, ""),
            _ => export(&workspace, name, &format!("--shuffle --seed {seed}")),
        });
        assert!(first != plain && first == again && first != other, "{name}");
        plain.sort();
        first.sort();
        assert_eq!(first, plain);
    }
    let refusal = workspace.run("export 1 --format pgn --shuffle");
    refusal.with_code(2).saying("filtered or shuffled");
}
