//! The one table of settings.

use elomill_arena::Side;

/// A setting: a flag of `elomill test`, and a key of a test file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Key {
    /// The flag without its dashes.
    pub name: &'static str,
    /// What it takes.
    pub value: ValueKind,
    /// One line about it.
    pub help: &'static str,
    /// The group that it is listed in.
    pub heading: &'static str,
}

/// What a setting takes. The text is a placeholder for the value, such as `FILE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// Nothing as a flag; `true` or `false` anywhere else.
    Switch,
    /// One value.
    One(&'static str),
    /// One value each time that it is given.
    Repeatable(&'static str),
}

use ValueKind::{One, Repeatable, Switch};

macro_rules! keys {
    ($($heading:literal { $($name:literal, $value:expr, $help:literal;)+ })+) => {
        &[$($(Key { name: $name, value: $value, help: $help, heading: $heading },)+)+]
    };
}

/// Every setting, in the order in which to show them.
pub const KEYS: &[Key] = keys! {
    "Engines" {
        "repo", One("PATH|URL"), "The engine's git repository [default: the current one]";
        "dev", One("REF"), "The branch, tag or commit to test [default: the working tree]";
        "base", One("REF"), "What to compare it with [default: dev's merge base with the main branch]";
        "dev-patch", One("FILE"), "A diff to apply on top of dev";
        "base-patch", One("FILE"), "A diff to apply on top of base";
        "dev-cmd", One("PROGRAM"), "A ready executable in place of a build of dev";
        "base-cmd", One("PROGRAM"), "A ready executable in place of a build of base";
        "dev-bench", One("NODES"), "The bench that dev must give, or off [default: its commit's `Bench:`]";
        "base-bench", One("NODES"), "The bench that base must give, or off [default: its commit's `Bench:`]";
        "network", One("FILE"), "A network that both builds get as EVALFILE";
        "dev-network", One("FILE"), "A network for dev's build alone";
        "base-network", One("FILE"), "A network for base's build alone";
        "compiler", One("NAME"), "The compiler that both Makefile builds get as CC or CXX";
    }
    "Limits" {
        "tc", One("TC"), "Seconds and increment, as in 8+0.08, 1:30+1 or 40/60 [default: 8+0.08]";
        "nodes", One("N"), "Nodes for each move, in place of a clock";
        "depth", One("N"), "A depth for each move, in place of a clock";
        "movetime", One("MS"), "Milliseconds for each move, in place of a clock";
        "dev-tc", One("TC"), "Dev's own time control";
        "dev-nodes", One("N"), "Dev's own nodes for each move";
        "dev-depth", One("N"), "Dev's own depth";
        "dev-movetime", One("MS"), "Dev's own milliseconds for each move";
        "base-tc", One("TC"), "Base's own time control";
        "base-nodes", One("N"), "Base's own nodes for each move";
        "base-depth", One("N"), "Base's own depth";
        "base-movetime", One("MS"), "Base's own milliseconds for each move";
        "reference-nps", One("N"), "The bench speed at which clocks are not scaled, or off to scale none [default: the first measured]";
    }
    "Engine options" {
        "option", Repeatable("NAME=VALUE"), "A UCI option for both engines; a name alone presses a button";
        "dev-option", Repeatable("NAME=VALUE"), "A UCI option for dev alone";
        "base-option", Repeatable("NAME=VALUE"), "A UCI option for base alone";
        "threads", One("N"), "Short for the option Threads=N [default: 1]";
        "hash", One("MB"), "Short for the option Hash=MB [default: 16]";
    }
    "Test" {
        "preset", One("NAME"), "stc, ltc, vstc, smp, stc-simplify, ltc-simplify, or one from elomill.toml [default: stc]";
        "sprt", One("ELO0,ELO1"), "The bounds of the SPRT [default: 0,5]";
        "games", One("N"), "A fixed number of games, in place of an SPRT";
        "precision", One("ELO"), "Play until the 95% error of Elo is this small, in place of an SPRT";
        "alpha", One("RATE"), "The SPRT's false-pass rate [default: 0.05]";
        "beta", One("RATE"), "The SPRT's false-fail rate [default: 0.05]";
        "model", One("MODEL"), "The scale of the bounds: normalized or logistic [default: normalized]";
        "max-games", One("N"), "End an SPRT or a test for precision after this many games";
        "then", Repeatable("STAGE"), "An SPRT to start once this has passed: a preset, settings such as \"tc=40+0.4 sprt=0,3\", or both";
        "name", One("TEXT"), "What to call the test [default: dev's branch, patch or commit subject]";
        "priority", One("N"), "Tests of a higher priority are played first [default: 0]";
        "weight", One("N"), "The test's share of the workers among those of its priority [default: 1]";
    }
    "Tuning" {
        "params", One("FILE"), "Lines of `name, int|float, start, min, max, c_end, r_end`, with or without the type";
        "iterations", One("N"), "The pairs to play, in place of `games` [default: 10000]";
        "freeze", Repeatable("NAME"), "A parameter that keeps its starting value";
        "from", One("ID"), "Start from the values of this earlier tune, and without `params` take its parameters";
    }
    "Data" {
        "genfens", Switch, "Take the openings from the engine's genfens command";
        "genfens-args", One("TEXT"), "What to add to that command";
        "random-plies", One("N"), "The random moves after each opening of the book, or one more [default: 4]";
        "out", One("FILE"), "Write the positions to this file: bulletformat for .bin or .data, PGN for .pgn, or else text";
    }
    "Race" {
        "hold-alpha", Switch, "Make `alpha` the false-pass rate of the whole race, and not of each variant";
    }
    "Games" {
        "book", One("FILE"), "Openings in EPD or PGN, compressed or not [default: the built-in book]";
        "seed", One("N"), "Orders the book [default: random]";
        "chess960", Switch, "Play Chess960";
        "resign", One("RULE|off"), "When a game is given up as lost [default: \"movecount=3 score=600\"]";
        "draw", One("RULE|off"), "When a game is given up as drawn [default: \"movenumber=34 movecount=8 score=20\"]";
        "max-moves", One("N"), "Draw a game once each engine has played this many moves";
        "syzygy", One("FOLDER"), "Adjudicate by the .rtbw tables in this folder";
        "time-margin", One("MS"), "The overrun of a clock that is forgiven [default: 100]";
        "move-timeout", One("SECONDS"), "The longest wait for a move under a node or depth limit [default: 60]";
        "startup-timeout", One("SECONDS"), "The longest wait for uciok and readyok [default: 30]";
    }
    "Running" {
        "concurrency", One("N"), "Games to play at once [default: ELOMILL_CONCURRENCY, or as many as the cores allow]";
        "pin", Switch, "Pin each game to its cores";
        "pgn", One("FILE"), "Write the games to this file";
        "json", Switch, "Print the result as JSON";
        "data", One("FOLDER"), "Where tests are stored [default: the platform's data folder]";
        "server", One("URL"), "Submit to this coordinator, in place of playing here";
        "token", One("TOKEN"), "The token for that coordinator";
        "ca-cert", One("FILE"), "For https://, a PEM file to trust in place of the system's roots";
        "detach", Switch, "Submit the test and exit without waiting for its result";
        "strict", Switch, "Exit with status 3 if the result has a warning";
    }
};

impl Key {
    /// The setting that `typed` names, whatever its letter case and separators.
    pub(crate) fn find(typed: &str) -> Option<&'static Self> {
        let typed = fold(typed);
        KEYS.iter().find(|key| {
            let is_list = matches!(key.value, Repeatable(_));
            let name = fold(key.name);
            typed == name || (is_list && typed == name + "s")
        })
    }

    /// Whether it belongs to one kind of work, and not to a test's games.
    pub(crate) fn is_for_workflow(&self) -> bool {
        self.name == "then" || ["Tuning", "Data", "Race"].contains(&self.heading)
    }

    /// The side that the setting is for, if only one, and the rest of its name.
    pub(super) fn split(&self) -> (Option<Side>, &'static str) {
        match self.name.split_once('-') {
            Some(("dev", rest)) => (Some(Side::Dev), rest),
            Some(("base", rest)) => (Some(Side::Base), rest),
            _ => (None, self.name),
        }
    }
}

/// What is left of a name when letter case and separators are ignored.
pub fn fold(name: &str) -> String {
    name.to_lowercase().replace(['-', '_', ' '], "")
}
