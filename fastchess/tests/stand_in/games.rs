//! What engines are told, how games end, and how they are written.

use crate::rig::{Rig, found, loser, winner};
use crate::scripted::Script;

const ONE_GAME: &str = "-games 1 -rounds 1";

#[test]
fn a_game_has_the_tags_and_comments_of_fastchess() {
    let white = "info string note 7\ninfo depth 3 seldepth 5 score cp -5 nodes 9\ninfo depth 4 score cp 70 lowerbound";
    let rig = Rig::new(&[
        winner().saying(&[white]),
        loser().saying(&["info depth 2 score mate -1 upperbound pv g7g5"]),
    ]);
    rig.write("book.pgn", "[Event \"?\"]\n\n1. e4 f6 2. d4 g5 *\n");
    rig.run(&format!(
        "{ONE_GAME} -openings file=@book.pgn plies=2 -event Cup -epdout file=@epd \
         -pgnout file=@pgn nodes=true seldepth=true pv=true match_line=note"
    ));
    assert_eq!(rig.pgn(), include_str!("game.pgn"));
    assert_eq!(
        rig.read("epd"),
        "rnbqkbnr/ppppp2p/5p2/6pQ/3PP3/8/PPP2PPP/RNB1KBNR b KQkq - hmvc 1; fmvn 3;\n"
    );

    for (notation, moves) in [
        ("lan", "2. d2d4 g7g5 3. Qd1h5# 1-0"),
        ("uci", "2. d2d4 g7g5 3. d1h5 1-0"),
    ] {
        rig.run(&format!(
            "{ONE_GAME} -pgnout file=@pgn min=true notation={notation}"
        ));
        assert!(
            rig.pgn()
                .ends_with(&format!("[Result \"1-0\"]\n\n1. e2e4 f7f6 {moves}\n\n"))
        );
    }
}

#[test]
fn adjudication_follows_the_scores_as_fastchess_does() {
    let moves = "g1f3 g8f6 e2e3 b8c6 b1c3 f6g8 f3g1 g8f6 g1f3 f6g8 f3g1 g8f6 g1f3";
    for (white, black, flags, expected) in [
        // The pawn move starts the count again, and is its first ply.
        (
            "cp 5",
            "cp -5",
            "-draw movecount=2 score=5",
            "6 Draw by adjudication",
        ),
        (
            "cp 5",
            "cp -5",
            "-draw movenumber=4 score=5",
            "8 Draw by adjudication",
        ),
        (
            "cp 6",
            "cp 0",
            "-draw score=5",
            "13 Draw by 3-fold repetition",
        ),
        (
            "cp 0",
            "cp -9",
            "-resign movecount=2 score=9",
            "4 White wins by adjudication",
        ),
        (
            "cp 0",
            "cp -9",
            "-resign score=9 twosided=true -maxmoves 4",
            "8 Draw by adjudication",
        ),
        (
            "mate -9",
            "cp 9",
            "-resign score=9 twosided=true",
            "3 Black wins by adjudication",
        ),
    ] {
        let rig = Rig::new(
            &[white, black]
                .map(|score| Script::playing(moves).saying(&[&format!("info score {score}")])),
        );
        let reason = found(r"\{(.*)\}", &rig.run(&format!("{ONE_GAME} {flags}")).out);
        assert_eq!(
            format!("{} {reason}", found(r#"PlyCount "(\d+)"#, &rig.pgn())),
            expected,
            "{flags}"
        );
    }
}

#[test]
fn limits_combine_and_options_are_set_for_each_game() {
    let rig = Rig::new(&[winner(), loser()]);
    let options =
        "option.Hash=7.5 'option.Clear Hash=true' option.Threads=2 option.hash=1 option.Threads=65";
    let run = rig.run(&format!(
        "-rounds 1 -each tc=40/1:00+0.5 depth=3 restart=on {options}"
    ));
    run.says("Warning; A doesn't have option hash\n")
        .says("Warning; Invalid value for option Threads; 65\n");
    let engine = &rig.engines[0];
    assert_eq!(
        engine.received("go")[0],
        "go nodes 1 depth 3 wtime 60500 btime 60500 winc 500 binc 500 movestogo 40"
    );
    let set = ["Threads value 2", "Hash value 7.5", "Clear Hash"].repeat(2);
    assert_eq!(
        found("name (.*)", &engine.received("setoption").join("\n")),
        set.join(" ")
    );
    assert_eq!(engine.starts(), 2);
}

#[test]
fn what_engines_claim_is_checked() {
    let rig = Rig::new(&[
        winner().saying(&["info score mate 3 pv d2d4"]),
        loser().saying(&["info score mate 2"]),
    ]);
    let flags = format!("{ONE_GAME} -check-mate-pvs -testEnv -log file=@log engine=true");
    let run = rig.run(&flags);
    run.says("Warning; Incomplete mating PV - from A :: Info; info score mate 3 pv d2d4 :: Position; startpos :: Moves; \n")
        .says("Warning; Bestmove does not match beginning of last PV - move e2e4 from A :: ")
        .says("Warning; Illegal PV move - move d2d4 from A :: ")
        .says("Warning; Sign mismatch in mate scores 3 and 2 from A (White) and B (Black) :: Infos; info score mate 3 pv d2d4 ; info score mate 2 :: Position; startpos :: Moves; e2e4 f7f6\n");
    assert!(run.succeeded);
    assert!(rig.read("log").contains(">  B ---> bestmove f7f6\n"));

    let strict = rig.run(&format!("{flags} -strict"));
    assert!(!strict.succeeded && !strict.out.contains("Finished game"));
}
