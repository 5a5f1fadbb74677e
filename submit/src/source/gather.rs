//! Listing the files of a commit or a working tree, with those of its submodules.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::git::{Git, records};
use super::repository::Repository;
use super::snapshot::check_size;
use super::submodule::Module;
use super::tree::{Kind, Tree};
use crate::{SubmitError, os};

/// The endings of object files and precompiled headers.
const OBJECTS: [&str; 4] = ["o", "obj", "gch", "pch"];

/// The files of one source.
#[derive(Debug, Default)]
pub struct Gathered {
    pub tree: Tree,
    /// Those that git does not track.
    pub untracked: BTreeSet<PathBuf>,
    pub warnings: Vec<String>,
}

/// Walks a repository and its submodules.
pub struct Gatherer<'a> {
    repository: &'a Repository,
    /// Untracked files and submodules outside this folder are of no interest.
    scope: &'a Path,
    found: Gathered,
}

impl<'a> Gatherer<'a> {
    pub fn new(repository: &'a Repository, scope: &'a Path) -> Self {
        Self {
            repository,
            scope,
            found: Gathered::default(),
        }
    }

    /// The files of a commit.
    pub fn commit(mut self, commit: &str) -> Result<Gathered, SubmitError> {
        self.add_commit(&Module::root(self.repository), commit)?;
        Ok(self.found)
    }

    /// The files of the working tree in `folder`, as `git add --all` would record them.
    pub fn work_tree(mut self, folder: &Path) -> Result<Gathered, SubmitError> {
        self.add_work_tree(&Module::root(self.repository), folder)?;
        Ok(self.found)
    }

    fn add_commit(&mut self, module: &Module, commit: &str) -> Result<(), SubmitError> {
        let tree = self.repository.git.commit_tree(commit)?;
        for (path, commit) in self.add_files(module, &tree) {
            self.add_recorded(&module.child(self.repository, &tree, path)?, commit)?;
        }
        Ok(())
    }

    fn add_work_tree(&mut self, module: &Module, folder: &Path) -> Result<(), SubmitError> {
        let index = self.repository.scratch_folder()?.join("index");
        let git = self.repository.git_in(folder);
        copy_index(&git.path(&["--git-path", "index"])?, &index)?;
        let git = git.with_index(&index);
        git.run(&["add", "--update"])?;
        self.add_untracked(&git, module, folder)?;
        let tree = git.index_tree()?;
        for (path, commit) in self.add_files(module, &tree) {
            let child = module.child(self.repository, &tree, path)?;
            match &child.checkout {
                Some(checkout) => self.add_work_tree(&child, checkout)?,
                None => self.add_recorded(&child, commit)?,
            }
        }
        Ok(())
    }

    fn add_recorded(&mut self, module: &Module, commit: &str) -> Result<(), SubmitError> {
        if module.obtain(self.repository, commit)? {
            return self.add_commit(module, commit);
        }
        self.found.warnings.push(format!(
            "the submodule {} is left out, because .gitmodules gives no URL for it",
            module.prefix.display()
        ));
        Ok(())
    }

    /// Adds the files of `tree`, and gives the path and commit of each submodule that matters.
    fn add_files<'t>(&mut self, module: &Module, tree: &'t Tree) -> Vec<(&'t Path, &'t str)> {
        let mut submodules = Vec::new();
        for (path, file) in tree {
            let full = module.prefix.join(path);
            if file.kind != Kind::Submodule {
                self.found.tree.insert(full, file.clone());
            } else if full.starts_with(self.scope) || self.scope.starts_with(full) {
                submodules.push((path.as_path(), file.object.as_str()));
            }
        }
        submodules
    }

    fn add_untracked(
        &mut self,
        git: &Git,
        module: &Module,
        folder: &Path,
    ) -> Result<(), SubmitError> {
        let listing = git.run(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        let (mut wanted, mut sizes) = (Vec::new(), Vec::new());
        for record in records(&listing) {
            let path = os::path_from_bytes(record);
            let full = module.prefix.join(&path);
            // A snapshot has no times, so make would take an old object file for up to date.
            let is_object =
                (path.extension()).is_some_and(|it| OBJECTS.iter().any(|end| it == *end));
            if is_object || !full.starts_with(self.scope) {
                continue;
            }
            if record.ends_with(b"/") {
                self.found.warnings.push(format!(
                    "{} is left out, because it is a repository of its own; make it a submodule \
                     if the build needs it, or else add it to .gitignore",
                    full.display()
                ));
            } else if let Ok(metadata) = folder.join(path).symlink_metadata() {
                wanted.extend(record.iter().chain(&[0]));
                sizes.push((full, metadata.len()));
            }
        }
        // The size is checked first, because git would otherwise copy gigabytes of training data.
        check_size(sizes.iter().map(|(path, size)| (path.as_path(), *size)))?;
        git.feed(
            &["update-index", "--add", "--remove", "-z", "--stdin"],
            &wanted,
        )?;
        (self.found.untracked).extend(sizes.into_iter().map(|(path, _)| path));
        Ok(())
    }
}

/// Copies an index with its time, by which git tells which files to read again.
fn copy_index(from: &Path, to: &Path) -> std::io::Result<()> {
    let Ok(metadata) = from.metadata() else {
        return Ok(());
    };
    fs::write(to, fs::read(from)?)?;
    let copy = fs::File::options().write(true).open(to)?;
    copy.set_modified(metadata.modified()?)
}
