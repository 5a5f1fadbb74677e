//! One side's source, from a commit or the working tree, with any patch on top.

mod bench;
mod download;
mod fork;
mod gather;
mod git;
mod lfs;
mod patch;
mod pull_request;
mod range;
mod refs;
mod registration;
mod remote;
mod repository;
mod snapshot;
mod start;
mod submodule;
mod tree;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use elomill_arena::Side;
use elomill_model::Origin;
use elomill_proto::{BlobStore, Digest};

use super::library::{Asset, bare_name};
use super::project::{PROJECT_FILE, Project, inner_path};
use super::settings::ProgramSettings;
use super::{SubmitError, labels};

pub use pull_request::PullRequest;
pub use range::Commit;
pub use registration::Registration;
pub use remote::GitUrl;
pub use repository::Repository;
pub use snapshot::extract;
pub use start::working_files;
use start::{Start, project_in};
use tree::{File, Kind, Tree, within};

/// The files of one side, and where they came from.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    pub repository: &'a Repository,
    /// The commit that it is, or was changed from.
    commit: String,
    tree: Tree,
    /// The files that the build may need and that git does not track.
    pub untracked: BTreeSet<PathBuf>,
    pub project: Project,
    pub origin: Origin,
    /// Where a forge shows its repository.
    pub web_address: Option<String>,
    /// What to call a test of it.
    pub title: String,
    pub warnings: Vec<String>,
}

impl<'a> Source<'a> {
    /// Gathers what `wanted` asks for on one side. For base, `dev` is dev's source if it has one.
    pub fn load(
        repository: &'a Repository,
        side: Side,
        wanted: &ProgramSettings,
        dev: Option<&Source<'_>>,
    ) -> Result<Self, SubmitError> {
        let mut wanted = wanted.clone();
        if let Some(fork) = &wanted.fork {
            wanted.commit = Some(repository.commit_of_fork(fork, side, &wanted)?);
            wanted.revision.get_or_insert_with(|| "HEAD".to_owned());
        }
        let start = Start::find(repository, side, &wanted, dev.map(|it| it.commit.as_str()))?;
        let project = start.project(repository)?;
        let project = match project.or_else(|| Some(dev?.project.clone())) {
            Some(project) => project,
            None => repository.registered_project()?,
        };
        let (files, is_edited) = start.gather(repository, project.scope())?;
        let message = |folder| repository.message(&start.commit, folder);
        let mut origin = Origin {
            label: labels::clean(&start.label),
            commit: Some(start.commit.clone()),
            subject: message(Path::new(""))?.lines().next().map(labels::clean),
            bench: bench::stated_bench(&message(project.scope())?),
        };
        if is_edited {
            labels::add_change(&mut origin, "edits");
        }
        let title = match &origin.subject {
            Some(subject) if !is_edited && !repository.is_topic(&start.label) => subject.clone(),
            _ => origin.label.clone(),
        };
        let mut source = Self {
            repository,
            commit: start.commit,
            tree: files.tree,
            untracked: files.untracked,
            project,
            origin,
            web_address: (wanted.fork.or_else(|| repository.upstream.parse().ok()))
                .map(|url| url.web_address()),
            title,
            warnings: files.warnings,
        };
        // An untracked file or a PGN is more likely the output of an earlier test than source.
        let is_source = |path: &&PathBuf| {
            !source.untracked.contains(*path) && path.extension().is_none_or(|it| it != "pgn")
        };
        let paths = source.tree.keys().filter(is_source).map(PathBuf::as_path);
        repository.note_use(paths.chain([Path::new(PROJECT_FILE)]));
        if let Some(patch) = &wanted.patch {
            repository.files_used.borrow_mut().insert(patch.clone());
            source.apply(&format!("{side}-patch"), patch)?;
        }
        source.replace_pointers()?;
        Ok(source)
    }

    fn apply(&mut self, key: &str, patch: &Path) -> Result<(), SubmitError> {
        let tree = (self.repository).patched(&self.tree, &self.origin.label, key, patch)?;
        labels::add_change(&mut self.origin, &labels::file_name(patch));
        self.title = labels::file_stem(patch);
        if tree.get(Path::new(PROJECT_FILE)) != self.tree.get(Path::new(PROJECT_FILE)) {
            let project = project_in(self.repository, &tree, &self.origin.label)?;
            self.project = project.unwrap_or_default();
        }
        self.tree = tree;
        Ok(())
    }

