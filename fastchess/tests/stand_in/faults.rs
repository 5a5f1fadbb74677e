//! Engines that fail. Workers count these by the words of the reason.

use crate::rig::{Rig, found, loser, winner};
use crate::scripted::{Quirk, Script};

#[test]
fn a_crash_ends_the_tournament_unless_it_is_to_recover() {
    let rig = || Rig::new(&[winner().with(Quirk::Exit).only_in_search(2), loser()]);
    let stopped = rig().run("-rounds 1");
    stopped
        .says("no recover option")
        .says("(A vs B): 0-1 {White disconnects}")
        .says("Tournament was interrupted.");
    assert!(!stopped.succeeded && !stopped.out.contains("game 2"));

    let rig = rig();
    let recovered = rig.run("-rounds 1 -recover");
    recovered.says("\nPlayer: A\n  Timeouts: 0\n  Crashed: 1\n\nFinished match");
    assert!(recovered.succeeded);
    assert_eq!(
        found(r#"Termination "(.*)""#, &rig.pgn()),
        "abandoned normal"
    );
}

#[test]
fn a_late_engine_loses_on_time_and_a_deaf_one_stalls() {
    for (quirk, reason, termination) in [
        (Quirk::Slow, "0-1 {White loses on time (", "time forfeit"),
        (Quirk::Late, "0-1 {White loses on time (", "time forfeit"),
        (
            Quirk::Silent,
            "0-1 {White's connection stalls}",
            "abandoned",
        ),
    ] {
        let rig = Rig::new(&[winner().with(quirk), loser()]);
        rig.run("-games 1 -rounds 1 -recover -ping-ms 2000 -each nodes=0 st=0.01")
            .says(reason);
        assert_eq!(found(r#"Termination "(.*)""#, &rig.pgn()), termination);
    }
}

#[test]
fn an_illegal_move_is_named() {
    let rig = Rig::new(&[winner(), Script::playing("(none) e7e4")]);
    let run = rig.run("-rounds 1");
    run.says("Warning; Illegal move e7e4 played by B\nFinished game 1 (A vs B): 1-0 {Black makes an illegal move}")
        .says("Warning; Move does not match uci move format");
    let moves = "1. e4 {/0 0.000s, Black makes an illegal move: e7e4} 1-0 {White makes an illegal move: (none)} 0-1";
    assert_eq!(found(r"\n\n([^\[].*)", &rig.pgn()), moves);
}

#[test]
fn an_engine_that_does_not_start_is_fatal() {
    let run = Rig::new(&[winner().with(Quirk::NoUciok), loser()]).run("-recover -startup-ms 50");
    assert!(!run.says("Fatal; A engine startup failure").succeeded);
}
