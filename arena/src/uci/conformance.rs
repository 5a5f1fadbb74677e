//! Whether an engine speaks UCI well enough to be tested.

use std::num::{NonZeroU32, NonZeroU64};
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Serialize;
use shakmaty::Position;
use shakmaty::uci::UciMove;

use super::search::Reply;
use super::{Engine, NEVER_ABORT, SearchError, StartError};
use crate::{Clock, EngineCommand, EngineOption, Limit, Opening, Timeouts, Variant};

const MOVE_TIMEOUT: Duration = Duration::from_secs(10);
const MOVE_TIME: Limit = Limit::MoveTime(Duration::from_millis(100));
const LOW_CLOCK: Limit = Limit::Clock(Clock {
    moves: None,
    base: Duration::from_millis(200),
    increment: Duration::from_millis(10),
});
const NODE_COUNT: u32 = 100_000;
const NODES: Limit = Limit::Nodes(NonZeroU64::new(NODE_COUNT as u64).unwrap());
/// The range is wide because engines often report the count of their last whole iteration, or treat
/// the limit as soft.
const LIKELY_NODES: RangeInclusive<u32> = NODE_COUNT / 10..=NODE_COUNT * 10;
const DEPTH: Limit = Limit::Depth(NonZeroU32::new(3).unwrap());

/// A position and a move, after which an engine that misreads or miswrites a kind of move has no
/// legal answer: en passant and promotion are forced, and castling gives check.
const SPECIAL_MOVES: [(&str, &str); 3] = [
    ("7k/8/6Q1/8/4p3/4P3/3P4/4K3 w - - 0 1", "d2d4"),
    ("7k/8/6Q1/8/8/8/p7/4K3 w - - 0 1", "e1e2"),
    ("5k2/8/8/8/8/1N6/p7/4K2R w K - 0 1", "e1g1"),
];
/// Late enough that an engine's own opening book cannot answer in place of its search.
const MIDDLEGAME: (&str, &str) = (
    "2kr3r/ppq2pp1/2pbpn1p/7P/3P4/2P2N2/PP1BQPP1/2KR3R w - - 3 17",
    "c1b1",
);
/// Searched in between, to fill the engine's tables with entries that `ucinewgame` has to clear.
const OTHER_POSITIONS: [(&str, &str); 2] = [
    (
        "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2PBPN2/PP1N1PPP/R2QK2R w KQ - 4 18",
        "d4c5",
    ),
    ("8/5pk1/6p1/R6p/7P/r5P1/5PK1/8 w - - 0 40", "a5b5"),
];

/// The result of one check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// What was checked.
    pub check: &'static str,
    /// How much it matters.
    pub grade: Grade,
    /// What was found, and what to do about it.
    pub detail: String,
}

/// How much a [`Finding`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// All is well.
    Ok,
    /// Some kinds of test will not work, or not well.
    Warning,
    /// Ordinary tests will not work.
    Problem,
}

impl Finding {
    /// `outcome` describes a success, or a failure that has the grade `if_failed`.
    pub fn of(check: &'static str, if_failed: Grade, outcome: Result<String, String>) -> Self {
        let (grade, detail) = match outcome {
            Ok(detail) => (Grade::Ok, detail),
            Err(detail) => (if_failed, detail),
        };
        Self {
            check,
            grade,
            detail,
        }
    }
}

