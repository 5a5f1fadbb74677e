//! Building an engine from a source snapshot.

mod builder;
mod cargo;
mod environment;
mod fetch;
mod install;
mod unpack;
mod windows_source;

use std::path::{Path, PathBuf};
use std::{env::consts::EXE_EXTENSION, ffi::OsString, io};

use elomill_arena::Side;
use elomill_proto::{Build, BuildTool, Failure, FailureKind, Program, Setup};

use super::context::Resources;
use crate::{failure, launch::LogTail, machine::Toolchain, os};
pub use builder::Builder;
use cargo::Artifacts;
use environment::BuildEnv;
pub use install::locate;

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
    install::install(&env, &executable, target).map_err(|error| {
        if error.kind() == io::ErrorKind::StorageFull {
            return failure::machine("keep the engine that it built", error);
        }
        let cause = format!("what it made cannot be kept: {error}");
        let remedy = "Have the build write the engine as a plain file, and clean up after itself.";
        builder.failure(cause, remedy)
    })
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
            let binary = binary.as_ref().map_or(env.exe.as_ref(), AsRef::as_ref);
            custom(env, command, binary)
        }
    }
}

fn make(env: &BuildEnv, compiler: Option<&str>) -> Result<PathBuf, Failure> {
    let mut job = env.job(os::tool_program("make"))?;
    job.command.arg(format!("-j{}", env.builder.machine.cores));
    job.command.arg(format!("EXE={}", env.exe));
    if let Some(compiler) = compiler {
        let is_cpp = compiler.contains("++") || compiler.ends_with("icpx");
        let variable = if is_cpp { "CXX" } else { "CC" };
        job.command.arg(format!("{variable}={compiler}"));
    }
    if let Some(evalfile) = env.evalfile_for_make() {
        let mut argument = OsString::from("EVALFILE=");
        argument.push(evalfile);
        job.command.arg(argument);
    }
    let log = env.builder.run(job, None)?;
    let remedy = "Have the Makefile name the engine $(EXE), or set a command in elomill.toml.";
    product(env, env.exe.as_ref(), &log, remedy)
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

fn custom(env: &BuildEnv, command: &str, binary: &Path) -> Result<PathBuf, Failure> {
    let shell = os::shell();
    let mut job = env.job_with_variables(&shell)?;
    os::shell_command(&mut job.command, command);
    let log = env.builder.run(job, None).map_err(|mut failure| {
        if shell.ends_with("cmd.exe") {
            failure.message +=
                "\nIt ran in cmd, since this worker has no sh; MSYS2 and Git have one.";
        }
        failure
    })?;
    let remedy = "Have the command write $EXE, or name its binary in elomill.toml.";
    product(env, binary, &log, remedy)
}

fn product(env: &BuildEnv, name: &Path, log: &LogTail, remedy: &str) -> Result<PathBuf, Failure> {
    // On Windows, a linker adds `.exe` to the name that it is given.
    let path = env.folder.join(name);
    let paths = [path.with_added_extension(EXE_EXTENSION), path];
    if let Some(path) = paths.into_iter().find(|path| path.is_file()) {
        return Ok(path);
    }
    let cause = format!(
        "the build ran but left no file `{}`.\n{log}",
        name.display()
    );
    Err(env.builder.failure(cause, remedy))
}

// They run shell scripts.
#[cfg(all(test, unix))]
mod tests;
