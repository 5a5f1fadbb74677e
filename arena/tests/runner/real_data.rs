//! Games with real tablebases and a real engine.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{env, fs};

use elomill_arena::{
    Ending, Flaw, Opening, Outcome, Pair, Pairing, Referee, Rules, Sides, Table, Tablebases,
    Variant,
};
use shakmaty::{Color, Position};

use crate::fixture::{Match, NO_ADJUDICATION, PATIENT, config, limits, opening};

fn with_tables(names: &[&str], fen: &str, moves: &str) -> Match {
    let dir = PathBuf::from(env::var_os("ELOMILL_TEST_DATA").unwrap()).join("syzygy");
    let file = |name| dir.join(format!("{name}.rtbw"));
    let tables = Tablebases::open(&names.iter().map(file).collect::<Vec<_>>()).unwrap();
    let mut game = Match::both_playing(moves);
    game.referee = Referee::new(NO_ADJUDICATION, Some(Arc::new(tables)));
    game.opening = opening(fen);
    game
}

#[test]
fn a_file_that_is_no_table_is_refused() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("KQvK.rtbw");
    let open = || Tablebases::open(std::slice::from_ref(&path)).unwrap_err();
    assert!(open().to_string().contains("KQvK.rtbw"));
    fs::write(&path, [b'x'; 80]).unwrap();
    assert!(open().to_string().contains("does not begin like one"));
}

#[test]
#[ignore = "needs the Syzygy tables in ELOMILL_TEST_DATA"]
fn tablebases_decide_a_game_as_soon_as_they_are_exact() {
    let white_wins = Outcome::Won(Color::White);
    for (fen, moves, outcome) in [
        ("4k3/8/8/8/8/8/r7/R3K3 w - - 9 40", "a1a2", white_wins),
        (
            "k7/8/8/8/8/8/P7/K7 w - - 9 40",
            "a1b1 a8b8 a2a3",
            Outcome::Drawn,
        ),
        ("7k/8/8/P7/8/8/8/K7 w - - 0 40", "", white_wins),
    ] {
        let game = with_tables(&["KRvK", "KPvK"], fen, moves);
        let pair = game.play();
        let first = &pair.games[0];
        assert_eq!((first.ending, first.outcome), (Ending::Tablebase, outcome));
        assert_eq!(first.plies.len(), moves.split_whitespace().count());

        let objection = Referee::new(NO_ADJUDICATION, None).check(&game.opening, &pair);
        let expected = Flaw::Unfinished(Ending::Tablebase);
        assert_eq!(objection.unwrap_err().flaw, expected);
    }
}

#[test]
#[ignore = "needs the Syzygy tables in ELOMILL_TEST_DATA"]
fn play_goes_on_where_tablebases_are_not_exact() {
    let castling_right = "4k3/8/8/8/8/8/8/R3K3 w Q - 0 1";
    let running_counter = "4k3/8/8/8/8/8/8/R3K3 w - - 90 60";
    let missing_table = "4k3/8/8/8/8/8/8/Q3K3 w - - 0 1";
    for fen in [castling_right, running_counter, missing_table] {
        let pair = with_tables(&["KRvK"], fen, "a1a2").play();
        let first = &pair.games[0];
        assert_eq!((first.ending, first.plies.len()), (Ending::IllegalMove, 1));
    }
}

fn stockfish_pair(table: &mut Table, opening: &Opening) -> Pair {
    let limits = limits("N=2000", "N=1000");
    let pair = table.play_games([opening; 2], limits, &AtomicBool::new(false));
    pair.unwrap()
}

fn castles(opening: &Opening, pair: &Pair) -> bool {
    pair.games.iter().any(|game| {
        let mut position = opening.position();
        game.plies.iter().any(|ply| {
            let mv = ply.uci.to_move(&position).unwrap();
            position.play_unchecked(mv);
            mv.is_castle()
        })
    })
}

#[test]
#[ignore = "needs /usr/games/stockfish"]
fn stockfish_plays_chess960_and_double_chess960_reproducibly() {
    let rules = Rules {
        variant: Variant::Chess960,
        ..Rules::default()
    };
    let referee = Referee::new(rules, None);
    let mut table = Table::new(Arc::new(Pairing {
        engines: Sides::from_fn(|_| config("/usr/games/stockfish".into())),
        referee: referee.clone(),
        timeouts: PATIENT,
    }));
    let moves = |pair: Pair| {
        let games = pair.games.map(|game| game.plies.into_iter());
        games.map(|plies| plies.map(|ply| ply.uci).collect::<Vec<_>>())
    };
    for fen in [
        "bqnbnrkr/pppppppp/8/8/8/8/PPPPPPPP/BQNBNRKR w HFhf - 0 1",
        "rkrbbnnq/pppppppp/8/8/8/8/PPPPPPPP/NBBQRKRN w GEca - 0 1",
    ] {
        let opening = opening(fen);
        let pair = stockfish_pair(&mut table, &opening);
        assert_eq!(referee.check(&opening, &pair), Ok(()));
        assert!(pair.games.iter().all(|game| !game.ending.is_fault()));
        assert!(castles(&opening, &pair), "nobody castled in {fen}");
        assert_eq!(moves(stockfish_pair(&mut table, &opening)), moves(pair));
    }
}
