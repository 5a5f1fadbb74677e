//! Engines that lose by failing, and the evidence that they leave.

use std::process::{Command, Stdio};
use std::time::Duration;

use elomill_arena::{Ending, Evidence, Outcome, Pair, Side};
use shakmaty::Color;

use crate::fixture::{
    DEV_LOSES_BOTH, DEV_WINS_BOTH, Match, WINNING, endings, limits, opening, outcomes,
};
use crate::scripted::{Quirk, Script};

/// Only dev is on a limit that this shortens, so a slow machine cannot make base fail.
const SHORT: Duration = Duration::from_millis(200);

fn evidence(pair: &Pair, game: usize) -> &Evidence {
    pair.games[game].evidence.as_ref().unwrap()
}

fn with_hurried_dev(dev: &Script, limit: &str) -> Match {
    let mut game = Match::against_loser(dev);
    game.limits = limits(limit, "N=1000");
    game.timeouts.time_margin = Duration::ZERO;
    game
}

fn run_replay(evidence: &Evidence) -> (String, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", &evidence.replay]).stdin(Stdio::null());
    let output = shell.output().unwrap();
    [output.stdout, output.stderr]
        .map(|bytes| String::from_utf8(bytes).unwrap())
        .into()
}

#[test]
fn anything_but_a_legal_move_loses() {
    for (text, summary) in [
        ("", "dev sent \"bestmove\" with no move"),
        ("0000", "dev played the illegal move \"0000\""),
        ("(none)", "dev played the illegal move \"(none)\""),
        ("a7a8", "dev played the illegal move \"a7a8\""),
        ("a7a8k", "dev played the illegal move \"a7a8k\""),
        ("Q@e4", "dev played the illegal move \"Q@e4\""),
    ] {
        let dev = Script::playing(&format!("{text} h8g8"));
        let mut game = Match::new(&dev, &Script::playing("a1b1"));
        game.opening = opening("7k/P7/8/8/8/8/8/K5R1 w - - 0 1");
        let pair = game.play();
        assert_eq!(endings(&pair), [Ending::IllegalMove; 2]);
        assert_eq!(outcomes(&pair), DEV_LOSES_BOTH);
        assert_eq!(evidence(&pair, 0).summary, summary);
        assert_eq!(evidence(&pair, 0).exit, None);
    }
}

#[test]
fn playing_the_same_move_again_is_illegal() {
    let pair = Match::against_loser(&Script::playing("e2e4 0000 e2e4")).play();
    assert_eq!(endings(&pair), [Ending::IllegalMove; 2]);
    assert!(evidence(&pair, 0).summary.contains("e2e4"));
}

#[test]
fn a_crash_loses_even_if_a_child_holds_the_pipe_open() {
    for quirk in [Quirk::Exit, Quirk::ExitWithChild] {
        let game = Match::against_loser(&Script::playing(WINNING).with(quirk));
        let pair = game.play();
        assert_eq!(endings(&pair), [Ending::Crash; 2]);
        assert_eq!(outcomes(&pair), DEV_LOSES_BOTH);
        assert_eq!((game.dev.starts(), game.base.starts()), (2, 1));
        let evidence = evidence(&pair, 1);
        assert_eq!(evidence.side, Side::Dev);
        assert_eq!(evidence.exit.as_deref(), Some("exit status: 7"));
        assert_eq!(evidence.stderr, "out of cheese");
        let last_lines = "< readyok\n> position startpos moves f2f3\n> go nodes 1000";
        assert!(evidence.transcript.ends_with(last_lines), "{evidence:?}");
    }
}

#[test]
fn an_engine_that_dies_while_its_opponent_thinks_is_the_one_that_loses() {
    let dev = Script::playing(WINNING).with(Quirk::ExitAfterMove);
    let pair = Match::against_loser(&dev).play();
    assert_eq!(endings(&pair), [Ending::Crash; 2]);
    assert_eq!(outcomes(&pair), DEV_LOSES_BOTH);
    assert_eq!(pair.games[0].plies.len(), 2);
}

