//! The commit or working tree that a side starts from.

use std::path::{Path, PathBuf};
use std::{fs, io};

use elomill_arena::Side;

use super::Repository;
use super::gather::{Gathered, Gatherer};
use super::git::{Git, records};
use super::tree::{Tree, within};
use crate::project::{PROJECT_FILE, Project};
use crate::settings::ProgramSettings;
use crate::{SettingError, SubmitError, os};

/// What a source is before any patch.
pub struct Start<'a> {
    pub commit: String,
    pub label: String,
    /// The working tree, if that is meant and not the commit itself.
    work_tree: Option<&'a Path>,
}

impl<'a> Start<'a> {
    /// What `wanted` names, or else the default for that side.
    pub fn find(
        repository: &'a Repository,
        side: Side,
        wanted: &ProgramSettings,
        dev_commit: Option<&str>,
    ) -> Result<Self, SettingError> {
        let mut work_tree = None;
        let resolve = |name| repository.resolve(&side.to_string(), name);
        let reviewed = wanted.commit.as_deref().map(resolve).transpose()?;
        let (commit, label) = match (&wanted.revision, side, dev_commit) {
            (Some(name), ..) => (
                reviewed.clone().map_or_else(|| resolve(name), Ok)?,
                name.clone(),
            ),
            (None, Side::Base, Some(dev)) => repository.merge_base(dev)?,
            (None, Side::Base, None) => repository.merge_base(&repository.head()?)?,
            (None, Side::Dev, _) => {
                work_tree = repository.work_tree.as_deref();
                let branch = repository.current_branch();
                (repository.head()?, branch.unwrap_or("HEAD".to_owned()))
            }
        };
        Ok(Self {
            commit: reviewed.unwrap_or(commit),
            label,
            work_tree,
        })
    }

    /// Its own `elomill.toml`, or the working tree's for a commit that has none.
    pub fn project(&self, repository: &Repository) -> Result<Option<Project>, SubmitError> {
        if self.work_tree.is_none() {
            let tree = repository.git.commit_tree(&self.commit)?;
            if let Some(project) = project_in(repository, &tree, &self.label)? {
                return Ok(Some(project));
            }
        }
        let Some(folder) = &repository.work_tree else {
            return Ok(None);
        };
        let path = folder.join(PROJECT_FILE);
        match fs::read(&path) {
            Ok(bytes) => Ok(Some(Project::parse(&path.display().to_string(), bytes)?)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => {
                let problem = format!("cannot read {}: {error}", path.display());
                Err(SettingError::new("repo", problem).into())
            }
        }
    }

    /// Its files, and whether those in `scope` differ from the commit's.
    pub fn gather(
        &self,
        repository: &Repository,
        scope: &Path,
    ) -> Result<(Gathered, bool), SubmitError> {
        let committed = Gatherer::new(repository, scope).commit(&self.commit);
        let Some(folder) = self.work_tree else {
            return Ok((committed?, false));
        };
        let files = Gatherer::new(repository, scope).work_tree(folder)?;
        // The commit is only compared with, so a submodule of it that cannot be fetched is no error.
        let Ok(committed) = committed else {
            return Ok((files, true));
        };
        let (before, mut after) = (within(&committed.tree, scope), within(&files.tree, scope));
        let is_edited = before != after;
        // A first `elomill.toml` is no edit, since the commit itself would be built by it too.
        if after.remove(Path::new(PROJECT_FILE)).is_some() && before == after {
            return Ok((committed, false));
        }
        Ok((files, is_edited))
    }
}

/// The files of the working tree in `root` that git does not ignore. It needs no commit.
pub fn working_files(root: &Path) -> Result<Vec<PathBuf>, SubmitError> {
    let args = [
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ];
    let listing = Git::in_folder(root).run(&args)?;
    Ok(records(&listing).map(os::path_from_bytes).collect())
}

/// The `elomill.toml` of `tree`, which is called `label`.
pub fn project_in(
    repository: &Repository,
    tree: &Tree,
    label: &str,
) -> Result<Option<Project>, SubmitError> {
    let bytes = repository.git.read(tree, Path::new(PROJECT_FILE))?;
    let project = bytes.map(|bytes| Project::parse(&format!("{PROJECT_FILE} of {label}"), bytes));
    Ok(project.transpose()?)
}
