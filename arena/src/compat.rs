//! Released items that Elomill itself no longer uses. Each converts to its successor.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, atomic::AtomicBool};

use crate::pgn::Cause;
use crate::uci::NEVER_ABORT;
use crate::{
    Book, BookGenerator, Confinement, Engine, EngineCommand, EngineOption, Finding, GenerateError,
    InvalidGame, Limit, MatchConfig, Opening, Pair, PgnError, PgnResults, PgnTags, PlayError,
    RandomizeError, Referee, Runner, Side, Sides, StartError, Timeouts, Variant, check_conformance,
};

/// The former name of [`InvalidGame`].
#[deprecated = "renamed to `InvalidGame`"]
pub type Objection = InvalidGame;

// Not a deprecated type alias, through which `use ScatterError::*` would fail.
pub use crate::RandomizeError as ScatterError;

impl Book {
    /// The former name of [`Self::randomized`].
    #[deprecated = "renamed to `randomized`"]
    pub fn scattered(&self, count: u64, plies: u32, seed: u64) -> Result<Self, RandomizeError> {
        self.randomized(count, plies, seed)
    }
}

/// An executable and the settings to give it.
#[derive(Clone, Debug)]
pub struct EngineConfig {
    /// The executable.
    pub program: PathBuf,
    /// The directory that it runs in.
    pub working_dir: PathBuf,
    /// The UCI options to set.
    pub options: Vec<EngineOption>,
    /// The sandbox that it runs in, if any. That chooses another working directory.
    pub confinement: Option<Arc<dyn Confinement>>,
}

impl EngineConfig {
    fn to_command(&self) -> EngineCommand {
        EngineCommand {
            program: self.program.clone(),
            working_dir: self.working_dir.clone(),
            options: self.options.clone(),
            confinement: self.confinement.clone(),
            ..EngineCommand::default()
        }
    }
}

impl Engine {
    /// Starts the program, sets its options and waits until it is ready.
    pub fn start(
        config: &EngineConfig,
        variant: Variant,
        timeouts: Timeouts,
    ) -> Result<Self, StartError> {
        Self::launch(&NEVER_ABORT, &config.to_command(), variant, timeouts)
    }
}

/// Tries what tests ask of an engine, each thing in a process of its own.
pub fn check_engine(config: &EngineConfig) -> Vec<Finding> {
    check_conformance(&config.to_command())
}

/// Who plays whom, under which rules.
#[derive(Clone, Debug)]
pub struct Pairing {
    /// The two engines.
    pub engines: Sides<EngineConfig>,
    /// Decides the games.
    pub referee: Referee,
    /// How long to wait for the engines.
    pub timeouts: Timeouts,
}

/// One game slot. Its two engines start when first needed, are kept from game to game, are
/// replaced after a fault, and are shut down on drop.
#[derive(Debug)]
pub struct Table(Runner);

impl Table {
    /// A table with no process yet.
    pub fn new(pairing: Arc<Pairing>) -> Self {
        let Pairing {
            engines,
            referee,
            timeouts,
        } = Arc::unwrap_or_clone(pairing);
        let engines = Sides::from_fn(|side| engines[side].to_command());
        Self(Runner::new(Arc::new(MatchConfig {
            engines,
            referee,
            timeouts,
        })))
    }

    /// Has these options set before each game from now on, as a tune does for each pair.
    pub fn try_options(&mut self, options: Sides<Vec<EngineOption>>) {
        self.0.set_tuned_options(options);
    }

    /// Starts the engines now, to learn early whether they can play.
    pub fn start_engines(&mut self) -> Result<(), PlayError> {
        self.0.start_engines()
    }

    /// Plays the first opening with dev as White, then the second with dev as Black. Blocks until
    /// both games are over, or until shortly after `abort` is set.
    pub fn play_games(
        &mut self,
        openings: [&Opening; 2],
        limits: Sides<Limit>,
        abort: &AtomicBool,
    ) -> Result<Pair, PlayError> {
        let first = self
            .0
            .play_game(openings[0], Side::Dev, limits, abort, None)?;
        let second = self
            .0
            .play_game(openings[1], Side::Base, limits, abort, None)?;
        Ok(Pair {
            games: [first, second],
        })
    }
}

/// Everything that decides which positions a generated book holds, and how fast they come.
#[derive(Clone, Debug)]
pub struct BookRecipe {
    /// The engine that scores the positions.
    pub engine: EngineConfig,
    /// The number of positions to keep.
    pub count: u64,
    /// The random moves that lead to each, counting those of both sides.
    pub plies: u32,
    /// The greatest advantage, for either side, in centipawns.
    pub max_score: u32,
    /// The search of each position. Only a node or depth limit gives the same book every time.
    pub limit: Limit,
    /// Picks the random moves.
    pub seed: u64,
    /// Chess960 also draws the start position at random.
    pub variant: Variant,
    /// The engines to run at once, which makes no difference to the book.
    pub threads: NonZeroUsize,
}

/// Returns the text of an EPD book. `progress` is told how many positions have been kept so far.
pub fn generate_book(
    recipe: &BookRecipe,
    progress: impl FnMut(u64),
) -> Result<String, GenerateError> {
    let generator = BookGenerator {
        count: recipe.count,
        plies: recipe.plies,
        max_score: recipe.max_score,
        limit: recipe.limit,
        seed: recipe.seed,
        variant: recipe.variant,
        threads: recipe.threads,
    };
    generator.run(&recipe.engine.to_command(), progress)
}

impl Referee {
    /// Replays both games from `opening`, and fails if a move, ending or outcome does not hold.
    pub fn check(&self, opening: &Opening, pair: &Pair) -> Result<(), InvalidGame> {
        self.check_games([opening; 2], pair)
    }
}

/// Pairs the games of a match between two players, which may be compressed.
///
/// With no name for `dev`, the first of these that tells the players apart decides: the tag that
/// Elomill writes; `dev` or `new` in a name, or `base` in the other; White in the first game.
pub fn read_results(path: &Path, dev: Option<&str>) -> Result<PgnResults, PgnError> {
    let results = PgnResults::of_match(path, Sides { dev, base: None }, None)?;
    if results.pentanomial == [0; 5] {
        return Err(Cause::NoPairs(results.unpaired).in_file(path));
    }
    Ok(results)
}

/// Appends both games of a pair, each from its opening. Those of pair 0 are rounds `1.1` and `1.2`.
pub fn write_games(
    out: &mut String,
    tags: &PgnTags,
    pair_index: u64,
    openings: [&Opening; 2],
    pair: &Pair,
) {
    tags.write_scaled(out, 1.0, pair_index, openings, pair, [&[]; 2]);
}
