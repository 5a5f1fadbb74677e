//! Where a build runs, and what it is told and given there.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::{ffi::OsStr, fs, fs::File, io, time::Duration};

use elomill_proto::Failure;

use super::unpack::{MAX_BYTES, unpack};
use super::{builder::Builder, cargo};
use crate::os::policy::{Network, Purpose};
use crate::prepare::scratch::{ScratchFolder, is_plain};
use crate::prepare::tree::Tree;
use crate::{failure, launch::Job, os, sandbox::Access};

pub const TIME_LIMIT: Duration = Duration::from_mins(30);

/// An unpacked source, ready to be built.
pub struct BuildEnv<'a> {
    pub builder: &'a Builder<'a>,
    pub scratch: ScratchFolder,
    pub folder: PathBuf,
    /// The home directory of a confined build. It holds the Cargo home, so no two builds share one.
    pub home: PathBuf,
    pub exe: &'a str,
    /// The engine's network, by a path that a Makefile can use.
    pub evalfile: Option<PathBuf>,
    /// What the user should know of the build, each worded to follow the side's name.
    pub notes: RefCell<Vec<String>>,
    purpose: Purpose,
}

impl<'a> BuildEnv<'a> {
    /// Unpacks `snapshot` for a build whose result is to stay in the folder `work`.
    pub fn new(
        builder: &'a Builder,
        snapshot: &Path,
        exe: &'a str,
        work: &Path,
    ) -> Result<Self, Failure> {
        let no_room = |error| failure::machine("make a folder to build in", error);
        let scratch = ScratchFolder::new(work, builder.sandbox.is_some()).map_err(no_room)?;
        let source = scratch.source();
        unpack(snapshot, &source, MAX_BYTES, builder.cancel).map_err(|error| {
            if error.kind() == io::ErrorKind::StorageFull {
                return no_room(error);
            }
            if error.kind() == io::ErrorKind::Unsupported {
                return failure::unfit(format!(
                    "{}'s source cannot be unpacked: {error}",
                    builder.side
                ));
            }
            let cause = format!("its source cannot be unpacked: {error}");
            builder.failure(cause, "Remove what is at fault from the source.")
        })?;
        // All files of a snapshot have the same time, so Cargo would not rebuild what is in it.
        cargo::remove_intermediates(&source).map_err(no_room)?;
        let folder = dunce::canonicalize(source.join(&builder.build.folder)).ok();
        let folder = folder.filter(|folder| folder.starts_with(&source) && folder.is_dir());
        let folder = folder.ok_or_else(|| {
            let name = builder.build.folder.as_ref().display();
            let cause = format!("its source has no folder `{name}`");
            builder.failure(cause, "Name the engine's folder in elomill.toml.")
        })?;
        let evalfile = builder.evalfile.map(|path| scratch.plain_path_to(path));
        let home = scratch.make_home().map_err(no_room)?;
        let mut purpose = Purpose::Build;
        if builder.sandbox.is_some() && has_dotnet_project(&source) {
            purpose = Purpose::DotnetBuild;
            skip_nuget_migrations(&home).map_err(no_room)?;
        }
        Ok(Self {
            builder,
            evalfile: evalfile.transpose().map_err(no_room)?,
            home,
            notes: RefCell::default(),
            purpose,
            scratch,
            folder,
            exe,
        })
    }

    pub fn job(&self, tool: impl AsRef<OsStr>) -> Result<Job, Failure> {
        let network = if self.builder.build.needs_network {
            Network::Any
        } else {
            Network::None
        };
        let access = self.access(self.purpose, network);
        self.job_with(tool, &self.folder, access, TIME_LIMIT)
    }

    /// A job for a tool that takes `EXE` and `EVALFILE` from its environment.
    pub fn job_with_variables(&self, tool: impl AsRef<OsStr>) -> Result<Job, Failure> {
        let mut job = self.job(tool)?;
        job.command.env("EXE", self.exe);
        job.command.envs(
            self.evalfile
                .iter()
                .map(|path| ("EVALFILE", os::build_path(path))),
        );
        Ok(job)
    }

    /// The network's path for `make`. It is relative if the build's own folder has no plain path,
    /// as under a Windows user's name with a space in it.
    pub fn evalfile_for_make(&self) -> Option<PathBuf> {
        let (path, scratch) = (self.evalfile.as_ref()?, self.scratch.path());
        let relative = || {
            let up = self.folder.strip_prefix(scratch).ok()?.iter().map(|_| "..");
            Some(
                up.collect::<PathBuf>()
                    .join(path.strip_prefix(scratch).ok()?),
            )
        };
        let relative = relative().filter(|_| !is_plain(path));
        Some(os::build_path(relative.as_ref().unwrap_or(path)))
    }

    pub fn access(&self, purpose: Purpose, network: Network) -> Access<'_> {
        Access {
            purpose,
            folder: self.scratch.path(),
            home: &self.home,
            // The real path, because the build could point the link `self.evalfile` at any file.
            files: self.builder.evalfile.iter().map(PathBuf::from).collect(),
            network,
            env: Vec::new(),
        }
    }

    pub fn job_with(
        &self,
        tool: impl AsRef<OsStr>,
        folder: &Path,
        access: Access,
        time_limit: Duration,
    ) -> Result<Job, Failure> {
        let mut job = match self.builder.sandbox {
            None => Job::new(tool, folder, time_limit),
            Some(sandbox) => {
                let confined = sandbox.command(tool.as_ref(), access);
                let (mut command, guard) =
                    confined.map_err(|error| failure::machine("confine a build", error))?;
                command.current_dir(folder);
                Job::of(tool.as_ref(), command, Some(Box::new(guard)), time_limit)
            }
        };
        // Makefiles ask git for a version, and must not get that of a repository further up.
        job.command
            .env("GIT_CEILING_DIRECTORIES", self.scratch.path());
        job.command.env("PWD", folder);
        Ok(job)
    }

    /// Opens what the build has made. For a confined build it must lie within the build's folder,
    /// or a link could make the worker read a file that the build may not.
    pub fn open(&self, path: &Path) -> io::Result<File> {
        match self.builder.sandbox {
            Some(_) => os::open_within(self.scratch.path(), path),
            None => File::open(path),
        }
    }
}

fn has_dotnet_project(source: &Path) -> bool {
    let is_project =
        |path: PathBuf| (path.extension()).is_some_and(|it| it == "csproj" || it == "fsproj");
    Tree::read(source).is_ok_and(|tree| tree.paths().any(is_project))
}

/// In a new home directory, `NuGet` would take a lock in the shared `/tmp` to migrate its files.
fn skip_nuget_migrations(home: &Path) -> io::Result<()> {
    let folder = home.join(".local/share/NuGet/Migrations");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("1"), "")
}
