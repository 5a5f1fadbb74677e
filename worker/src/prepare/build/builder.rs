//! One side's build: its cache key, running its steps, and explaining their failures.

use std::{fmt::Display, io, ops::ControlFlow, path::Path};

use elomill_arena::Side;
use elomill_proto::{Build, Digest, Failure, FailureKind, inherited_variables, internal::Machine};
use tokio_util::sync::CancellationToken;

use crate::launch::{Exit, Job, LogTail, Stream};
use crate::machine;
use crate::machine::{Toolchain, is_build_tool};
use crate::{failure, os::policy::Purpose, sandbox::Sandbox};

/// One side's build on this machine.
pub struct Builder<'a> {
    pub side: Side,
    pub build: &'a Build,
    /// Where the engine's network is.
    pub evalfile: Option<&'a Path>,
    pub machine: &'a Machine,
    pub sandbox: Option<&'a Sandbox>,
    pub cancel: &'a CancellationToken,
}

impl Builder<'_> {
    /// The cache key, which covers all that affects the executable.
    pub fn key(&self, toolchain: &Toolchain) -> Result<Digest, Failure> {
        let evalfile = self.evalfile.map(|path| {
            Digest::of_file(path)
                .map_err(|error| failure::machine(format!("read {}", path.display()), error))
        });
        let variables = match self.sandbox {
            Some(sandbox) => sandbox.variables(Purpose::Build, self.build.needs_network),
            None => inherited_variables(),
        };
        let inputs = (
            (self.build, evalfile.transpose()?),
            (toolchain, variables),
            (&self.machine.platform, &self.machine.cpu),
            (&self.machine.cpu_features, self.sandbox.is_some()),
        );
        // The prefix keeps it apart from the entries of older workers, which are laid out otherwise.
        Ok(Digest::of(format!("layout 2 {inputs:?}")))
    }

    /// Runs a build step that must succeed.
    pub fn run(&self, job: Job, stdout: Option<&mut dyn FnMut(&str)>) -> Result<LogTail, Failure> {
        let command = job.command_line();
        let (exit, mut log) = self.attempt(job, stdout)?;
        if exit.is_success() {
            return Ok(log);
        }
        log.skip_to_diagnostics(is_build_tool);
        let place = match self.build.folder.as_ref() {
            folder if folder.file_name().is_none() => "at the top".to_owned(),
            folder => format!("in the folder `{}`", folder.display()),
        };
        let side = self.side;
        let mut remedy =
            format!("Run that command {place} of {side}'s source, and fix what it reports.");
        if !machine::has_c_compiler(self.machine) {
            remedy += " This machine has no C compiler; if that is the cause, install one, restart \
                       its worker and resume the test.";
        }
        Err(self.failure(format!("`{command}` {exit}.\n{log}"), &remedy))
    }

    /// Runs a build step, whose standard output goes to `stdout` or else to the log.
    pub fn attempt(
        &self,
        job: Job,
        mut stdout: Option<&mut dyn FnMut(&str)>,
    ) -> Result<(Exit, LogTail), Failure> {
        let command = job.command_line();
        let tool = command.split(' ').next().unwrap_or_default();
        let mut log = LogTail::default();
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

    pub fn failure(&self, cause: impl Display, remedy: &str) -> Failure {
        let detail = format!("did not build: {cause}\n{remedy}");
        failure::engine(FailureKind::Build, self.side, detail)
    }
}
