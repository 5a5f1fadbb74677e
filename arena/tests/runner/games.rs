//! Games that end without a fault, however untidily the engines talk.

use elomill_arena::{Ending, Opening, Referee, Rules, Score, Variant};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Position};

use crate::fixture::{
    DEV_LOSES_BOTH, DEV_WINS_BOTH, Match, NO_ADJUDICATION, SHUFFLE, WINNING, endings, opening,
    outcomes,
};
use crate::scripted::{Quirk, Script};

#[test]
fn engines_are_reused_and_reset_for_each_game() {
    let game = Match::against_loser(&Script::playing(WINNING));
    let mut table = game.table();
    for _ in 0..2 {
        let pair = game.play_at(&mut table).unwrap();
        assert_eq!(outcomes(&pair), DEV_WINS_BOTH);
        assert_eq!(endings(&pair), [Ending::Checkmate; 2]);
    }
    drop(table);
    assert_eq!(game.dev.starts(), 1);
    assert_eq!(game.dev.received("ucinewgame").len(), 4);
    assert_eq!(game.dev.received("go"), ["go nodes 1000"; 10]);
    assert_eq!(
        game.dev.received("position")[..2],
        ["position startpos", "position startpos moves e2e4 f7f6"]
    );
}

#[test]
fn untidy_output_costs_nothing() {
    for quirk in [
        Quirk::Banner,
        Quirk::Crlf,
        Quirk::Whitespace,
        Quirk::BadUtf8,
        Quirk::StderrMidline,
        Quirk::HugeLine,
        Quirk::TwoBestmoves,
        Quirk::Afterthought,
    ] {
        let dev = Script::playing(WINNING).saying(&["info depth 7 score cp 31 pv e2e4"]);
        let pair = Match::against_loser(&dev.with(quirk)).play();
        assert_eq!(outcomes(&pair), DEV_WINS_BOTH, "{quirk:?}");
        let first = pair.games[0].plies[0];
        let expected = (Some(Score::Centipawns(31)), 7);
        assert_eq!((first.score, first.depth), expected, "{quirk:?}");
    }
}

#[test]
fn a_late_copy_of_a_move_is_not_the_next_move() {
    // In the first search, and long after the engine has earned the runner's trust.
    for (quirk, search) in [(Quirk::Echo, 1), (Quirk::Echo, 21), (Quirk::CloseEcho, 21)] {
        let dev = Script::playing(WINNING).with(quirk);
        let game = Match::against_loser(&dev.only_in_search(search));
        let mut table = game.table();
        for _ in 0..5 {
            assert_eq!(outcomes(&game.play_at(&mut table).unwrap()), DEV_WINS_BOTH);
        }
    }
}

#[test]
fn only_untidy_engines_keep_being_asked_whether_they_are_ready() {
    let asked_in_fifth_pair = |quirk| {
        let game = Match::against_loser(&Script::playing(WINNING).with(quirk));
        let mut table = game.table();
        let totals = [(); 5].map(|()| {
            assert_eq!(outcomes(&game.play_at(&mut table).unwrap()), DEV_WINS_BOTH);
            game.dev.received("isready").len()
        });
        totals[4] - totals[3]
    };
    let (games, searches) = (2, 5);
    assert_eq!(asked_in_fifth_pair(Quirk::None), games);
    assert_eq!(asked_in_fifth_pair(Quirk::Afterthought), games + searches);
}

#[test]
fn resigning_goes_by_the_last_exact_score_of_the_first_variation() {
    let play = |dev_says: &[&str]| {
        let base = Script::playing(SHUFFLE).saying(&["info depth 9 score cp 700"]);
        let mut game = Match::new(&Script::playing(SHUFFLE).saying(dev_says), &base);
        game.referee = Referee::new(Rules::default(), None);
        game.play()
    };
    let hopeless = play(&[
        "info score cp 0\ninfo score cp -700",
        "info score cp -800",
        "info score mate -5",
    ]);
    assert_eq!(endings(&hopeless), [Ending::Resignation; 2]);
    assert_eq!(outcomes(&hopeless), DEV_LOSES_BOTH);

    let noisy = play(&["info depth 9 multipv 1 score cp 12 nps 5000000000\n\
                        info depth 9 multipv 2 score cp -900\n\
                        info depth 10 score cp -700 upperbound\n\
                        info string last score cp -999 bestmove soon"]);
    assert_eq!(endings(&noisy), [Ending::Repetition; 2]);
    assert_eq!(noisy.games[0].plies[0].score, Some(Score::Centipawns(12)));

    let tight_lipped = play(&["info score cp -700", "info nodes 5"]);
    assert_eq!(endings(&tight_lipped), [Ending::Repetition; 2]);
}

#[test]
fn book_moves_are_sent_and_count_for_repetition() {
    let mut position = Chess::default();
    let book = SHUFFLE.split(' ').take(5).map(|text| {
        let mv = text.parse::<UciMove>().unwrap().to_move(&position).unwrap();
        position.play_unchecked(mv);
        mv
    });
    let mut game = Match::both_playing(SHUFFLE);
    game.opening = Opening::new(Chess::default(), book.collect()).unwrap();
    let pair = game.play();
    assert_eq!(endings(&pair), [Ending::Repetition; 2]);
    assert_eq!(pair.games[0].plies.len(), 3);
    assert_eq!(
        game.base.received("position")[0],
        "position startpos moves g1f3 g8f6 f3g1 f6g8 g1f3"
    );
}

#[test]
fn castling_is_rewritten_in_the_notation_of_the_variant() {
    let fen = "4k3/8/8/8/8/8/8/4K2R w K - 0 1";
    let mut game = Match::both_playing("e1h1");
    game.opening = opening(fen);
    game.play();
    assert_eq!(
        game.base.received("position")[0],
        format!("position fen {fen} moves e1g1")
    );
}

#[test]
fn chess960_tells_a_king_step_from_castling() {
    let fen = "4k3/8/8/8/8/8/8/5K1R w H - 0 1";
    // Only after castling is there a rook on f1.
    let mut game = Match::new(
        &Script::playing("f1h1 e8d8 f1f2"),
        &Script::playing("f1g1 e8d8 f1f2"),
    );
    let variant = Variant::Chess960;
    let rules = Rules {
        variant,
        ..NO_ADJUDICATION
    };
    game.referee = Referee::new(rules, None);
    game.opening = opening(fen);
    assert_eq!(game.play().games.map(|game| game.plies.len()), [3, 2]);
    assert_eq!(
        game.base.received("setoption")[0],
        "setoption name UCI_Chess960 value true"
    );
    assert_eq!(
        game.base.received("position")[0],
        format!("position fen {fen} moves f1h1")
    );
}
