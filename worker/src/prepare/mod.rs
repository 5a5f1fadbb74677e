//! Getting ready for a test: fetching its files, building and benching its engines, and starting
//! them once.

mod bench;
mod build;
mod cache;
mod download;
mod engine_folders;
mod inputs;
mod scratch;
mod shelf;
mod tree;

use std::path::{Path, PathBuf};
use std::{io, sync::Arc};

use elomill_arena::{
    Book, EngineCommand, EngineOption, MatchConfig, PlayError, Referee, Runner, Side, Sides,
    Tablebases,
};
use elomill_proto::v1::assignment::TunedOption;
use elomill_proto::{
    Build, Connection, Contestant, Digest, Failure, Input, Program, internal::Machine,
};
use tokio::{runtime::Handle, sync::mpsc};
use tokio_util::sync::CancellationToken;

use bench::Benches;
use build::Recipe;
use cache::Cache;
pub use cache::Held;
use engine_folders::EngineFolders;
use shelf::Shelf;
pub use tree::Tree;

use crate::games::{Fate, Generated, PreparedTest};
use crate::machine::{MEGABYTE, Toolbox, Toolchain};
use crate::{Config, failure, launch, link::Order, sandbox::Sandbox, seat::Seat};

/// What all preparations share.
pub struct Workshop {
    connection: Connection,
    machine: Machine,
    toolbox: Toolbox,
    sandbox: Option<Arc<Sandbox>>,
    cache: Cache,
    engine_folders: PathBuf,
    books: Shelf<Digest, Book>,
    tablebases: Shelf<Vec<PathBuf>, Tablebases>,
}

impl Workshop {
    /// A workshop with its cache in `data`, an absolute path.
    pub fn open(
        data: &Path,
        seat: &Seat,
        config: &Config,
        machine: Machine,
        toolbox: Toolbox,
        sandbox: Option<Arc<Sandbox>>,
    ) -> io::Result<Self> {
        let cache_bytes = config.cache_mb.saturating_mul(MEGABYTE);
        Ok(Self {
            connection: config.connection.clone(),
            machine,
            toolbox,
            sandbox,
            cache: Cache::open(data.join("cache"), cache_bytes)?,
            engine_folders: seat.engine_folders(),
            books: Shelf::new(),
            tablebases: Shelf::new(),
        })
    }
}

/// The work on one test. It blocks, and ends soon after it is cancelled.
pub struct Preparation {
    workshop: Arc<Workshop>,
    cancel: CancellationToken,
    progress: mpsc::UnboundedSender<String>,
    runtime: Handle,
}

impl Preparation {
    /// A preparation that names each of its steps to `progress`. Needs a Tokio runtime.
    pub fn new(
        workshop: Arc<Workshop>,
        cancel: CancellationToken,
        progress: mpsc::UnboundedSender<String>,
    ) -> Self {
        Self {
            workshop,
            cancel,
            progress,
            runtime: Handle::current(),
        }
    }

    /// Says which step begins.
    pub fn announce(&self, step: impl Into<String>) {
        let _ = self.progress.send(step.into());
    }

    /// Prepares the test.
    pub fn run(&self, order: Order) -> Result<PreparedTest, Failure> {
        let prepared = self.prepare(order);
        // Only now are the files held that this test needs, and so safe from eviction.
        self.workshop.cache.trim();
        prepared
    }

    fn prepare(&self, order: Order) -> Result<PreparedTest, Failure> {
        let setup = &order.setup;
        let (mut files, mut tablebase_files) = (Vec::new(), Vec::new());
        let book = self.book(setup.book)?;
        let tablebases = self.tablebases(&setup.tablebases, &mut tablebase_files)?;
        let programs = self.programs(&order, &mut files)?;
        let engines = Sides::try_from_fn(|side| {
            self.engine(
                &programs[side],
                &setup.engines[side],
                &order.option_files,
                &mut files,
            )
        })?;
        let mut pins = self.pins(&order.pins)?;
        // A confined engine cannot write to the cache.
        if self.workshop.sandbox.is_none() {
            pins.watch(files.iter().map(Held::files));
        }
        files.append(&mut tablebase_files);
        let benches = Benches {
            engines: &engines,
            cancel: &self.cancel,
            limits: bench::LIMITS,
        };
        let copies = order.concurrency.saturating_mul(setup.cores_per_game());
        let copies = copies.min(self.workshop.machine.cores);
        let measurement = benches.measure(order.bench, copies, |step| self.announce(step))?;
        let config = Arc::new(MatchConfig {
            engines,
            referee: Referee::new(setup.rules, tablebases),
            timeouts: setup.timeouts,
        });
        pins.check()?;
        let warnings = self.try_engines(&config, &order.tuned)?;
        Ok(PreparedTest {
            order,
            measurement,
            warnings,
            config,
            book,
            _files: files,
            pins,
            generated: Generated::default(),
            fate: Fate::default(),
        })
    }

