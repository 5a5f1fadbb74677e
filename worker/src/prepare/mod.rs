//! Getting ready for a test: fetching its files, building and benching its engines, and starting
//! them once.

mod bench;
mod budget;
mod build;
mod cache;
mod command;
mod context;
mod download;
mod engine_folders;
mod genfens;
mod inputs;
mod log_file;
mod pins;
mod prepared;
mod scratch;
mod tree;
mod weak_cache;

use std::path::PathBuf;
use std::sync::Arc;

use elomill_arena::{
    Declaration, EngineCommand, EngineOption, MatchConfig, OptionKind, PlayError, Referee, Runner,
    Side, Sides,
};
use elomill_proto::v1::assignment::TunedOption;
use elomill_proto::{Build, Failure, Program, Setup, v1};
use tracing::info;

use bench::{BenchCache, Benches};
use budget::{MemoryBudget, games_for_cores};
use build::Builder;
pub use cache::CachedFile;
pub use context::{Context, Resources};
use genfens::GenfensCache;
use inputs::Inputs;
use log_file::LogFile;
use prepared::PlayState;
pub use prepared::PreparedTest;

use crate::{assignment::PrepareRequest, failure, launch, machine::Toolchain};

/// Prepares a test. It blocks, and ends soon after it is cancelled.
pub fn run(context: &Context, request: PrepareRequest) -> Result<PreparedTest, Failure> {
    let _awake = crate::os::KeepAwake::new();
    let prepared = prepare(context, request);
    // Trimming comes last, when this test holds its files and they cannot be evicted.
    let fits_cache = context.resources.cache.trim();
    context.resources.benches.trim();
    prepared.map(|prepared| PreparedTest {
        fits_cache,
        ..prepared
    })
}

fn prepare(context: &Context, request: PrepareRequest) -> Result<PreparedTest, Failure> {
    let (setup, settings, cached) = (&request.setup, &request.settings, Vec::new());
    let mut inputs = Inputs { context, cached };
    let book = inputs.book(setup.book)?;
    let tablebases = inputs.tablebases(&setup.tablebases, settings.worker_syzygy)?;
    let tablebase_files = inputs.cached.len();
    // Detected once for each test: tools may be upgraded at any time, and both sides need the same.
    let mut toolchain = None;
    let programs = Sides::try_from_fn(|side| program(&mut inputs, setup, side, &mut toolchain))?;
    let is_built = |side| matches!(setup.engines[side].program, Program::Build(_));
    let builds = Sides::from_fn(|side| is_built(side).then_some(programs[side].as_path()));
    let mut warnings = build::notes(&builds, &context.resources.machine)?;
    let log = settings
        .log
        .as_ref()
        .map(|path| inputs.may_use(path).and_then(|()| LogFile::open(path)));
    let log = log.transpose()?;
    let engines = Sides::try_from_fn(|side| {
        let mut engine = command::engine_command(&mut inputs, &request, side, &programs[side])?;
        engine.log = log.as_ref().map(|log| log.of_engine(request.test, side));
        Ok(engine)
    })?;
    let mut pins = inputs.pins(&request.pins)?;
    // Only an unconfined engine can write to its files in the cache.
    if context.resources.sandbox.is_none() {
        pins.watch(
            inputs.cached[tablebase_files..]
                .iter()
                .map(CachedFile::files),
        );
    }
    let machine = &context.resources.machine;
    let memory = MemoryBudget {
        lent_mb: machine.memory_mb,
        ..MemoryBudget::default()
    };
    let benches = Benches {
        memory: &memory,
        engines: &engines,
        cancel: &context.cancel,
        limits: bench::LIMITS,
        scale_by: settings.scale_by,
        skipped: Sides::from_fn(|side| request.launches[side].skip_bench),
        is_one_engine: programs.dev == programs.base
            && request.launches.dev == request.launches.base,
        remembered: Some(BenchCache::new(&context.resources, &request, &programs)),
    };
    let concurrency = games_for_cores(request.concurrency, setup, machine.cores);
    let copies = concurrency.saturating_mul(setup.cores_per_game());
    let copies = copies.min(machine.cores);
    let measurement = benches.measure(request.bench, copies, |step| context.announce(step))?;
    let concurrency = memory.games(concurrency, setup)?;
    if concurrency < request.concurrency {
        let (test, offered) = (request.test, request.concurrency);
        info!("test {test}: memory and cores allow {concurrency} of {offered} games at once");
    }
    // The coordinator refuses a count that was not expected, so timing it would be a waste.
    let is_expected =
        |side| request.expected[side].is_none_or(|it| measurement.nodes[side] == Some(it));
    let times = request.timing.map(|length| {
        if !Side::BOTH.into_iter().all(is_expected) {
            let measurement = Some(measurement.into());
            return Ok(v1::BenchTimes {
                measurement,
                ..Default::default()
            });
        }
        benches.time(measurement, concurrency, length, |step| {
            context.announce(step);
        })
    });
    let times = times.transpose()?;
    let config = Arc::new(MatchConfig {
        engines,
        referee: Referee::new(setup.rules, tablebases).with(settings.adjudication),
        timeouts: setup.timeouts,
    });
    pins.check()?;
    let mut options = None;
    if times.is_none() {
        let runner = try_engines(context, &config, &request.tuned)?;
        warnings.extend(runner.warnings());
        options = (request.list_options).then(|| spin_options(runner.declared(Side::Dev)));
    }
    let answer = (options.is_some() || times.is_some()).then(|| v1::ProgressRequest {
        options,
        times,
        ..Default::default()
    });
    Ok(PreparedTest {
        answer,
        request,
        measurement,
        concurrency,
        warnings,
        config,
        book,
        _files: inputs.cached,
        fits_cache: true,
        pins,
        log,
        genfens: GenfensCache::default(),
        state: PlayState::default(),
    })
}

