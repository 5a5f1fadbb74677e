//! One side's source, from a commit or the working tree, with any patch on top.

mod bench;
mod gather;
mod git;
mod patch;
mod refs;
mod repository;
mod snapshot;
mod submodule;
mod tree;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use elomill_arena::Side;
use elomill_proto::{BlobStore, Digest};

use super::project::{PROJECT_FILE, Project, inner_path};
use super::settings::{ProgramSettings, side_name};
use super::{SettingError, SubmitError, labels};
use crate::Origin;
use gather::{Gathered, Gatherer};
pub use repository::Repository;
use tree::Tree;

/// The files of one side, and where they came from.
#[derive(Debug)]
pub struct Source<'a> {
    repository: &'a Repository,
    /// The commit that it is, or was changed from.
    commit: String,
    /// All its files, and those of them that the build needs.
    tree: Tree,
    needed: Tree,
    /// Those that are needed and that git does not track.
    pub untracked: BTreeSet<PathBuf>,
    pub project: Project,
    pub origin: Origin,
    /// What to call a test of it.
    pub title: String,
    pub warnings: Vec<String>,
}

/// What a source is before any patch.
struct Start<'a> {
    commit: String,
    label: String,
    /// The working tree, if that is meant and not the commit itself.
    work_tree: Option<&'a Path>,
}

impl<'a> Source<'a> {
    /// Gathers what `wanted` asks for on one side. For base, `dev` is dev's source if it has one.
    pub fn load(
        repository: &'a Repository,
        side: Side,
        wanted: &ProgramSettings,
        dev: Option<&Self>,
    ) -> Result<Self, SubmitError> {
        let start = Start::find(repository, side, wanted, dev)?;
        let project = start.project(repository)?;
        let project = project.or_else(|| Some(dev?.project.clone()));
        let mut project = project.unwrap_or_default();
        let (mut files, is_edited) = start.gather(repository, project.scope())?;
        let mut label = start.label.clone();
        if is_edited {
            label += " + edits";
        }
        if let Some(patch) = &wanted.patch {
            let key = format!("{}-patch", side_name(side));
            let tree = repository.patched(&files.tree, &label, &key, patch)?;
            label = format!("{label} + {}", labels::file_name(patch));
            if tree.get(Path::new(PROJECT_FILE)) != files.tree.get(Path::new(PROJECT_FILE)) {
                project = project_in(repository, &tree, &label)?.unwrap_or_default();
            }
            files.tree = tree;
        }
        let message = repository.message(&start.commit, Path::new(""))?;
        let subject = message.lines().next().map(labels::clean);
        let bench = if is_edited || wanted.patch.is_some() {
            None
        } else {
            bench::stated_bench(&repository.message(&start.commit, project.scope())?)
        };
        let title = match (&wanted.patch, &subject) {
            (Some(patch), _) => labels::file_stem(patch),
            (None, Some(subject)) if !is_edited && !repository.is_topic(&start.label) => {
                subject.clone()
            }
            _ => label.clone(),
        };
        Ok(Self {
            repository,
            needed: within(&files.tree, project.scope()),
            tree: files.tree,
            untracked: files.untracked,
            warnings: files.warnings,
            project,
            title,
            origin: Origin {
                label: labels::clean(&label),
                commit: Some(start.commit.clone()),
                subject,
                bench,
            },
            commit: start.commit,
        })
    }

    /// The name of the engine's project.
    pub fn engine_name(&self) -> &str {
        (self.project.name.as_deref()).unwrap_or_else(|| self.repository.name())
    }

    /// Whether it has a file at or under `path`.
    pub fn has(&self, path: &Path) -> bool {
        let mut from_there = self.tree.range(path.to_owned()..);
        from_there
            .next()
            .is_some_and(|(it, _)| it.starts_with(path))
    }

    /// The content of one of its files.
    pub fn read(&self, path: &Path) -> Result<Option<Vec<u8>>, SubmitError> {
        self.repository.git.read(&self.tree, path)
    }

