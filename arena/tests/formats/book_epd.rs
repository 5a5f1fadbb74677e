//! Books of positions.

use elomill_arena::{Book, BookError, Opening, Variant};

use crate::support::{START, assert_says, book, fen, fens, file, openings, problem, read, read_as};

const EN_PASSANT: &str = "rnbqkbnr/ppp1pppp/8/8/3pP3/8/PPPP1PPP/RNBQKBNR b KQkq e3";
const MATE: &str = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3";

#[test]
fn counters_come_from_fields_or_operations() {
    for (tail, counters) in [
        ("", "0 1"),
        (";", "0 1"),
        (" 0", "0 1"),
        (" 0 0", "0 1"),
        (" 3 7", "3 7"),
        ("\u{A0}3\u{A0}7", "3 7"),
        ("\t3  7;", "3 7"),
        (" 3 7 # French/Sicilian", "3 7"),
        (r#" hmvc 1; fmvn 2; c0 "a; b";"#, "1 2"),
        (r#" c0 "x; hmvc 9;"; FMVN 4"#, "0 4"),
        (r#" 3 7 bm dxe3; id "one";"#, "3 7"),
        (" 3 7 ;D1 20 ;D2 400", "3 7"),
    ] {
        let book = book(format!("{EN_PASSANT}{tail}"));
        assert_eq!(fens(&book), [format!("{EN_PASSANT} {counters}")], "{tail}");
    }
}

#[test]
fn an_unreadable_line_is_named_with_its_token() {
    let wide = "4k3/8/8/8/8/8/9/4K3";
    let idle_in_check = "4k3/8/8/8/8/8/4R3/4K3 w - - 0 1";
    let cases: [(&str, &str, &str); 11] = [
        (idle_in_check, idle_in_check, "not to move is in check"),
        (&format!("{wide} w - -"), wide, "eight ranks"),
        (&START.replace(" w ", " x "), "x", "side to move"),
        (&START.replace("KQkq", "KZ"), "KZ", "castling"),
        (&START.replace(" - ", " e9 "), "e9", "en passant"),
        (&START.replace(" 0 ", " -1 "), "-1", "counter"),
        (&format!("{START}x"), "1x", "counter"),
        (&format!("{EN_PASSANT} hmvc many;"), "many", "counter"),
        (&format!("{START} moves e2e4"), "moves", "PGN"),
        (
            &format!("{START} {idle_in_check}"),
            "4k3/8/8/8/8/8/4R3/4K3",
            "second position",
        ),
        ("more to come", "more to come", "not a FEN"),
    ];
    for (line, token, words) in cases {
        let problem = problem(&format!("{START}\r\n\r\n{line}\r\n"));
        assert_eq!((problem.line, problem.token.as_str()), (3, token));
        assert_says(&problem, words);
    }
}

#[test]
fn the_error_names_the_file() {
    let file = file("Openings, 2024\n");
    let error = Book::read(file.path(), Variant::Standard).unwrap_err();
    assert_says(
        &error,
        &format!("{}, line 1: \"Openings, 2024\"", file.path().display()),
    );
}

#[test]
fn repeats_and_finished_games_are_dropped_with_a_warning() {
    let lines = [
        START,
        MATE,
        "7k/5Q2/6K1/8/8/8/8/8 b - -",
        "7k/8/6K1/8/8/8/8/8 w - -",
        "7k/8/6K1/8/8/8/8/R7 w - - 100 80",
        &START.replace("0 1", "4 3"),
    ];
    let report = read(lines.join("\n")).unwrap();
    assert_eq!(fens(&report.book), [START]);
    assert_eq!(report.finished.lines, [2, 3, 4, 5]);
    assert_says(&report.warnings()[0], "1 entry (line 6)");
    assert_says(&report.warnings()[1], "4 entries (lines 2, 3, 4, 5)");
    assert!(matches!(read(MATE), Err(BookError::NothingPlayable(_))));
}

#[test]
fn only_a_legal_en_passant_capture_tells_positions_apart() {
    let with_and_without = |fen: &str| book(format!("{fen}\n{}", fen.replace("e3", "-"))).len();
    assert_eq!(with_and_without(EN_PASSANT), 2);
    assert_eq!(with_and_without("4k3/8/8/8/4P3/8/8/4K3 b - e3"), 1);
}

#[test]
fn a_chess960_book_needs_its_flag() {
    let books = ["KQkq", "HFhf"].map(|rights| {
        let fen = format!("bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w {rights} - 0 1");
        assert_says(&problem(&fen), "--chess960");
        read_as(Variant::Chess960, fen).unwrap().book
    });
    assert_eq!(books[0], books[1]);
    assert_eq!(books[0].variant(), Variant::Chess960);
}

#[test]
fn an_impossible_castling_right_is_dropped_with_a_warning() {
    let with = |rank: &str, rights: &str| {
        format!("r3k2r/pppppppp/8/8/8/8/PPPPPPPP/{rank} w {rights} - 0 1")
    };
    for (rank, rights) in [
        ("RNBQKBR1", "Qkq"),
        ("RNBQKB2", "Qkq"),
        ("1R2K2R", "Kkq"),
        ("R4K1R", "kq"),
        ("R4RK1", "kq"),
    ] {
        let stale = with(rank, "KQkq");
        for text in [stale.clone(), format!("[FEN \"{stale}\"]\n\n*")] {
            let report = read(format!("\n{text}")).unwrap();
            assert_eq!(fens(&report.book), [with(rank, rights)]);
            assert_eq!(
                report.warnings(),
                [
                    "dropped a castling right of 1 entry (line 2) from the book: its king or rook has moved"
                ]
            );
        }
        assert!(Opening::from_fen(&stale, Variant::Standard).is_err());
    }
    let report = read_as(Variant::Chess960, with("RK6", "KQkq")).unwrap();
    assert_eq!(fens(&report.book), [with("RK6", "Qkq")]);
    assert_says(&problem(&with("R3K1R1", "GAha")), "--chess960");
    assert_says(
        &problem(&with("R3K1PP", "KQkq")),
        "a pawn is on a back rank",
    );
}

#[test]
fn a_check_goes_on_and_bounds_its_lists() {
    let text = format!("My book\n{}", format!("{START}\njunk\n").repeat(150));
    let check = Book::check(file(text).path(), Variant::Standard).unwrap();
    assert_eq!(
        (check.openings, check.repeats.count, check.problem_count),
        (1, 149, 151)
    );
    assert_eq!(
        (check.repeats.lines.len(), check.problems.len()),
        (100, 100)
    );
    assert_eq!((check.repeats.lines[0], check.problems[1].line), (4, 3));
}

#[test]
fn a_long_book_keeps_its_order() {
    let lines: Vec<_> = openings(&Book::built_in(Variant::Standard))
        .take(12_000)
        .map(|opening| fen(&opening))
        .collect();
    let as_pgn = format!("[FEN \"{}\"]", lines.join("\"]\n[FEN \""));
    let report = read(format!("{}\n{}", lines.join("\n"), lines[7])).unwrap();
    assert_eq!(
        (report.book, report.repeats.lines),
        (book(as_pgn), vec![12_001])
    );
}
