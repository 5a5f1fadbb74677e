//! Building an engine from a source snapshot.

mod builder;
mod cargo;
mod environment;
mod fetch;
mod install;
mod product;
mod unpack;
mod windows_source;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::context::Resources;
use crate::{failure, launch::LogTail, machine::Toolchain, os};
pub use builder::Builder;
use cargo::Artifacts;
use elomill_arena::{Side, Sides};
use elomill_proto::internal::{Machine, Product, is_cpp};
use elomill_proto::{Build, BuildTool, Failure, FailureKind, Program, Setup};
use environment::BuildEnv;
pub use install::locate;
use product::Programs;

/// The extension of the file that keeps a build's notes, beside the one that locates it.
const NOTES: &str = "notes";
const GCC_NOTE: &str =
    "is built by GCC, since its Makefile wants a part of LLVM that is not installed";
const OFFLINE_NOTE: &str = "The build ran in a sandbox, with only its own folder and no network. \
    If it must download something, set `needs-network = true` under [build] in elomill.toml.";

/// The tools that a test's builds may use: the usual ones, and any compiler that is named.
pub fn toolchain(resources: &Resources, setup: &Setup) -> Toolchain {
    let chosen = Side::BOTH.map(|side| match &setup.engines[side].program {
        Program::Build(Build {
            tool: BuildTool::Make { compiler },
            ..
        }) => compiler.clone(),
        _ => None,
    });
    let inherited = ["CC", "CXX"].map(|name| std::env::var(name).ok());
    // Detection runs each program unconfined, so a worker with a sandbox ignores the test's choice.
    let chosen = chosen.iter().filter(|_| resources.sandbox.is_none());
    let compilers = chosen.chain(&inherited).flatten();
    let programs: Vec<_> = compilers.flat_map(|text| text.split_whitespace()).collect();
    resources.tools.detect(&programs)
}

/// Builds `snapshot` with `EXE=<exe>`, in the folder of `target`, from which [`locate`] then
/// finds the engine.
pub fn run(builder: &Builder, snapshot: &Path, exe: &str, target: &Path) -> Result<(), Failure> {
    if builder.build.needs_network && !builder.machine.allows_build_network {
        let reason = "it needs the network, and --allow-build-network is not given";
        return Err(failure::machine(format!("build {}", builder.side), reason));
    }
    let env = BuildEnv::new(builder, snapshot, exe, target.parent().unwrap_or(target))?;
    let executable = if builder.sandbox.is_some() && !builder.build.needs_network {
        compile_offline(&env)
    } else {
        compile(&env)
    }?;
    let notes = env.notes.take().join("\n");
    let keep_notes = || {
        if notes.is_empty() {
            Ok(())
        } else {
            fs::write(target.with_extension(NOTES), &notes)
        }
    };
    let installed = install::install(&env, &executable, target);
    installed.and_then(|()| keep_notes()).map_err(|error| {
        if error.kind() == io::ErrorKind::StorageFull {
            return failure::machine("keep the engine that it built", error);
        }
        let cause = format!("what it made cannot be kept: {error}");
        let remedy = "Have the build write the engine as a plain file, and clean up after itself.";
        builder.failure(cause, remedy)
    })
}

/// What the user should know of the sides that were built, each of which `targets` locates. It fails
/// if GCC has stood in for one side while the other may have had Clang.
pub fn notes(targets: &Sides<Option<&Path>>, machine: &Machine) -> Result<Vec<String>, Failure> {
    let read = |target: &Path| fs::read_to_string(target.with_extension(NOTES)).unwrap_or_default();
    let notes = Sides::from_fn(|side| targets[side].map(read));
    let by_gcc = |side: Side| notes[side].as_ref().map(|it| it.contains(GCC_NOTE));
    let is_alone = |side: &Side| (by_gcc(*side), by_gcc(side.other())) == (Some(true), Some(false));
    let has_clang = machine.tools.contains_key("clang");
    if let Some(side) = Side::BOTH.into_iter().find(is_alone).filter(|_| has_clang) {
        return Err(failure::unfit(format!(
            "{side} {GCC_NOTE}, and {} may be built by Clang. Install llvm-profdata, or give both \
             sides one `compiler`",
            side.other()
        )));
    }
    let of_side = |side: Side| {
        notes[side]
            .iter()
            .flat_map(|it| it.lines())
            .map(move |note| format!("{side} {note}"))
    };
    Ok(Side::BOTH.into_iter().flat_map(of_side).collect())
}

fn compile_offline(env: &BuildEnv) -> Result<PathBuf, Failure> {
    let fetch_trouble = fetch::fetch(env)?;
    compile(env).map_err(|mut failure| {
        if failure.kind == FailureKind::Build {
            let notes = [Some(OFFLINE_NOTE), fetch_trouble.as_deref()];
            let notes = notes.into_iter().flatten();
            failure.message.extend(notes.flat_map(|note| ["\n", note]));
        }
        failure
    })
}

fn compile(env: &BuildEnv) -> Result<PathBuf, Failure> {
    match &env.builder.build.tool {
        BuildTool::Make { compiler } => make(env, compiler.as_deref()),
        BuildTool::Cargo { binary } => cargo(env, binary.as_deref()),
        BuildTool::Custom { command, binary } => {
            let product = binary.as_ref().map_or(Product::Named(env.exe), Product::of);
            custom(env, command, product)
        }
    }
}

