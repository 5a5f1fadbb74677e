//! What engines are told about time, and what they are charged.

use elomill_arena::Ending;

use crate::fixture::{Match, SHUFFLE, endings, limits};
use crate::scripted::{Quirk, SLOW_SEARCH, Script, ScriptedEngine};

/// The number after `key` in each `go` command that an engine received.
fn told(engine: &ScriptedEngine, key: &str) -> Vec<u128> {
    let value = |line: &String| {
        let mut words = line.split(' ').skip_while(|&word| word != key);
        words.nth(1).unwrap().parse().unwrap()
    };
    engine.received("go").iter().map(value).collect()
}

#[test]
fn moves_to_go_counts_down_and_the_clock_refills() {
    let mut game = Match::both_playing(SHUFFLE);
    game.limits = limits("3/600", "3/600");
    game.play();
    assert_eq!(told(&game.dev, "movestogo"), [3, 2, 1, 3, 3, 2, 1, 3]);
    let white = told(&game.dev, "wtime");
    assert!(white[2] < 600_000 && white[3] > 600_000, "{white:?}");
}

#[test]
fn time_odds_follow_the_engine_from_colour_to_colour() {
    let mut game = Match::both_playing(SHUFFLE);
    game.limits = limits("10+0", "5+1");
    game.play();
    assert_eq!(
        game.dev.received("go")[0],
        "go wtime 10000 btime 5000 winc 0 binc 1000"
    );
    assert_eq!(
        game.base.received("go")[4],
        "go wtime 5000 btime 10000 winc 1000 binc 0"
    );
}

#[test]
fn an_overrun_within_the_margin_is_forgiven_and_leaves_no_debt() {
    let slow = Script::playing(SHUFFLE).with(Quirk::Slow);
    let mut game = Match::new(&slow, &Script::playing(SHUFFLE));
    game.limits = limits("0.01+0", "D=3");
    let pair = game.play();
    assert_eq!(endings(&pair), [Ending::Repetition; 2]);
    assert_eq!(told(&game.dev, "wtime")[..4], [10, 1, 1, 1]);
    assert!(u128::from(pair.games[0].plies[0].millis) >= SLOW_SEARCH.as_millis());
    assert_eq!(game.base.received("go"), ["go depth 3"; 8]);
}