    /// Where to read what `elomill.toml` calls `path`: a copy of this source's own file, or else
    /// what the working tree has there. A repository without one can name only its own files.
    pub fn locate(&self, path: &Path) -> Result<PathBuf, SubmitError> {
        let inner = path.to_str().and_then(|path| inner_path(path).ok());
        let content = inner.map(|path| self.read(&path)).transpose()?.flatten();
        match (content, &self.repository.work_tree) {
            (Some(content), _) => {
                let folder = self.repository.scratch_folder()?;
                let copy = folder.join(labels::file_name(path));
                fs::write(&copy, content)?;
                Ok(copy)
            }
            (None, Some(folder)) => Ok(folder.join(path)),
            (None, None) => Err(self.unbuildable(format!(
                "its {PROJECT_FILE} names {}, which is not in the repository; commit it, or give \
                 that setting yourself",
                path.display()
            ))),
        }
    }

    /// Whether the two have the same files, if those that git does not track are left aside.
    pub fn has_same_tracked_files(&self, other: &Self) -> bool {
        let is_tracked = |(path, _): &(&PathBuf, _)| {
            !(self.untracked.contains(*path) || other.untracked.contains(*path))
        };
        (self.needed.iter().filter(is_tracked)).eq(other.needed.iter().filter(is_tracked))
    }

    /// Stores the files that the build needs.
    pub fn snapshot(&self, blobs: &BlobStore) -> Result<Digest, SubmitError> {
        snapshot::store(&self.repository.git, &self.needed, blobs)
    }

    /// The error that it cannot be built because of `problem`.
    pub fn unbuildable(&self, problem: String) -> SubmitError {
        let label = self.origin.label.clone();
        SubmitError::Build { label, problem }
    }
}

impl<'a> Start<'a> {
    fn find(
        repository: &'a Repository,
        side: Side,
        wanted: &ProgramSettings,
        dev: Option<&Source<'_>>,
    ) -> Result<Self, SettingError> {
        let mut work_tree = None;
        let (commit, label) = match (&wanted.revision, side, dev) {
            (Some(name), ..) => (repository.resolve(side_name(side), name)?, name.clone()),
            (None, Side::Base, Some(dev)) => repository.merge_base(&dev.commit)?,
            (None, Side::Base, None) => repository.merge_base(&repository.head()?)?,
            (None, Side::Dev, _) => {
                work_tree = repository.work_tree.as_deref();
                let branch = repository.current_branch();
                (repository.head()?, branch.unwrap_or("HEAD".to_owned()))
            }
        };
        Ok(Self {
            commit,
            label,
            work_tree,
        })
    }

    /// Its own `elomill.toml`, or the working tree's for a commit that has none.
    fn project(&self, repository: &Repository) -> Result<Option<Project>, SubmitError> {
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
    fn gather(
        &self,
        repository: &Repository,
        scope: &Path,
    ) -> Result<(Gathered, bool), SubmitError> {
        let committed = Gatherer::new(repository, scope).commit(&self.commit);
        let Some(folder) = self.work_tree else {
            return Ok((committed?, false));
        };
        let files = Gatherer::new(repository, scope).work_tree(folder)?;
        // A commit whose submodule is out of reach must not stand in the way of the working tree.
        let is_same =
            committed.is_ok_and(|it| within(&it.tree, scope) == within(&files.tree, scope));
        Ok((files, !is_same))
    }
}

fn project_in(
    repository: &Repository,
    tree: &Tree,
    label: &str,
) -> Result<Option<Project>, SubmitError> {
    let bytes = repository.git.read(tree, Path::new(PROJECT_FILE))?;
    let project = bytes.map(|bytes| Project::parse(&format!("{PROJECT_FILE} of {label}"), bytes));
    Ok(project.transpose()?)
}

fn within(tree: &Tree, folder: &Path) -> Tree {
    let mut tree = tree.clone();
    tree.retain(|path, _| path.starts_with(folder));
    tree
}