/// One side's command, the files that it needs, and whether the test's pins still hold.
pub fn one_engine(
    context: &Context,
    request: &PrepareRequest,
    side: Side,
) -> Result<(EngineCommand, Vec<CachedFile>, bool), Failure> {
    let mut inputs = Inputs {
        context,
        cached: Vec::new(),
    };
    let program = program(&mut inputs, &request.setup, side, &mut None)?;
    let command = command::engine_command(&mut inputs, request, side, &program)?;
    let is_unchanged = inputs.pins(&request.pins).is_ok();
    context.resources.cache.trim();
    Ok((command, inputs.cached, is_unchanged))
}

/// A side's executable.
fn program(
    inputs: &mut Inputs,
    setup: &Setup,
    side: Side,
    toolchain: &mut Option<Toolchain>,
) -> Result<PathBuf, Failure> {
    match &setup.engines[side].program {
        Program::Executable(input) => inputs.executable(input),
        Program::Build(build) => {
            let detect = || build::toolchain(&inputs.context.resources, setup);
            built(inputs, side, build, toolchain.get_or_insert_with(detect))
        }
    }
}

/// The file that locates a side's executable in the cache, which is built first if it is not there.
fn built(
    inputs: &mut Inputs,
    side: Side,
    build: &Build,
    toolchain: &Toolchain,
) -> Result<PathBuf, Failure> {
    let (resources, cancel) = (&inputs.context.resources, &inputs.context.cancel);
    let evalfile = inputs.evalfile(build)?;
    let builder = Builder {
        side,
        build,
        evalfile: evalfile.as_deref(),
        machine: &resources.machine,
        sandbox: resources.sandbox.as_deref(),
        cancel,
    };
    let key = builder.key(toolchain)?;
    let name = format!("elomill-{key:.8}");
    let executable = resources.cache.get(key, "engine.json", cancel, |target| {
        let snapshot = inputs.blob(build.snapshot, "source.tar.zst")?;
        inputs.context.announce(format!("building {side}"));
        build::run(&builder, snapshot.path(), &name, target)
    })?;
    Ok(inputs.hold(executable))
}

/// Checks that both engines start and take their options, the tuned ones at both extremes and at
/// every choice. Returns the runner that has them.
fn try_engines(
    context: &Context,
    config: &Arc<MatchConfig>,
    tuned: &[TunedOption],
) -> Result<Runner, Failure> {
    let mut runner = Runner::new(Arc::clone(config));
    let mut start = |options| {
        launch::check(&context.cancel).map_err(|error| failure::machine("go on", error))?;
        runner.set_tuned_options(options);
        match runner.start_engines() {
            Err(PlayError::Start { side, error }) => Err(failure::start(side, &error)),
            Ok(()) | Err(PlayError::Aborted) => Ok(()),
        }
    };
    context.announce("starting the engines");
    start(Sides::default())?;
    for option in tuned {
        let set_to = |value| vec![EngineOption::named(&option.name, value)];
        let others = option.other_choices.iter().map(|it| (it, it));
        for (dev, base) in others.chain([(&option.min, &option.max)]) {
            let (dev, base) = (set_to(dev), set_to(base));
            start(Sides { dev, base }).map_err(|mut failure| {
                // Parameters that the engine has listed have no line.
                if option.line > 0 {
                    let place = format!("line {} of the parameters: ", option.line);
                    failure.message.insert_str(0, &place);
                }
                failure
            })?;
        }
    }
    Ok(runner)
}

/// Those that have a default.
fn spin_options(declared: &[Declaration]) -> v1::SpinOptions {
    let spin = |option: &Declaration| {
        let OptionKind::Spin { min, max, default } = option.kind else {
            return None;
        };
        Some(v1::spin_options::Spin {
            name: option.name.clone(),
            start: default?.try_into().ok()?,
            min: min.try_into().ok()?,
            max: max.try_into().ok()?,
        })
    };
    let spins = declared.iter().filter_map(spin).collect();
    v1::SpinOptions { spins }
}
