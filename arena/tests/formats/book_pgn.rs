//! Books of games.

use elomill_arena::{Book, Variant};

use crate::support::{assert_says, book, fens, file, problem, read, read_as};

const CLEAN: &str = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Nf6 4. O-O *\n1. d4 d5 *\n";

#[test]
fn only_the_main_line_counts() {
    let untidy = b"% exported\n[Event \"a \\\"b\\\" ] {\"] [White \"R\xE9ti \"the\" Great\"]\n\n\
        1.e4! {a comment\n[Event \"not a tag\"]\n\n1. h4 *} 1...e5 $1 (1... c5 {)} (1... e6 1-0) 2. c3)\n\
        2. Nf3!? ; 2. Ke2 {\n2. ... Nc6 +- 3 Bc4 Nf6?! 4. 0-0! 1/2-1/2 {end}\n\
        [Site \"C:\\games\\\"]\n1. d4 d5";
    assert_eq!(book(untidy), book(CLEAN));
}

#[test]
fn games_need_no_tags_results_or_numbers() {
    for text in [
        "1. e4 e5 2. Nf3 Nc6\n3. Bc4 Nf6 4. O-O\n\n1. d4 d5",
        "1.e4 e5 2.Nf3 Nc6 3.Bc4 Nf6 4.o-o 1-0 1.d4 d5 ½-½",
        "e4 e5 Nf3 Nc6 Bc4 Nf6 O-O\nd4 d5\n",
        "e2e4 e7e5 g1f3 b8c6 f1c4 g8f6 e1g1\nd2d4 d7d5\n",
        "1. e2-e4 1…e7-e5 2. Ng1-f3 Nb8-c6 3. Bf1-c4 Ng8-f6 4. O–O\n1. d4 d5",
        "[Event \"?\"]\n\n[Site \"?\"]\n\ne4 e5 Nf3 Nc6\n\nBc4 Nf6 O-O\n\n[Event \"?\"]\nd4 d5",
    ] {
        assert_eq!(book(text), book(CLEAN), "{text}");
    }
}

#[test]
fn captures_and_promotions_may_be_written_loosely() {
    let strict = book("1. e4 a6 2. e5 d5 3. exd6 Nf6 4. dxc7 Nd5 5. cxb8=Q Rxb8");
    assert_eq!(
        book("1. e4 a6 2. e5 d5 3. exd6 e.p. Nf6 4. dc7 Nd5 5. cxb8Q Rb8"),
        strict
    );
    assert_eq!(
        book("1. e4 a6 2. e5 d5 3. exd6e.p. Nf6 4. d:c7 Nd5 5. c7b8q Rxb8+"),
        strict
    );
}

#[test]
fn fen_tags_give_the_start() {
    let [first, second] = [
        "4k3/4p3/8/8/8/8/8/R3K3 b Q - 3 20",
        "4k3/8/8/8/8/8/8/Q3K3 w - - 0 1",
    ];
    let moved = book(format!(
        "[SetUp \"1\"]\n[fen \"{first}\"]\n\n20... e6 21. 0-0-0 *"
    ));
    assert_eq!(fens(&moved), ["4k3/8/4p3/8/8/8/8/2KR4 b - - 1 21"]);
    for between in ["\n", "\n\n*\n\n", "\n\n[Event \"?\"]\n"] {
        let tags_alone = format!("[Event \"?\"]\n[FEN \"{first}\"]{between}[FEN \"{second}\"]");
        assert_eq!(book(tags_alone), book(format!("{first}\n{second}")));
    }
}

#[test]
fn an_opening_has_the_same_move_numbers_as_epd_and_as_pgn() {
    let epd = "rnbqkbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - hmvc 1; fmvn 2;";
    let pgn = book("1. e4 e5 2. Nf3");
    assert_eq!(fens(&pgn), fens(&book(epd)));
    assert_eq!(pgn.opening(0, 0).unwrap().moves().len(), 3);
}

#[test]
fn nothing_unreadable_is_skipped() {
    for (game, token, words) in [
        ("1. e4 e5 2. Ke3", "Ke3", "not a legal move"),
        ("1. e4 d5 2. d5", "d5", "not a legal move"),
        ("1. d4 d5 2. Nf3 Nf6 3. Nd2", "Nd2", "more than one"),
        ("1. e4 e5 2. Sf3", "Sf3", "not a move"),
        ("1. e4 -- 2. d4", "--", "not a move"),
        ("1. e4 e5 } 2. d4", "}", "not a move"),
        ("1. e4 e5 ) 2. d4", ")", "closes no variation"),
        ("1. e4 {e5\n1. d4", "{", "never closed"),
        ("1. e4 (1. d4\n[Event \"?\"]\n1. d4", "(", "never closed"),
        ("[FEN 8/8]\n1. e4", "[FEN 8/8]", "not a tag"),
        ("[Variant \"Atomic\"]\n1. e4", "Atomic", "neither"),
        (
            "[Variant \"fischerandom\"]\n1. e4",
            "fischerandom",
            "--chess960",
        ),
        ("[Event \"?\"]\n*", "", "neither moves nor a FEN"),
        (
            &"Nf3 Nf6 Ng1 Ng8 ".repeat(251),
            "Nf3",
            "limit of 1000 plies",
        ),
    ] {
        let problem = problem(&format!("{CLEAN}{game}"));
        assert_eq!((problem.line, problem.token.as_str()), (3, token));
        assert_says(&problem, words);
    }
}

#[test]
fn transpositions_and_finished_games_are_dropped() {
    let report = read(
        "1. d4 d5 2. Nf3 *\n1. Nf3 d5 2. d4 *\n1. f3 e5 2. g4 Qh4# 0-1\n\
         1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 *\n1. Nf3 Nf6 2. Ng1 Ng8 *",
    )
    .unwrap();
    assert_eq!(report.book.len(), 2);
    assert_eq!(
        (report.repeats.lines, report.finished.lines),
        (vec![2], vec![3, 4])
    );
}

#[test]
fn chess960_castling_survives_storage() {
    let game = "[Variant \"Chess960\"]\n[FEN \"4k3/8/8/8/8/8/8/5K1R w H - 0 1\"]\n";
    let report = read_as(Variant::Chess960, format!("{game}1. O-O *\n{game}1. Kg1 *")).unwrap();
    let mut fens = fens(&report.book);
    fens.sort();
    assert_eq!(
        fens,
        [
            "4k3/8/8/8/8/8/8/5RK1 b - - 1 1",
            "4k3/8/8/8/8/8/8/6KR b - - 1 1"
        ]
    );
}

#[test]
fn a_check_lists_one_problem_for_each_bad_game() {
    let file = file("1. e4 e4 2. e4 *\n1. d4 *\n1. c4\nc4 *\n1. Nf3 *");
    let check = Book::check(file.path(), Variant::Standard).unwrap();
    let lines: Vec<_> = check.problems.iter().map(|problem| problem.line).collect();
    assert_eq!((check.openings, lines), (2, vec![1, 4]));
}
