//! The one table of settings. The flags, the keys of files, the form, the API's schema and
//! `docs/settings-reference.md` all follow from it.
//!
//! A row gives, in this order:
//!
//! 1. The name, and a placeholder for the value.
//! 2. The [`Group`], which decides the kinds of work that take it.
//! 3. The [`Scope`]s in which it may be set, besides flags and test files.
//! 4. The help, and any `default`. That is shown only; the code that reads the value applies it.
//! 5. Any `form` field.
//! 6. After `=>`, either `field: Type = parser` for a plain setting, or a [`Target`] in brackets.
//!    The parsers are in `parse.rs`: `whole`, `positive`, `switch`, `path` and others.
//! 7. `sent Capability::Name`, if a plain setting is to be stored with the test and sent to its
//!    workers, in [`ExtraSettings`]. Its type then needs `Display` and `FromStr`.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use elomill_arena::{DrawRule, Resign, TablebaseOutcomes, closest};
use elomill_model::MethodName;
use elomill_proto::{Capability, ExtraSettings, OpeningOrder, PgnExtras, ScaleBy, TestId};

use super::error::SettingError;
use super::key::FormSection::{Goal, Main, Queue, Rules, Terms};
use super::key::Scope::{Cloned, Form, Project, Stage};
use super::key::ValueKind::{One, Repeatable, Switch};
use super::key::{Group, Key, Scope, Target, ValueKind, fold};
use super::options::{HASH, THREADS};
use super::parse::{
    Input, OrOff, choice, fraction, milliseconds, once, or_off, parsed, path, path_or_auto,
    path_or_off, pieces, positive, random_plies, seconds, signed, switch, tune_number, whole,
};
use super::program::RepoAddress;
use super::table_macro::settings;

const ANYWHERE: &[Scope] = &[Project, Form, Cloned, Stage];
/// What changes a build, which clones and stages keep.
const BUILD: &[Scope] = &[Project, Form];
const NETWORK: &[Scope] = &[Project, Form, Cloned];
/// Only as a flag or in a test file.
const COMMAND: &[Scope] = &[];
/// A file may give such a value as a table.
pub(super) const RULE: ValueKind = One("RULE|off");

