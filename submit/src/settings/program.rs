//! The settings that say which programs play.

use std::path::{Path, PathBuf};

use super::parse::{self, Input, OrOff};
use crate::source::{GitUrl, Registration};

/// Where the engine's repository is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RepoAddress {
    Folder(PathBuf),
    Url(String),
    /// One that the coordinator fetches for a form.
    Registered(Registration),
}

/// Which program plays on one side.
#[derive(Clone, Debug, Default)]
pub struct ProgramSettings {
    /// Its repository, if that is not the test's.
    pub repo: Option<RepoAddress>,
    /// Where a form's revision is to be found, if not in the repository itself.
    pub fork: Option<GitUrl>,
    pub revision: Option<String>,
    /// The commit that was reviewed, which holds even if the revision has moved since.
    pub commit: Option<String>,
    pub patch: Option<PathBuf>,
    pub executable: Option<Executable>,
    pub bench: Option<OrOff<u64>>,
}

/// An executable as it was typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Executable {
    /// Where it is, if it was meant as a path.
    pub path: PathBuf,
    /// What to look for on `PATH`, if no folder was given.
    pub bare_name: Option<String>,
}

impl ProgramSettings {
    pub fn names_source(&self) -> bool {
        self.repo.is_some() || self.revision.is_some() || self.patch.is_some()
    }

    pub fn over(&self, lower: &Self) -> Self {
        if self.executable.is_some() || (self.names_source() && lower.executable.is_some()) {
            return self.clone();
        }
        let (this, lower) = (self.clone(), lower.clone());
        let has_own = this.repo.is_some() || this.fork.is_some();
        let (repo, fork) = if has_own {
            (this.repo, this.fork)
        } else {
            (lower.repo, lower.fork)
        };
        Self {
            repo,
            fork,
            revision: this.revision.or(lower.revision),
            commit: this.commit.or(lower.commit),
            patch: this.patch.or(lower.patch),
            executable: lower.executable,
            bench: this.bench.or(lower.bench),
        }
    }
}

impl RepoAddress {
    #[expect(
        clippy::unnecessary_wraps,
        reason = "the table of settings needs a parser"
    )]
    pub(super) fn parse(input: &Input<'_>) -> Result<Self, String> {
        Ok(Self::new(input.text, input.folder))
    }

    /// As for git, a colon before any slash marks a URL or `host:path`, unless it is a folder.
    pub(crate) fn new(text: &str, folder: &Path) -> Self {
        let path = parse::resolve_path(text, folder);
        let has_host = text.split('/').next().is_some_and(|it| it.contains(':'));
        if has_host && !path.exists() && !Path::new(text).is_absolute() {
            Self::Url(text.to_owned())
        } else {
            Self::Folder(path)
        }
    }
}

impl Executable {
    pub fn new(text: &str, folder: &Path) -> Self {
        let path = parse::resolve_path(text, folder);
        // On Windows, `.exe` may be left out.
        let with_suffix = path.with_added_extension(std::env::consts::EXE_EXTENSION);
        Self {
            path: if with_suffix.is_file() {
                with_suffix
            } else {
                path
            },
            bare_name: (!text.contains(std::path::is_separator)).then(|| text.to_owned()),
        }
    }
}
