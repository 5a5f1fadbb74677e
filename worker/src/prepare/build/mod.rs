//! Building an engine from a source snapshot.

mod cargo;
mod fetch;
mod keep;
mod site;
mod unpack;

use std::ffi::OsString;
use std::fmt::Display;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::{env, io, sync::Arc, time::Duration};

use elomill_arena::Side;
use elomill_proto::{
    Build, BuildTool, Digest, Failure, FailureKind, Program, Setup, inherited_variables,
    internal::Machine,
};
use tokio_util::sync::CancellationToken;

use super::{Workshop, scratch::Scratch};
use crate::failure;
use crate::launch::{Exit, Job, Stream, Tail};
use crate::machine::Toolchain;
use crate::sandbox::{Purpose, Sandbox};
use cargo::Artifacts;
pub use keep::locate;
use site::Site;

const TIME_LIMIT: Duration = Duration::from_mins(30);
const OFFLINE_NOTE: &str = "The build ran in a sandbox, with only its own folder and no network. \
    If it must download something, set `needs-network = true` under [build] in elomill.toml.";

/// The tools that a test's builds may use: the usual ones, and any compiler that is named.
pub fn survey(workshop: &Workshop, setup: &Setup) -> Toolchain {
    let chosen = Side::BOTH.map(|side| match &setup.engines[side].program {
        Program::Build(Build {
            tool: BuildTool::Make { compiler },
            ..
        }) => compiler.clone(),
        _ => None,
    });
    let inherited = ["CC", "CXX"].map(|name| env::var(name).ok());
    // A survey runs what it is given outside the sandbox, so there a test has no say in it.
    let chosen = chosen.iter().filter(|_| workshop.sandbox.is_none());
    let compilers = chosen.chain(&inherited).flatten();
    let programs: Vec<_> = compilers.flat_map(|text| text.split_whitespace()).collect();
    workshop.toolbox.survey(&programs)
}

/// One side's build on this machine.
pub struct Recipe<'a> {
    pub side: Side,
    pub build: &'a Build,
    /// Where the engine's network is.
    pub evalfile: Option<&'a Path>,
    pub machine: &'a Machine,
    pub sandbox: Option<&'a Arc<Sandbox>>,
    pub cancel: &'a CancellationToken,
}