settings! {
    "Engines" {
        "repo", One("PATH|URL"), All, COMMAND, "The engine's git repository", default "the current one"
            => repo: RepoAddress = RepoAddress::parse;
        "dev", One("REF"), DevProgram, &[Form], "The branch, tag or commit to test", default "the working tree" => [Revision];
        "base", One("REF"), Base, BUILD, "What to compare it with", default "dev's merge base with the main branch" => [Revision];
        "dev-repo", One("PATH|URL"), DevProgram, &[Form], "Another repository for dev",
            form Main.field("Repository of dev").rank(-1).hint("A fork on the engine's host, or another engine's name").blank("The engine's own") => [Repository];
        "base-repo", One("PATH|URL"), Base, &[Form], "Another repository for base, whose main branch is then the default",
            form Queue.field("Repository of base").hint("A fork on the engine's host, or another engine's name").blank("The engine's own") => [Repository];
        "dev-patch", One("FILE"), DevTerms, COMMAND, "A diff to apply on top of dev" => [Patch];
        "base-patch", One("FILE"), Base, &[Project], "A diff to apply on top of base" => [Patch];
        "dev-cmd", One("PROGRAM"), DevProgram, COMMAND, "A ready executable in place of a build of dev" => [Executable];
        "base-cmd", One("PROGRAM"), Base, COMMAND, "A ready executable in place of a build of base" => [Executable];
        "dev-bench", One("NODES"), DevProgram, BUILD, "The bench that dev must give, or off", default "its commit's `Bench:`",
            form Queue.field("Bench of dev").hint("Nodes, or off").blank("From its commit") => [Bench];
        "base-bench", One("NODES"), Base, BUILD, "The bench that base must give, or off", default "its commit's `Bench:`",
            form Queue.field("Bench of base").hint("Nodes, or off").blank("From its commit") => [Bench];
        "network", One("FILE"), All, NETWORK, "A network that both builds get as EVALFILE, or off",
            form Rules.field("Network") => [Network];
        "dev-network", One("FILE"), DevTerms, NETWORK, "A network for dev's build alone", form Rules.field("Network of dev") => [Network];
        "base-network", One("FILE"), Base, NETWORK, "A network for base's build alone", form Rules.field("Network of base") => [Network];
        "compiler", One("NAME"), All, BUILD, "The compiler for both sides' builds by make or CMake",
            form Queue.field("Compiler").rank(-1) => compiler: String = parsed;
    }
    "Starting the engines" {
        "args", One("TEXT"), All, COMMAND, "Arguments for both engines, split as a shell would" => [Args];
        "dev-args", One("TEXT"), DevTerms, COMMAND, "Dev's own arguments" => [Args];
        "base-args", One("TEXT"), Base, COMMAND, "Base's own arguments" => [Args];
        "dir", One("FOLDER"), All, COMMAND, "The working folder of both: one of the source for a build, or one here for an executable",
            default "that of the build or the executable" => [Dir];
        "dev-dir", One("FOLDER"), DevTerms, COMMAND, "Dev's own working folder" => [Dir];
        "base-dir", One("FOLDER"), Base, COMMAND, "Base's own working folder" => [Dir];
        "env", Repeatable("NAME=VALUE"), All, COMMAND, "An environment variable for both engines" => [Env];
        "dev-env", Repeatable("NAME=VALUE"), DevTerms, COMMAND, "A variable for dev alone" => [Env];
        "base-env", Repeatable("NAME=VALUE"), Base, COMMAND, "A variable for base alone" => [Env];
        "extra-file", Repeatable("PATH"), All, COMMAND, "A file or folder to put into the working folder of both engines" => [ExtraFile];
        "dev-extra-file", Repeatable("PATH"), DevTerms, COMMAND, "A file or folder for dev alone" => [ExtraFile];
        "base-extra-file", Repeatable("PATH"), Base, COMMAND, "A file or folder for base alone" => [ExtraFile];
        "skip-bench", Switch, All, BUILD, "Run neither bench, as for engines that have none or one that varies",
            form Queue.field("Skip the benches").rank(1) => [SkipBench];
        "dev-skip-bench", Switch, DevTerms, &[Form], "Do not run dev's bench" => [SkipBench];
        "base-skip-bench", Switch, Base, &[Form], "Do not run base's bench" => [SkipBench];
        "restart", Switch, All, ANYWHERE, "Start new processes for each game" => restart: bool = switch, sent Capability::Restart;
    }
    "Limits" {
        "tc", One("TC"), All, ANYWHERE, "Seconds and increment, as in 8+0.08, 1:30+1 or 40/60", default "8+0.08",
            form Terms.field("Limit").hint("8+0.08, 40/60, N=25000, D=8 or MT=100") => [Limit];
        "nodes", One("N"), All, ANYWHERE, "Nodes for each move, in place of a clock" => [Limit];
        "depth", One("N"), All, ANYWHERE, "A depth for each move, in place of a clock" => [Limit];
        "movetime", One("MS"), All, ANYWHERE, "Milliseconds for each move, in place of a clock" => [Limit];
        "dev-tc", One("TC"), DevTerms, ANYWHERE, "Dev's own time control", form Terms.field("Limit of dev alone") => [Limit];
        "dev-nodes", One("N"), DevTerms, ANYWHERE, "Dev's own nodes for each move" => [Limit];
        "dev-depth", One("N"), DevTerms, ANYWHERE, "Dev's own depth" => [Limit];
        "dev-movetime", One("MS"), DevTerms, ANYWHERE, "Dev's own milliseconds for each move" => [Limit];
        "base-tc", One("TC"), Base, ANYWHERE, "Base's own time control", form Terms.field("Limit of base alone") => [Limit];
        "base-nodes", One("N"), Base, ANYWHERE, "Base's own nodes for each move" => [Limit];
        "base-depth", One("N"), Base, ANYWHERE, "Base's own depth" => [Limit];
        "base-movetime", One("MS"), Base, ANYWHERE, "Base's own milliseconds for each move" => [Limit];
        "reference-nps", One("N"), All, ANYWHERE, "The bench speed at which clocks are not scaled, or off to scale none", default "the first measured",
            form Terms.field("Reference speed").rank(1).hint("Nodes a second, or off for unscaled clocks")
            => reference_nps: OrOff<NonZeroU64> = or_off(positive);
        "scale-by", One("SIDE"), All, &[Project, Form, Stage], "Whose bench speed scales both clocks: dev, base or both", default "base",
            form Terms.field("Scale the clocks by").rank(1).choices(&[("base", "Base's speed"), ("dev", "Dev's speed"), ("both", "Both")])
            => scale_by: ScaleBy = choice, sent Capability::ScaleBy;
    }
    "Engine options" {
        "option", Repeatable("NAME=VALUE"), All, ANYWHERE, "A UCI option for both engines; a name alone presses a button",
            form Terms.field("UCI options").blank("Name=value, one a line") => [Options];
        "dev-option", Repeatable("NAME=VALUE"), DevTerms, ANYWHERE, "A UCI option for dev alone",
            form Terms.field("Options of dev alone").blank("Name=value, one a line") => [Options];
        "base-option", Repeatable("NAME=VALUE"), Base, ANYWHERE, "A UCI option for base alone",
            form Terms.field("Options of base alone").blank("Name=value, one a line") => [Options];
        "threads", One("N"), All, ANYWHERE, "Short for the option Threads=N", default "1", form Terms.field("Threads") => [UciOption(THREADS)];
        "hash", One("MB"), All, ANYWHERE, "Short for the option Hash=MB", default "16", form Terms.field("Hash in MB") => [UciOption(HASH)];
    }
    "Test" {
        "preset", One("NAME"), All, ANYWHERE, "stc, ltc, vstc, smp, stc-simplify, ltc-simplify, stc-fail-early, ltc-fail-early, speed, or one from elomill.toml", default "stc"
            => preset: String = parsed;
        "sprt", One("ELO0,ELO1"), Sprt, ANYWHERE, "The bounds of the SPRT", default "0,5",
            form Goal.field("SPRT bounds").hint("Such as 0,5 or -5,0") => [Bounds];
        "games", One("N"), Games, ANYWHERE, "A fixed number of games, in place of an SPRT",
            form Goal.field("Fixed number of games").rank(2).hint("A test plays these in place of an SPRT") => [Games];
        "precision", One("ELO"), Precision, ANYWHERE, "Play until the 95% error of Elo is this small, in place of an SPRT",
            form Goal.field("Precision").rank(2).hint("Play until the 95% error of Elo is this small") => [Precision];
        "alpha", One("RATE"), Sprt, ANYWHERE, "The SPRT's false-pass rate", default "0.05", form Goal.field("False passes (α)").rank(1) => [Alpha];
        "beta", One("RATE"), Sprt, ANYWHERE, "The SPRT's false-fail rate", default "0.05", form Goal.field("False failures (β)").rank(1) => [Beta];
        "model", One("MODEL"), Sprt, ANYWHERE, "The scale of the bounds: normalized or logistic", default "normalized",
            form Goal.field("Scale of the bounds").choices(&[("normalized", "Normalized Elo"), ("logistic", "Logistic Elo")]) => [Model];
        "max-games", One("N"), MaxGames, ANYWHERE, "End an SPRT or a test for precision after this many games",
            form Goal.field("Most games") => [MaxGames];
        "then", Repeatable("STAGE"), Stages, &[Form], "A test to start once this has passed: a preset, settings such as \"tc=40+0.4 sprt=0,3\", or both",
            form Main.field("Then, as a chain").rank(1).hint("A stage a line, such as ltc or tc=40+0.4 sprt=0,3").blank("Nothing")
            => [Stages];
        "name", One("TEXT"), All, &[Form, Cloned, Stage], "What to call the test", default "dev's branch, patch or commit subject"
            => name: String = parsed;
        "notes", One("TEXT"), All, &[Form, Cloned], "What to say of the test, on its page",
            form Main.field("Notes").rank(2).long().blank("None")
            => notes: String = parsed;
        "priority", One("N"), All, ANYWHERE, "Tests of a higher priority are played first", default "0",
            form Queue.field("Priority").rank(-2).hint("Higher ones are played first").blank("0") => priority: i32 = signed;
        "weight", One("N"), All, ANYWHERE, "The test's share of the workers among those of its priority", default "1",
            form Queue.field("Weight").rank(-2).hint("Its share among those of its priority") => weight: NonZeroU32 = positive;
    }
    "Speed" {
        "seconds", One("N"), Speed, &[Form, Stage], "For how long to time the benches", default "90",
            form Goal.field("Seconds").hint("For how long a worker times the benches").blank("90") => [Seconds];
    }
    "Tuning" {
        "params", One("FILE|auto"), Tune, &[Form], "Lines of `name, int|float, start, min, max`, with or without `c_end, r_end`; or auto, for the engine's spin options",
            form Main.field("Parameters").long().blank("auto, or lines of: name, int, start, min, max")
            => params: PathBuf = path_or_auto;
        "method", One("METHOD"), Tune, &[Project, Form], "spsa, or genetic, which also takes check and combo options", default "spsa",
            form Main.field("Method").choices(&[("spsa", "SPSA"), ("genetic", "Genetic")]).blank("SPSA")
            => method: MethodName = choice;
        "population", One("N"), Tune, &[Project, Form], "The individuals of a genetic tune", default "32",
            form Goal.field("Population").hint("Of a genetic tune").blank("32") => population: u32 = whole;
        "spsa-alpha", One("EXPONENT"), Tune, &[Project, Form], "How fast SPSA's moves shrink", default "0.602",
            form Goal.field("SPSA's α").rank(1).blank("0.602") => spsa_alpha: f64 = fraction;
        "spsa-gamma", One("EXPONENT"), Tune, &[Project, Form], "How fast its perturbations shrink, where `c_end` is given", default "0.101",
            form Goal.field("SPSA's γ").rank(1).blank("0.101") => spsa_gamma: f64 = fraction;
        "spsa-a-ratio", One("SHARE"), Tune, &[Project, Form], "Its constant A, which damps the first moves, as a share of the iterations", default "0.1",
            form Goal.field("SPSA's A ratio").rank(1).blank("0.1") => spsa_a_ratio: f64 = fraction;
        "iterations", One("N"), Tune, &[Form], "The pairs to play, in place of `games`", default "10000",
            form Goal.field("Iterations").hint("One pair each").blank("10000") => [Iterations];
        "freeze", Repeatable("NAME"), Tune, &[Form], "A parameter that keeps its starting value",
            form Terms.field("Frozen parameters").rank(2).blank("Names, one a line") => [Freeze];
        "from", One("ID"), Tune, &[Form], "Start from the values of this earlier tune, and without `params` take its parameters",
            form Main.field("From the values of tune").hint("Its parameters too, unless you give some").blank("A number")
            => from: TestId = tune_number;
    }
    "Data" {
        "genfens", Switch, Datagen, &[Form], "Take the openings from the engine's genfens command",
            form Main.field("Openings").choices(&[("false", "The book, and random moves"), ("true", "The engine's genfens")]).blank("The book, and random moves") => genfens: bool = switch;
        "genfens-args", One("TEXT"), Datagen, &[Form], "What to add to that command",
            form Rules.field("Arguments of genfens").blank("None") => genfens_args: String = parsed;
        "random-plies", One("N"), Datagen, &[Form], "The random moves after each opening of the book, or one more", default "4",
            form Rules.field("Random plies").blank("4")
            => random_plies: u32 = random_plies;
        "out", One("FILE"), Datagen, COMMAND, "Write the positions to this file: bulletformat for .bin or .data, viriformat for .vf, binpack for .binpack, PGN for .pgn, or else text"
            => out: PathBuf = path;
    }
    "Race" {
        "hold-alpha", Switch, Race, &[Form], "Make `alpha` the false-pass rate of the whole race, and not of each variant",
            form Goal.field("α holds for the whole race").rank(1).blank("Off")
            => hold_alpha: bool = switch;
    }
    "Games" {
        "book", One("FILE"), All, ANYWHERE, "Openings in EPD or PGN, compressed or not", default "the built-in book", form Rules.field("Book").rank(-1) => [Book];
        "seed", One("N"), All, ANYWHERE, "Orders the book", default "random",
            form Rules.field("Seed of the book").rank(1).blank("Random") => seed: u64 = whole;
        "book-order", One("ORDER"), Paired, &[Project, Form, Stage], "random, or sequential for the order of the file", default "random"
            => book_order: OpeningOrder = choice, sent Capability::BookOrder;
        "book-start", One("N"), Paired, &[Project, Form, Stage], "The opening of that order to begin with", default "1"
            => book_start: NonZeroU64 = positive, sent Capability::BookStart;
        "book-plies", One("N"), All, &[Project, Form, Stage], "Cut each opening's moves to this many plies" => book_plies: NonZeroUsize = positive;
        "chess960", Switch, All, &[Project, Form, Stage], "Play Chess960",
            form Rules.field("Variant").rank(1).choices(&[("false", "Standard"), ("true", "Chess960")]) => chess960: bool = switch;
        "resign", RULE, All, ANYWHERE, "When a game is given up as lost; with twosided=false, by the loser's scores alone", default "\"movecount=3 score=600\"",
            form Rules.field("Resign").hint("movecount=3 score=600, or off") => resign: OrOff<Resign> = or_off(parsed);
        "draw", RULE, All, ANYWHERE, "When a game is given up as drawn", default "\"movenumber=34 movecount=8 score=20\"",
            form Rules.field("Draw").hint("movenumber=34 movecount=8 score=20, or off") => draw: OrOff<DrawRule> = or_off(parsed);
        "max-moves", One("N"), All, ANYWHERE, "Draw a game once each engine has played this many moves"
            => max_moves: OrOff<NonZeroU32> = or_off(positive);
        "syzygy", One("FOLDER"), All, &[Project, Stage], "Adjudicate by the .rtbw tables in this folder" => syzygy: OrOff<PathBuf> = path_or_off;
        "worker-syzygy", One("PIECES"), All, &[Project, Form, Stage], "Adjudicate by each worker's own tables, of up to this many pieces",
            form Rules.field("Adjudicate by Syzygy").rank(2).hint("Pieces; only workers with such tables play")
            => worker_syzygy: NonZeroU32 = pieces, sent Capability::WorkerSyzygy;
        "engine-syzygy", One("PIECES"), All, &[Project, Form, Stage], "Give both engines each worker's own tables, of up to this many pieces",
            form Rules.field("Syzygy for the engines").rank(2).hint("Pieces; only workers with such tables play")
            => engine_syzygy: NonZeroU32 = pieces, sent Capability::EngineSyzygy;
        "syzygy-pieces", One("PIECES"), All, ANYWHERE, "Adjudicate by tables only with at most this many pieces"
            => syzygy_pieces: NonZeroU32 = pieces, sent Capability::SyzygyPieces;
        "syzygy-results", One("KIND"), All, ANYWHERE, "The results from tables that end a game: wins, draws or both", default "both"
            => syzygy_results: TablebaseOutcomes = choice, sent Capability::SyzygyResults;
        "syzygy-ignore-fifty", Switch, All, ANYWHERE, "Take a win from tables even if the fifty-move rule would spoil it"
            => syzygy_ignore_fifty: bool = switch, sent Capability::SyzygyIgnoreFifty;
        "pgn-extras", One("LIST"), All, ANYWHERE, "What the PGN also says of each move: any of nodes, seldepth, timeleft and pv"
            => pgn_extras: PgnExtras = parsed, sent Capability::PgnExtras;
        "check-pv", Switch, All, ANYWHERE, "Warn of illegal PVs, and of mate scores that the PV does not bear out"
            => check_pv: bool = switch, sent Capability::CheckPv;
        "time-margin", One("MS"), All, ANYWHERE, "The overrun of a clock that is forgiven", default "100" => time_margin: Duration = milliseconds;
        "move-timeout", One("SECONDS"), All, ANYWHERE, "The longest wait for a move under a node or depth limit", default "60"
            => move_timeout: Duration = seconds;
        "startup-timeout", One("SECONDS"), All, ANYWHERE, "The longest wait for uciok and readyok", default "30"
            => startup_timeout: Duration = seconds;
    }
    "Running" {
        "concurrency", One("N"), All, COMMAND, "Games to play at once", default "ELOMILL_CONCURRENCY, or as many as a worker would play"
            => concurrency: NonZeroU32 = positive;
        "pin", Switch, All, COMMAND, "Pin each game to its cores" => pin: bool = switch;
        "pgn", One("FILE"), All, COMMAND, "Write the games to this file" => pgn: PathBuf = path;
        "pgn-append", Switch, All, COMMAND, "Add the games to the end of that file" => pgn_append: bool = switch;
        "log", One("FILE"), All, COMMAND, "Add every line to and from each engine to this file, with times" => log: PathBuf = path;
        "json", Switch, All, COMMAND, "Print the result as JSON" => json: bool = switch;
        "data", One("FOLDER"), All, COMMAND, "Where tests are stored", default "the platform's data folder" => data: PathBuf = path;
        "server", One("URL"), All, COMMAND, "Submit to this coordinator, in place of playing here" => server: String = parsed;
        "token", One("TOKEN"), All, COMMAND, "The token for that coordinator" => token: String = parsed;
        "ca-cert", One("FILE"), All, COMMAND, "For https://, a PEM file to trust in place of the system's roots" => ca_cert: PathBuf = path;
        "detach", Switch, All, COMMAND, "Submit the test and exit without waiting for its result" => detach: bool = switch;
        "strict", Switch, All, COMMAND, "Exit with status 3 if the result has a warning" => strict: bool = switch;
    }
}

impl Key {
    /// The setting that `typed` names, whatever its letter case and separators.
    pub(crate) fn find(typed: &str) -> Result<&'static Self, SettingError> {
        let folded = fold(typed);
        let found = KEYS.iter().find(|key| {
            let name = fold(key.name);
            folded == name || (matches!(key.value, Repeatable(_)) && folded == name + "s")
        });
        found.ok_or_else(|| {
            let problem = match closest(typed, KEYS.iter().map(|key| key.name)) {
                Some(name) => format!("there is no such setting; did you mean `{name}`?"),
                None => "there is no such setting; `elomill test --help` lists them".to_owned(),
            };
            SettingError::new(&typed.escape_debug().to_string(), problem)
        })
    }
}

impl Scope {
    /// The settings that may be set here.
    pub fn keys(self) -> impl Iterator<Item = &'static Key> {
        KEYS.iter().filter(move |key| key.scopes.contains(&self))
    }
}
