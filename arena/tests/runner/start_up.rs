//! Starting engines, and refusing those that cannot play.

use std::fs;
use std::time::Duration;

use elomill_arena::{
    Engine, EngineConfig, EngineOption, Opening, OptionOrigin, PlayError, Score, Side, Sides,
    StartError, Timeouts, Variant,
};

use crate::fixture::{Match, PATIENT, WINNING, config, opening};
use crate::scripted::{Quirk, Script, ScriptedEngine};

const HURRIED: Timeouts = Timeouts {
    startup_timeout: Duration::from_millis(200),
    ..PATIENT
};

fn with_options(engine: &ScriptedEngine, options: &[(&str, Option<&str>)]) -> EngineConfig {
    let option = |&(name, value): &(&str, Option<&str>)| EngineOption {
        name: name.to_owned(),
        value: value.map(str::to_owned),
        origin: OptionOrigin::User,
    };
    EngineConfig {
        options: options.iter().map(option).collect(),
        ..config(engine.program())
    }
}

fn start(config: &EngineConfig) -> Result<Engine, StartError> {
    Engine::start(config, Variant::Standard, PATIENT)
}

#[track_caller]
fn assert_mentions(error: &impl ToString, parts: &[&str]) {
    let message = error.to_string();
    for part in parts {
        assert!(message.contains(part), "no {part:?} in: {message}");
    }
}

#[test]
fn options_are_set_before_the_engine_is_declared_ready() {
    let engine = Script::playing("").with(Quirk::Whitespace).install();
    let options = [
        ("hash", Some("32")),
        ("eval file", Some("my net.bin")),
        ("clear hash", None),
        ("threads", Some("2")),
    ];
    let _running = start(&with_options(&engine, &options)).unwrap();
    let expected = [
        "uci",
        "setoption name Threads value 2",
        "setoption name Hash value 32",
        "setoption name Eval File value my net.bin",
        "setoption name Clear Hash",
        "isready",
    ];
    assert_eq!(engine.received(""), expected);
}

#[test]
fn an_option_larger_than_the_pipe_arrives_whole() {
    let engine = Script::playing("").install();
    let value = "n".repeat(500_000);
    start(&with_options(&engine, &[("Eval File", Some(&value))])).unwrap();
    assert!(engine.received("setoption")[0].ends_with(&value));
}

#[test]
fn an_engine_that_stops_reading_cannot_block_the_runner() {
    let engine = Script::playing("").with(Quirk::Deaf).install();
    let config = with_options(&engine, &[("Eval File", Some(&"n".repeat(500_000)))]);
    let error = Engine::start(&config, Variant::Standard, HURRIED).unwrap_err();
    assert_mentions(&error, &["within 200ms"]);
}

#[test]
fn a_mistyped_option_is_a_bad_option() {
    let engine = Script::playing("").install();
    let error = start(&with_options(&engine, &[("Hsah", Some("1"))])).unwrap_err();
    assert!(error.is_bad_option());
    assert_mentions(&error, &["\"Hsah\"", "did you mean \"Hash\"?"]);
    engine.assert_gone();
}

#[test]
fn a_program_that_cannot_run_is_explained() {
    let dir = tempfile::tempdir().unwrap();
    let program = dir.path().join("engine");
    let error = start(&config(program.clone())).unwrap_err();
    assert!(!error.is_bad_option());
    assert_mentions(&error, &[program.to_str().unwrap(), "check the path"]);

    let error = start(&config(dir.path().join("typo/engine"))).unwrap_err();
    assert_mentions(&error, &["check the path"]);

    fs::write(&program, "").unwrap();
    assert_mentions(&start(&config(program)).unwrap_err(), &["chmod +x"]);
}

#[test]
fn an_engine_that_never_says_uciok_is_an_error() {
    let engine = Script::playing("").with(Quirk::NoUciok).install();
    let error = Engine::start(&config(engine.program()), Variant::Standard, HURRIED).unwrap_err();
    assert_mentions(&error, &["did not say uciok", "--startup-timeout"]);
}

#[test]
fn an_engine_that_cannot_begin_a_game_gives_no_result() {
    let base = Script::playing("").with(Quirk::ExitOnNewGame);
    let game = Match::new(&Script::playing(WINNING), &base);
    let mut table = game.table();
    let early = table.start_engines().unwrap_err();
    for error in [early, game.play_at(&mut table).unwrap_err()] {
        assert!(matches!(error, PlayError::Start { side, .. } if side == Side::Base));
        assert_mentions(&error, &["base", "exit status: 7", "out of cheese"]);
    }
    assert_eq!(game.dev.received("go").len(), 0);
}

#[test]
fn an_option_that_is_refused_at_a_new_game_is_a_bad_option() {
    let scripted = Script::playing("e2e4")
        .with(Quirk::RefuseOnNewGame)
        .install();
    let config = with_options(&scripted, &[("Eval File", Some("nets/new.nnue"))]);
    let mut engine = start(&config).unwrap();
    let error = engine.evaluate(&Opening::default(), "D=1".parse().unwrap());
    assert_mentions(
        &error.unwrap_err(),
        &["refused option \"Eval File\"", "cannot load new.nnue"],
    );
    assert_eq!(scripted.received("go").len(), 0);
    scripted.assert_gone();
}

#[test]
fn a_refused_trial_option_gives_no_result() {
    let game = Match::against_loser(&Script::playing(WINNING).with(Quirk::RefuseOnNewGame));
    let mut table = game.table();
    let mut play_with = |network| {
        table.try_options(Sides {
            dev: vec![EngineOption::named("Eval File", network)],
            base: Vec::new(),
        });
        game.play_at(&mut table)
    };
    play_with("old.nnue").unwrap();
    let searches = game.dev.received("go").len();

    let Err(PlayError::Start { side, error }) = play_with("new.nnue") else {
        panic!("the refusal went unheard");
    };
    assert_eq!(side, Side::Dev);
    assert!(error.is_bad_option());
    assert_eq!(game.dev.received("go").len(), searches);
}

#[test]
fn evaluation_is_one_search_in_a_new_game() {
    let script = Script::playing("e2e4").saying(&["info depth 4 score cp -35"]);
    let scripted = script.install();
    let mut engine = start(&config(scripted.program())).unwrap();
    let mut evaluate = |opening| engine.evaluate(&opening, "D=4".parse().unwrap());

    let score = evaluate(Opening::default()).unwrap();
    assert_eq!(score, Some(Score::Centipawns(-35)));
    assert_eq!(scripted.received("ucinewgame").len(), 1);

    let stalemate = opening("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1");
    assert_eq!(evaluate(stalemate).unwrap(), None);

    let error = evaluate(opening("7k/8/6K1/8/8/8/8/R7 w - - 0 1")).unwrap_err();
    assert_mentions(&error, &["illegal move \"e2e4\""]);
    scripted.assert_gone();
}