impl Recipe<'_> {
    /// Covers all that shapes the executable.
    pub fn key(&self, toolchain: &Toolchain) -> Result<Digest, Failure> {
        let evalfile = self.evalfile.map(|path| {
            Digest::of_file(path)
                .map_err(|error| failure::machine(format!("read {}", path.display()), error))
        });
        let variables = match self.sandbox {
            Some(sandbox) => sandbox.variables(Purpose::Build, self.build.needs_network),
            None => inherited_variables(),
        };
        let ingredients = (
            (self.build, evalfile.transpose()?),
            (toolchain, variables),
            (&self.machine.platform, &self.machine.cpu),
            (&self.machine.cpu_features, self.sandbox.is_some()),
        );
        Ok(Digest::of(format!("{ingredients:?}")))
    }

    /// Builds `snapshot` with `EXE=<exe>`, in the folder of `target`, from which [`locate`] then
    /// finds the engine.
    pub fn cook(&self, snapshot: &Path, exe: &str, target: &Path) -> Result<(), Failure> {
        if self.build.needs_network && !self.machine.allows_build_network {
            let reason = "it needs the network, and --allow-build-network is not given";
            return Err(failure::machine(format!("build {}", self.side), reason));
        }
        let site = self.site(snapshot, exe, target.parent().unwrap_or(target))?;
        let executable = if self.sandbox.is_some() && !site.is_online {
            self.compile_offline(&site)
        } else {
            self.compile(&site)
        }?;
        keep::keep(&site, &executable, target).map_err(|error| {
            if error.kind() == io::ErrorKind::StorageFull {
                return failure::machine("keep the engine that it built", error);
            }
            let cause = format!("what it made cannot be kept: {error}");
            let remedy =
                "Have the build write the engine as a plain file, and clean up after itself.";
            self.failure(cause, remedy)
        })
    }

    fn compile_offline(&self, site: &Site) -> Result<PathBuf, Failure> {
        let fetch_trouble = self.fetch(site)?;
        self.compile(site).map_err(|mut failure| {
            if failure.kind == FailureKind::Build {
                let notes = [Some(OFFLINE_NOTE), fetch_trouble.as_deref()];
                let notes = notes.into_iter().flatten();
                failure.message.extend(notes.flat_map(|note| ["\n", note]));
            }
            failure
        })
    }

    fn compile(&self, site: &Site) -> Result<PathBuf, Failure> {
        match &self.build.tool {
            BuildTool::Make { compiler } => self.make(site, compiler.as_deref()),
            BuildTool::Cargo { binary } => self.cargo(site, binary.as_deref()),
            BuildTool::Custom { command, binary } => {
                let binary = binary.as_ref().map_or(site.exe.as_ref(), AsRef::as_ref);
                self.custom(site, command, binary)
            }
        }
    }

    fn site<'a>(&'a self, snapshot: &Path, exe: &'a str, work: &Path) -> Result<Site<'a>, Failure> {
        let no_room = |error| failure::machine("make a folder to build in", error);
        let scratch = Scratch::new(work, self.sandbox.is_some()).map_err(no_room)?;
        let source = scratch.source();
        unpack::unpack(snapshot, &source, unpack::MAX_BYTES, self.cancel).map_err(|error| {
            if error.kind() == io::ErrorKind::StorageFull {
                return no_room(error);
            }
            let cause = format!("its source cannot be unpacked: {error}");
            self.failure(cause, "Remove what is at fault from the source.")
        })?;
        // All files of a snapshot are equally old, so Cargo would take an earlier build in it for fresh.
        keep::remove_cargo_intermediates(&source).map_err(no_room)?;
        let folder = source.join(&self.build.folder).canonicalize().ok();
        let folder = folder.filter(|folder| folder.starts_with(&source) && folder.is_dir());
        let folder = folder.ok_or_else(|| {
            let name = self.build.folder.as_ref().display();
            let cause = format!("its source has no folder `{name}`");
            self.failure(cause, "Name the engine's folder in elomill.toml.")
        })?;
        let evalfile = self.evalfile.map(|path| scratch.plain_path_to(path));
        Ok(Site {
            evalfile: evalfile.transpose().map_err(no_room)?,
            real_evalfile: self.evalfile,
            home: scratch.make_home().map_err(no_room)?,
            sandbox: self.sandbox,
            is_online: self.build.needs_network,
            scratch,
            folder,
            exe,
        })
    }

    fn make(&self, site: &Site, compiler: Option<&str>) -> Result<PathBuf, Failure> {
        let mut job = site.job("make")?;
        job.command.arg(format!("-j{}", self.machine.cores));
        job.command.arg(format!("EXE={}", site.exe));
        if let Some(compiler) = compiler {
            let is_cpp = compiler.contains("++") || compiler.ends_with("icpx");
            let variable = if is_cpp { "CXX" } else { "CC" };
            job.command.arg(format!("{variable}={compiler}"));
        }
        if let Some(evalfile) = &site.evalfile {
            let mut argument = OsString::from("EVALFILE=");
            argument.push(evalfile);
            job.command.arg(argument);
        }
        let log = self.run(job, None)?;
        let remedy = "Have the Makefile name the engine $(EXE), or set a command in elomill.toml.";
        self.product(site, site.exe.as_ref(), &log, remedy)
    }

    fn cargo(&self, site: &Site, binary: Option<&str>) -> Result<PathBuf, Failure> {
        let mut job = site.job_with_variables("cargo")?;
        job.command
            .args([
                "build",
                "--release",
                "--message-format=json-render-diagnostics",
            ])
            .arg(format!("--jobs={}", self.machine.cores))
            .args(binary.map(|binary| format!("--bin={binary}")))
            // A folder that the user's settings share between projects would mix the two sides.
            .env("CARGO_TARGET_DIR", site.folder.join("target"));
        let mut artifacts = Artifacts::default();
        self.run(job, Some(&mut |line| artifacts.read(line)))?;

        let metadata = || {
            let Ok(mut job) = site.job("cargo") else {
                return String::new();
            };
            let arguments = ["metadata", "--no-deps", "--format-version=1"];
            job.command.args(arguments);
            let mut text = String::new();
            let _ = self.run(job, Some(&mut |line| line.clone_into(&mut text)));
            text
        };
        let remedy = "Name the engine's binary in elomill.toml.";
        let executable = artifacts.choose(metadata);
        executable.map_err(|cause| self.failure(cause, remedy))
    }

    fn custom(&self, site: &Site, command: &str, binary: &Path) -> Result<PathBuf, Failure> {
        let mut job = site.job_with_variables("sh")?;
        job.command.args(["-c", command]);
        let log = self.run(job, None)?;
        let remedy = "Have the command write $EXE, or name its binary in elomill.toml.";
        self.product(site, binary, &log, remedy)
    }

    /// Runs a build step that must succeed.
    fn run(&self, job: Job, stdout: Option<&mut dyn FnMut(&str)>) -> Result<Tail, Failure> {
        let command = job.command_line();
        let (exit, mut log) = self.attempt(job, stdout)?;
        if exit.is_success() {
            return Ok(log);
        }
        log.skip_to_diagnostics();
        let place = match self.build.folder.as_ref() {
            folder if folder.file_name().is_none() => "at the top".to_owned(),
            folder => format!("in the folder `{}`", folder.display()),
        };
        let side = self.side;
        let remedy =
            format!("Run that command {place} of {side}'s source, and fix what it reports.");
        Err(self.failure(format!("`{command}` {exit}.\n{log}"), &remedy))
    }

    /// Runs a build step, whose standard output goes to `stdout` or else to the log.
    fn attempt(
        &self,
        job: Job,
        mut stdout: Option<&mut dyn FnMut(&str)>,
    ) -> Result<(Exit, Tail), Failure> {
        let command = job.command_line();
        let tool = command.split(' ').next().unwrap_or_default();
        let mut log = Tail::default();
        let exit = job.run(self.cancel, |stream, line| {
            match &mut stdout {
                Some(read) if stream == Stream::Stdout => read(line),
                _ => log.push(line),
            }
            ControlFlow::Continue(())
        });
        match exit {
            Ok(exit) if !exit.is_success() && log.mentions("No space left on device") => {
                Err(failure::machine(format!("build {}", self.side), log))
            }
            Ok(exit) => Ok((exit, log)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(self.failure(
                format!("`{tool}` was not found"),
                "Install it on the worker, or put it on the worker's PATH.",
            )),
            Err(error) => Err(failure::machine(format!("run `{tool}`"), error)),
        }
    }

    fn product(
        &self,
        site: &Site,
        name: &Path,
        log: &Tail,
        remedy: &str,
    ) -> Result<PathBuf, Failure> {
        let path = site.folder.join(name);
        if path.is_file() {
            return Ok(path);
        }
        let cause = format!(
            "the build ran but left no file `{}`.\n{log}",
            name.display()
        );
        Err(self.failure(cause, remedy))
    }

    fn failure(&self, cause: impl Display, remedy: &str) -> Failure {
        let story = format!("did not build: {cause}\n{remedy}");
        failure::engine(FailureKind::Build, self.side, story)
    }
}

#[cfg(test)]
mod tests;