fn make(env: &BuildEnv, compiler: Option<&str>) -> Result<PathBuf, Failure> {
    let before = Programs::of(env);
    let choice = compiler.map(|name| format!("{}={name}", if is_cpp(name) { "CXX" } else { "CC" }));
    let log = match run_make(env, choice.as_slice()) {
        Err(failure) if compiler.is_none() && gcc_can_stand_in(env, &failure) => {
            env.notes.borrow_mut().push(GCC_NOTE.to_owned());
            run_make(env, &["--always-make", "CC=gcc", "CXX=g++"])
        }
        outcome => outcome,
    }?;
    let remedy = "Have the Makefile name the engine $(EXE), and keep what it builds out of the \
        source. Or set `folder` or `command` in elomill.toml.";
    product::named(env, env.exe.as_ref(), &log)
        .or_else(|missing| before.only_new(env)?.ok_or(missing))
        .map_err(|cause| env.builder.failure(cause, remedy))
}

/// Whether make failed for want of Clang or its profiler, as Ethereal's does. An error in the code
/// must not count, or dev and base could be built by different compilers.
fn gcc_can_stand_in(env: &BuildEnv, failure: &Failure) -> bool {
    let is_missed = |tool: &str| {
        let signs = [
            format!(": {tool}: "),
            format!("CreateProcess(NULL, {tool} "),
        ];
        signs.iter().any(|sign| failure.message.contains(sign))
            && which::which_global(tool).is_err()
    };
    let tools = ["clang", "clang++", "llvm-profdata"];
    env.builder.machine.tools.contains_key("gcc") && tools.into_iter().any(is_missed)
}

fn run_make(env: &BuildEnv, arguments: &[impl AsRef<OsStr>]) -> Result<LogTail, Failure> {
    let mut job = env.job(os::tool_program("make"))?;
    job.command.arg(format!("-j{}", env.builder.machine.cores));
    job.command.arg(format!("EXE={}", env.exe)).args(arguments);
    if let Some(evalfile) = env.evalfile_for_make() {
        let mut argument = OsString::from("EVALFILE=");
        argument.push(evalfile);
        job.command.arg(argument);
    }
    env.builder.run(job, None)
}

fn cargo(env: &BuildEnv, binary: Option<&str>) -> Result<PathBuf, Failure> {
    let mut job = env.job_with_variables("cargo")?;
    job.command
        .args([
            "build",
            "--release",
            "--message-format=json-render-diagnostics",
        ])
        .arg(format!("--jobs={}", env.builder.machine.cores))
        .args(binary.map(|binary| format!("--bin={binary}")))
        // A folder that the user's settings share between projects would mix the two sides.
        .env("CARGO_TARGET_DIR", env.folder.join("target"));
    let mut artifacts = Artifacts::default();
    env.builder
        .run(job, Some(&mut |line| artifacts.read(line)))?;

    let metadata = || {
        let Ok(mut job) = env.job("cargo") else {
            return String::new();
        };
        let arguments = ["metadata", "--no-deps", "--format-version=1"];
        job.command.args(arguments);
        let mut text = String::new();
        let _ = env
            .builder
            .run(job, Some(&mut |line| line.clone_into(&mut text)));
        text
    };
    let remedy = "Name the engine's binary in elomill.toml.";
    let executable = artifacts.choose(metadata);
    executable.map_err(|cause| env.builder.failure(cause, remedy))
}

fn custom(env: &BuildEnv, command: &str, product: Product) -> Result<PathBuf, Failure> {
    let name = match product {
        Product::Named(name) => name.into(),
        Product::Run(line) => product::write_start_script(env, &os::with_python(line))?,
        Product::Found => {
            let before = Programs::of(env);
            let log = run_command(env, command)?;
            let missing = || format!("the build ran but made no executable.\n{log}");
            let remedy = "Name the engine's file by `binary` under [build] in elomill.toml.";
            let found = before.only_new(env).and_then(|it| it.ok_or_else(missing));
            return found.map_err(|cause| env.builder.failure(cause, remedy));
        }
    };
    let log = run_command(env, command)?;
    let remedy = "Have the command write $EXE, or name its binary in elomill.toml.";
    product::named(env, &name, &log).map_err(|cause| env.builder.failure(cause, remedy))
}

fn run_command(env: &BuildEnv, command: &str) -> Result<LogTail, Failure> {
    let shell = os::shell();
    let mut job = env.job_with_variables(&shell)?;
    let cores = env.builder.machine.cores.to_string();
    let names = ["ELOMILL_CORES", "CMAKE_BUILD_PARALLEL_LEVEL"];
    job.command.envs(names.map(|name| (name, &cores)));
    os::shell_command(&mut job.command, &os::with_python(command));
    env.builder.run(job, None).map_err(|mut failure| {
        if shell.ends_with("cmd.exe") {
            failure.message +=
                "\nIt ran in cmd, since this worker has no sh; MSYS2 and Git have one.";
        }
        failure
    })
}

// They run shell scripts.
#[cfg(all(test, unix))]
mod tests;
