//! Where a build runs, and what it is told and given there.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::{io, sync::Arc, time::Duration};

use elomill_proto::Failure;

use super::TIME_LIMIT;
use crate::launch::Job;
use crate::prepare::scratch::Scratch;
use crate::sandbox::{Access, Network, Purpose, Sandbox};
use crate::{failure, os};

/// An unpacked source, ready to be built.
pub struct Site<'a> {
    pub scratch: Scratch,
    pub folder: PathBuf,
    /// The home directory of a confined build. With it goes its Cargo home, which no other sees.
    pub home: PathBuf,
    pub exe: &'a str,
    /// The engine's network, by a path that a Makefile can use.
    pub evalfile: Option<PathBuf>,
    /// Where it really is. The build could point that path, a link, at any other file.
    pub real_evalfile: Option<&'a Path>,
    pub sandbox: Option<&'a Arc<Sandbox>>,
    pub is_online: bool,
}

impl Site<'_> {
    pub fn job(&self, tool: &str) -> Result<Job, Failure> {
        let network = if self.is_online {
            Network::Any
        } else {
            Network::None
        };
        let access = self.access(Purpose::Build, network);
        self.job_with(tool, &self.folder, access, TIME_LIMIT)
    }

    /// A job for a tool that takes `EXE` and `EVALFILE` from its environment.
    pub fn job_with_variables(&self, tool: &str) -> Result<Job, Failure> {
        let mut job = self.job(tool)?;
        job.command.env("EXE", self.exe);
        job.command
            .envs(self.evalfile.iter().map(|path| ("EVALFILE", path)));
        Ok(job)
    }

    pub fn access(&self, purpose: Purpose, network: Network) -> Access<'_> {
        Access {
            purpose,
            folder: self.scratch.path(),
            home: &self.home,
            files: self.real_evalfile.iter().map(PathBuf::from).collect(),
            network,
        }
    }

    pub fn job_with(
        &self,
        tool: &str,
        folder: &Path,
        access: Access,
        time_limit: Duration,
    ) -> Result<Job, Failure> {
        let mut job = match self.sandbox {
            None => Job::new(tool, folder, time_limit),
            Some(sandbox) => {
                let confined = sandbox.command(tool.as_ref(), access);
                let (mut command, cell) =
                    confined.map_err(|error| failure::machine("confine a build", error))?;
                command.current_dir(folder);
                Job::enclosed(tool, command, Box::new(cell), time_limit)
            }
        };
        // Makefiles ask git for a version, and must not get that of a repository further up.
        job.command
            .env("GIT_CEILING_DIRECTORIES", self.scratch.path());
        job.command.env("PWD", folder);
        Ok(job)
    }

    /// Opens what the build has made. A confined one must not get the worker to read for it.
    pub fn open(&self, path: &Path) -> io::Result<File> {
        match self.sandbox {
            Some(_) => os::open_within(self.scratch.path(), path),
            None => File::open(path),
        }
    }
}