/// Tries what tests ask of an engine, each thing in a process of its own.
pub fn check_conformance(config: &EngineCommand) -> Vec<Finding> {
    use Grade::{Problem, Warning};
    let start = |what, variant, options: &[EngineOption]| {
        let options = [&config.options, options].concat();
        let config = EngineCommand {
            options,
            ..config.clone()
        };
        let started = launch(&config, variant);
        started
            .map(|_| String::from(what))
            .map_err(|error| error.to_string())
    };
    let handshake = start("it answers uci and isready", Variant::Standard, &[]);
    if handshake.is_err() {
        return vec![Finding::of("start", Problem, handshake)];
    }
    let usual = [("Threads", "1"), ("Hash", "16")].map(|(name, it)| EngineOption::named(name, it));
    let obeys = |limit: Limit| {
        search(config, limit, &[MIDDLEGAME]).map(|_| format!("it moves when given {limit}"))
    };
    let special = search(config, LOW_CLOCK, &SPECIAL_MOVES)
        .map(|_| "it knows en passant, promotion and castling".to_owned());
    vec![
        Finding::of("start", Problem, handshake),
        Finding::of(
            "options",
            Warning,
            start("it has Threads and Hash", Variant::Standard, &usual),
        ),
        Finding::of("moves", Problem, special),
        Finding::of("clock", Problem, obeys(LOW_CLOCK)),
        Finding::of("movetime", Warning, obeys(MOVE_TIME)),
        Finding::of("depth", Warning, obeys(DEPTH)),
        Finding::of("scores", Warning, reports_scores(config)),
        Finding::of("nodes", Warning, repeats_itself(config)),
        Finding::of(
            "chess960",
            Warning,
            start("it has UCI_Chess960", Variant::Chess960, &[]),
        ),
    ]
}

fn reports_scores(config: &EngineCommand) -> Result<String, String> {
    let replies = search(config, MOVE_TIME, &[MIDDLEGAME])?;
    if replies.iter().all(|reply| reply.evaluation.is_some()) {
        return Ok("it reports them".to_owned());
    }
    Err("it prints no `info score`, so games are not adjudicated and give no data".to_owned())
}

fn repeats_itself(config: &EngineCommand) -> Result<String, String> {
    let summary = |reply: &Reply| (reply.mv, reply.evaluation);
    let fresh = search(config, NODES, &[MIDDLEGAME])?.pop();
    let nodes = fresh.and_then(|reply| reply.evaluation?.nodes);
    if let Some(nodes) = nodes.filter(|nodes| !LIKELY_NODES.contains(nodes)) {
        return Err(format!(
            "it searched {nodes} nodes at {NODES}, so it seems to ignore `go nodes`; test it on a clock"
        ));
    }
    let [first, second] = OTHER_POSITIONS;
    let used = search(config, NODES, &[MIDDLEGAME, first, second, MIDDLEGAME])?.pop();
    if fresh.as_ref().map(summary) == used.as_ref().map(summary) {
        return Ok(format!(
            "it keeps to {NODES}, and a new game repeats the search"
        ));
    }
    Err("a search after ucinewgame differs from a new process's, so games at fixed nodes cannot be audited".to_owned())
}

/// Has one process search each position in a new game.
fn search(
    config: &EngineCommand,
    limit: Limit,
    all: &[(&str, &str)],
) -> Result<Vec<Reply>, String> {
    let run = || -> Result<_, SearchError> {
        let mut engine = launch(config, Variant::Standard)?;
        let openings = all.iter().filter_map(|&(fen, mv)| opening(fen, mv));
        openings
            .map(|opening| engine.search_new_game(&opening, limit, &NEVER_ABORT))
            .collect()
    };
    run().map_err(|error| error.to_string())
}

fn opening(fen: &str, mv: &str) -> Option<Opening> {
    let start = Opening::from_fen(fen, Variant::Standard).ok()?.position();
    let mv = mv.parse::<UciMove>().ok()?.to_move(&start).ok()?;
    Opening::new(start, vec![mv])
        .ok()
        .filter(|it| !it.position().is_game_over())
}

fn launch(config: &EngineCommand, variant: Variant) -> Result<Engine, StartError> {
    let timeouts = Timeouts {
        move_timeout: MOVE_TIMEOUT,
        ..Timeouts::default()
    };
    Engine::launch(&NEVER_ABORT, config, variant, timeouts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_positions_force_what_they_are_meant_to() {
        let [passing, promoting, checked] =
            SPECIAL_MOVES.map(|(fen, mv)| opening(fen, mv).unwrap().position());
        assert!(passing.legal_moves().iter().all(|mv| mv.is_en_passant()));
        assert!(promoting.legal_moves().iter().all(|mv| mv.is_promotion()));
        assert!(checked.is_check());
        for (fen, mv) in [MIDDLEGAME].into_iter().chain(OTHER_POSITIONS) {
            assert!(opening(fen, mv).is_some(), "{fen}");
        }
    }
}