#[test]
fn an_engine_that_dies_between_games_is_replaced_without_a_loss() {
    let dev = Script::playing(WINNING).with(Quirk::ExitAfterMove);
    let game = Match::against_loser(&dev.only_in_search(3));
    assert_eq!(outcomes(&game.play()), DEV_WINS_BOTH);
    assert_eq!(game.dev.starts(), 2);
}

#[test]
fn an_engine_that_hangs_between_games_is_replaced_without_a_loss() {
    let dev = Script::playing(WINNING).with(Quirk::HangAfterMove);
    let mut game = Match::against_loser(&dev.only_in_search(3));
    game.timeouts.startup_timeout = Duration::from_secs(5);
    assert_eq!(outcomes(&game.play()), DEV_WINS_BOTH);
    assert_eq!(game.dev.starts(), 2);
}

#[test]
fn no_move_under_a_node_limit_is_a_stall() {
    for quirk in [Quirk::Silent, Quirk::Flood, Quirk::EndlessLine] {
        let mut game = Match::against_loser(&Script::playing(WINNING).with(quirk));
        game.limits = limits("N=1000", "60+0");
        game.timeouts.move_timeout = SHORT;
        let pair = game.play();
        assert_eq!(endings(&pair), [Ending::Stall; 2], "{quirk:?}");
        assert_eq!(outcomes(&pair), DEV_LOSES_BOTH);
        assert_eq!(evidence(&pair, 0).exit, None);
    }
}

#[test]
fn no_move_on_a_clock_is_a_time_loss() {
    for (quirk, limit) in [
        (Quirk::Silent, "0.1+0"),
        (Quirk::Flood, "0.1+0"),
        (Quirk::EndlessLine, "MT=100"),
    ] {
        let pair = with_hurried_dev(&Script::playing(WINNING).with(quirk), limit).play();
        assert_eq!(endings(&pair), [Ending::TimeLoss; 2], "{quirk:?}");
        assert_eq!(outcomes(&pair), DEV_LOSES_BOTH);
    }
}

#[test]
fn a_late_move_never_reaches_the_next_game() {
    let dev = Script::playing(WINNING).with(Quirk::Late);
    let mut game = with_hurried_dev(&dev.only_in_search(1), "0.1+0");
    let mut table = game.table();
    let first = game.play_at(&mut table).unwrap();
    assert_eq!(first.games[0].ending, Ending::TimeLoss);
    // The second game may be lost on time too if the machine is busy, but not by a stale move.
    assert_ne!(first.games[1].ending, Ending::IllegalMove);
    assert!(game.dev.starts() >= 2);
    game.limits = limits("N=1000", "N=1000");
    assert_eq!(outcomes(&game.play_at(&mut table).unwrap()), DEV_WINS_BOTH);
}

#[test]
fn a_time_loss_against_a_bare_king_is_a_draw() {
    let mut game = with_hurried_dev(&Script::playing("").with(Quirk::Silent), "0.1+0");
    game.base = Script::playing("h1h2").install();
    game.opening = opening("8/8/4k3/8/8/2K5/8/7q b - - 0 1");
    let pair = game.play();
    assert_eq!(endings(&pair), [Ending::TimeLoss; 2]);
    let expected = [Outcome::Won(Color::Black), Outcome::Drawn];
    assert_eq!(outcomes(&pair), expected);
}

#[test]
fn the_replay_command_shows_the_answer_again() {
    let game = Match::against_loser(&Script::playing("e2e4 0000 a1a8").with(Quirk::Slow));
    let pair = game.play();
    let (stdout, stderr) = run_replay(evidence(&pair, 0));
    assert!(stdout.ends_with("bestmove a1a8\n"), "{stdout}");
    assert_eq!(stderr, "exit status 0\n");
    let last_lines = ["position startpos moves e2e4 f7f6", "go nodes 1000", "quit"];
    assert!(
        game.dev
            .received("")
            .ends_with(&last_lines.map(String::from))
    );
}

#[test]
fn the_replay_command_shows_the_crash_again() {
    let game = Match::against_loser(&Script::playing(WINNING).with(Quirk::Exit));
    let (_, stderr) = run_replay(evidence(&game.play(), 0));
    assert_eq!(stderr, "out of cheese\nexit status 7\n");
}