    fn replace_pointers(&mut self) -> Result<(), SubmitError> {
        let missing = (self.repository).replace_pointers(&mut self.tree, self.project.scope())?;
        if !missing.is_empty() {
            self.warnings.push(format!(
                "the source has only Git LFS pointers for {}. If the build needs those files, \
                 run `git lfs fetch --all` in a clone and test from there",
                labels::listed(missing)
            ));
        }
        Ok(())
    }

    pub fn is_from(&self, repository: &Repository) -> bool {
        std::ptr::eq(self.repository, repository)
    }

    /// The name of the engine's project.
    pub fn engine_name(&self) -> &str {
        let registered = self.repository.registered.as_ref().map(|it| &it.name);
        let name = registered.or(self.project.name.as_ref());
        name.map_or_else(|| self.repository.name(), String::as_str)
    }

    /// Whether it has a file at or under `path`.
    pub fn has(&self, path: &Path) -> bool {
        let mut from_there = self.tree.range(path.to_owned()..);
        from_there
            .next()
            .is_some_and(|(it, _)| it.starts_with(path))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.tree.keys().map(PathBuf::as_path)
    }

    /// The content of one of its files.
    pub fn read(&self, path: &Path) -> Result<Option<Vec<u8>>, SubmitError> {
        self.repository.git.read(&self.tree, path)
    }

    /// Where to read what `elomill.toml` calls `path`: a copy of this source's own file, or else
    /// what the working tree has there. A repository without one can name only its own files.
    pub fn locate(&self, path: &Path) -> Result<PathBuf, SubmitError> {
        self.repository.note_use([path]);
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

    /// Like [`Self::locate`], but a bare name that is no file is left to the library.
    pub fn locate_asset(&self, path: &Path) -> Result<Asset, SubmitError> {
        let work_tree = self.repository.work_tree.as_ref();
        let is_file = self.has(path) || work_tree.is_some_and(|it| it.join(path).exists());
        Ok(match bare_name(path) {
            Some(name) if !is_file => Asset::Named {
                absence: format!("{PROJECT_FILE} names {name}, which is not in the repository"),
                name,
            },
            _ => Asset::File(self.locate(path)?),
        })
    }

    /// Whether the two have the same files, if those that git does not track are left aside.
    pub fn has_same_tracked_files(&self, other: &Self) -> bool {
        let tracked = |source: &Self| {
            let mut tree = source.needed();
            tree.retain(|path, _| {
                !self.untracked.contains(path) && !other.untracked.contains(path)
            });
            tree
        };
        tracked(self) == tracked(other)
    }

    /// A hash of the files that can have a bearing on the engine.
    pub fn code(&self) -> Digest {
        let mut listing = Vec::new();
        for (path, file) in self
            .needed()
            .iter()
            .filter(|(path, _)| !range::is_documentation(path))
        {
            listing.extend(
                [
                    path.as_os_str().as_encoded_bytes(),
                    b"\0",
                    file.object.as_bytes(),
                ]
                .concat(),
            );
        }
        Digest::of(listing)
    }

    fn needed(&self) -> Tree {
        within(&self.tree, self.project.scope())
    }

    /// Whether the working tree has a file at `path`, if only one that git ignores.
    pub fn has_beside(&self, path: &Path) -> bool {
        (self.repository.work_tree.as_ref()).is_some_and(|root| root.join(path).is_file())
    }

    /// Stores the files that the build needs, and the working tree's files at `also`.
    pub fn snapshot(&self, also: &[PathBuf], blobs: &BlobStore) -> Result<Digest, SubmitError> {
        let (git, mut tree) = (&self.repository.git, self.needed());
        for path in also {
            let (kind, object) = (Kind::Plain, git.store_file(path)?);
            tree.insert(path.clone(), File { kind, object });
        }
        snapshot::store(git, &tree, blobs)
    }

    /// The error that it cannot be built because of `problem`.
    pub fn unbuildable(&self, problem: String) -> SubmitError {
        let label = self.origin.label.clone();
        SubmitError::Build { label, problem }
    }
}

impl Repository {
    /// The settings of the main branch.
    pub fn main_project(&self) -> Result<Project, SubmitError> {
        self.project_at(&self.head()?, "the main branch")
    }

    /// The settings of `commit`, which is called `label`.
    pub fn project_at(&self, commit: &str, label: &str) -> Result<Project, SubmitError> {
        let tree = self.git.commit_tree(commit)?;
        project_in(self, &tree, label)?.map_or_else(|| self.registered_project(), Ok)
    }

    /// The settings of a commit that has none of its own.
    fn registered_project(&self) -> Result<Project, SubmitError> {
        let project = self
            .registered
            .as_ref()
            .map(Registration::project)
            .transpose()?;
        Ok(project.flatten().unwrap_or_default())
    }
}
