//! What the search finds, and how it keeps to its limits.

use std::{collections::HashSet, time::Duration};

use elomill_engine::{
    chess::{Game, Notation, START_FEN},
    search::{Budget, Limits, Report, Search, Signals, Table, Verdict},
};

const DRAWN: Verdict = Verdict::Centipawns(0);
const MATE_IN_TWO: &str = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1";

fn game(fen: &str, moves: &str) -> Game {
    let mut game = Game::new(fen.parse().unwrap());
    for text in moves.split_whitespace() {
        game.play(Notation::Standard.read(game.position(), text).unwrap());
    }
    game
}

fn run(game: &Game, limits: &Limits) -> Report {
    Search::with_built_in_weights(Table::with_megabytes(1).unwrap()).run(
        game,
        limits,
        &Signals::default(),
        |_| {},
    )
}

fn to_depth(depth: i32) -> Limits {
    Limits {
        depth: Some(depth),
        ..Limits::default()
    }
}

fn best(report: &Report) -> String {
    Notation::Standard.write(report.line[0])
}

fn verdict_on(game: &Game, only_move: &str) -> Verdict {
    let root_moves = vec![Notation::Standard.read(game.position(), only_move).unwrap()];
    run(
        game,
        &Limits {
            root_moves,
            ..to_depth(4)
        },
    )
    .verdict
}