    /// How to start a side's executable.
    fn engine(
        &self,
        program: &Path,
        contestant: &Contestant,
        sent: &[Input],
        files: &mut Vec<Held>,
    ) -> Result<EngineCommand, Failure> {
        let mut options = contestant.options.clone();
        let mut readable = self.option_files(&mut options, sent, files)?;
        let mut engine = launch::engine(program, options);
        if let Program::Build(build) = &contestant.program {
            readable.extend(self.evalfile(build, files)?);
            (engine.program, engine.working_dir) = build::locate(program)
                .map_err(|error| failure::machine("find the engine that it built", error))?;
        }
        let cached = files.iter().find(|held| held.path() == program);
        // An unconfined local executable runs where it lies.
        if cached.is_some() || self.workshop.sandbox.is_some() {
            engine.confinement = Some(Arc::new(EngineFolders {
                parent: self.workshop.engine_folders.clone(),
                sandbox: self.workshop.sandbox.clone(),
                files: cached.map(Held::files),
                working_dir: engine.working_dir.clone(),
                readable,
            }));
        }
        Ok(engine)
    }

    /// Each side's executable.
    fn programs(&self, order: &Order, files: &mut Vec<Held>) -> Result<Sides<PathBuf>, Failure> {
        // The tools may have changed since the worker started, and both sides need the same ones.
        let mut toolchain = None;
        Sides::try_from_fn(|side| match &order.setup.engines[side].program {
            Program::Executable(input) => self.executable(input, files),
            Program::Build(build) => {
                let toolchain =
                    toolchain.get_or_insert_with(|| build::survey(&self.workshop, &order.setup));
                self.built(side, build, toolchain, files)
            }
        })
    }

    fn built(
        &self,
        side: Side,
        build: &Build,
        toolchain: &Toolchain,
        files: &mut Vec<Held>,
    ) -> Result<PathBuf, Failure> {
        let evalfile = self.evalfile(build, files)?;
        let recipe = Recipe {
            side,
            build,
            evalfile: evalfile.as_deref(),
            machine: &self.workshop.machine,
            sandbox: self.workshop.sandbox.as_ref(),
            cancel: &self.cancel,
        };
        let key = recipe.key(toolchain)?;
        let name = format!("elomill-{key:.8}");
        let held = self
            .workshop
            .cache
            .get(key, &name, &self.cancel, |target| {
                let snapshot = self.blob(build.snapshot, "source.tar.zst")?;
                self.announce(format!("building {side}"));
                recipe.cook(snapshot.path(), &name, target)
            })?;
        Ok(inputs::keep(held, files))
    }

    /// Checks that both engines start and take their options, the tuned ones at both extremes.
    /// Returns what the user should know of how they start.
    fn try_engines(
        &self,
        config: &Arc<MatchConfig>,
        tuned: &[TunedOption],
    ) -> Result<Vec<String>, Failure> {
        let mut runner = Runner::new(Arc::clone(config));
        let mut start = |options| {
            launch::check(&self.cancel).map_err(|error| failure::machine("go on", error))?;
            runner.try_options(options);
            match runner.start_engines() {
                Err(PlayError::Start { side, error }) => Err(failure::start(side, &error)),
                Ok(()) | Err(PlayError::Aborted) => Ok(()),
            }
        };
        self.announce("starting the engines");
        start(Sides::default())?;
        for option in tuned {
            let set_to = |value| vec![EngineOption::named(&option.name, value)];
            let (dev, base) = (set_to(&option.min), set_to(&option.max));
            start(Sides { dev, base }).map_err(|failure| Failure {
                message: format!(
                    "line {} of the parameters: {}",
                    option.line, failure.message
                ),
                ..failure
            })?;
        }
        Ok(runner.warnings())
    }
}