#[test]
fn mate_beats_the_fifty_move_rule() {
    let start = game("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "");
    for depth in [1, 6] {
        let report = run(&start, &to_depth(depth));
        assert_eq!(
            (best(&report).as_str(), report.verdict),
            ("a1a8", Verdict::Mate(1))
        );
    }
    assert_eq!(verdict_on(&start, "a1a2"), DRAWN);
}

#[test]
fn an_illegal_en_passant_capture_does_not_hide_a_repetition() {
    let moves = "d7d5 e1d1 g8h8 d1e1 h8g8 e1d1 g8h8 d1e1";
    let start = game("4r1k1/3p4/8/4P3/8/8/8/4K3 b - - 0 1", moves);
    assert_eq!(verdict_on(&start, "h8g8"), DRAWN);
    assert!(matches!(
        run(&start, &to_depth(4)).verdict,
        Verdict::Centipawns(300..)
    ));
}

#[test]
fn the_losing_side_finds_perpetual_check() {
    let report = run(
        &game("6k1/6p1/8/7Q/8/8/qr4PP/r5BK w - - 0 1", ""),
        &to_depth(8),
    );
    assert_eq!((best(&report).as_str(), report.verdict), ("h5e8", DRAWN));
}

#[test]
fn a_mate_search_finds_a_quiet_sacrifice_and_ends_without_one_too() {
    let within = |moves| {
        run(
            &game(MATE_IN_TWO, ""),
            &Limits {
                mate: Some(moves),
                ..Limits::default()
            },
        )
    };
    let report = within(2);
    assert_eq!(
        (best(&report).as_str(), report.verdict),
        ("a1a6", Verdict::Mate(2))
    );
    assert!(matches!(within(1).verdict, Verdict::Centipawns(_)));
}

#[test]
fn a_cornered_king_is_not_judged_by_its_material() {
    let report = run(&game(MATE_IN_TWO, ""), &to_depth(8));
    assert_eq!(
        (best(&report).as_str(), report.verdict),
        ("a1a6", Verdict::Mate(2))
    );
}

#[test]
fn the_side_that_is_mated_knows_how_soon() {
    assert_eq!(
        run(&game(MATE_IN_TWO, "a1a6"), &to_depth(4)).verdict,
        Verdict::Mate(-1)
    );
}

#[test]
fn a_finished_game_has_a_verdict_and_no_move() {
    for (fen, verdict) in [
        ("R6k/8/6K1/8/8/8/8/8 b - -", Verdict::Mate(0)),
        ("7k/5Q2/6K1/8/8/8/8/8 b - -", DRAWN),
    ] {
        let report = run(&game(fen, ""), &to_depth(3));
        assert_eq!((report.line, report.verdict), (vec![], verdict));
    }
}

#[test]
fn quiescence_sees_the_recapture() {
    let best_in = |fen| best(&run(&game(fen, ""), &to_depth(1)));
    assert_eq!(best_in("7k/6pp/8/3r4/8/8/8/3Q2K1 w - -"), "d1d5");
    assert_ne!(best_in("7k/6pp/4p3/3r4/8/8/8/3Q2K1 w - -"), "d1d5");
}

#[test]
fn the_node_limit_is_exact_and_every_line_is_legal() {
    let limits = Limits {
        nodes: Some(30_000),
        ..Limits::default()
    };
    let start = game(START_FEN, "e2e4 c7c5");
    let report = Search::with_built_in_weights(Table::default()).run(
        &start,
        &limits,
        &Signals::default(),
        |report| {
            let mut game = start.clone();
            for &mv in &report.line {
                assert!(game.position().legal_moves().contains(&mv));
                game.play(mv);
            }
        },
    );
    assert_eq!(report.nodes, 30_000);
    assert!(report.line.len() > 3);
}

#[test]
fn a_timed_search_does_not_dwell_on_a_certain_mate() {
    let time = Some(Budget::fixed(Duration::MAX, Duration::ZERO));
    let report = run(
        &game(MATE_IN_TWO, ""),
        &Limits {
            time,
            ..to_depth(30)
        },
    );
    assert_eq!(report.verdict, Verdict::Mate(2));
    assert!(report.depth < 30);
}

#[test]
fn each_line_has_its_own_move_and_the_best_comes_first() {
    let mut search = Search::with_built_in_weights(Table::default());
    search.lines = 5.try_into().unwrap();
    let mut last = Vec::new();
    search.run(
        &game("7k/6pp/8/3r4/8/8/8/3Q2K1 w - -", ""),
        &to_depth(6),
        &Signals::default(),
        |report| {
            last.truncate(report.rank - 1);
            last.push(report.clone());
        },
    );
    let moves: HashSet<_> = last.iter().map(best).collect();
    assert_eq!((best(&last[0]).as_str(), moves.len()), ("d1d5", 5));
    let scores = last.iter().filter_map(|report| match report.verdict {
        Verdict::Centipawns(score) => Some(-score),
        Verdict::Mate(_) => None,
    });
    assert!(scores.is_sorted());

    let mut ranks = Vec::new();
    search.run(
        &game("7k/8/8/8/8/8/q7/7K w - -", ""),
        &to_depth(1),
        &Signals::default(),
        |report| ranks.push(report.rank),
    );
    assert_eq!(ranks, [1], "there is one legal move");
}

#[test]
fn several_threads_find_the_mate_and_end_with_the_main_one() {
    let mut search = Search::with_built_in_weights(Table::default());
    search.set_threads(4);
    let report = search.run(
        &game(MATE_IN_TWO, ""),
        &to_depth(20),
        &Signals::default(),
        |_| {},
    );
    assert_eq!(
        (best(&report).as_str(), report.verdict),
        ("a1a6", Verdict::Mate(2))
    );
    let limits = Limits {
        nodes: Some(50_000),
        ..Limits::default()
    };
    assert!(
        search
            .run(&game(START_FEN, ""), &limits, &Signals::default(), |_| {})
            .nodes
            >= 50_000
    );
}

#[test]
fn a_bare_king_is_mated() {
    for fen in [
        "8/8/3k4/8/8/8/8/R3K3 w - -",
        "8/8/3k4/8/8/8/8/Q3K3 w - -",
        "8/8/3k4/8/8/8/8/2B1KB2 w - -",
    ] {
        let (mut game, mut search) = (
            game(fen, ""),
            Search::with_built_in_weights(Table::default()),
        );
        let limits = Limits {
            nodes: Some(30_000),
            ..Limits::default()
        };
        while let Some(&mv) = search
            .run(&game, &limits, &Signals::default(), |_| {})
            .line
            .first()
        {
            game.play(mv);
            assert!(!game.is_drawn(0), "{fen}");
        }
        assert!(game.position().in_check(), "{fen}");
    }
}
