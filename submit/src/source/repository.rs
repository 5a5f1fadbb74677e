//! The engine's repository, which is only ever read.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Registration;
use super::download::clone;
use super::git::Git;
use crate::settings::{RepoAddress, parse};
use crate::{SettingError, SubmitError};

/// A repository, with a scratch folder for all that git has to write on the way to a snapshot.
#[derive(Debug)]
pub struct Repository {
    /// Runs in the repository, and sees the objects of its submodules too.
    pub(super) git: Git,
    /// The folder of the working tree, if it has one.
    pub work_tree: Option<PathBuf>,
    /// The folder that is usually `.git`.
    pub(super) git_folder: PathBuf,
    /// The URL or folder that it was cloned from, or else its own folder.
    pub(super) upstream: String,
    /// Whether this is a temporary clone of `upstream`.
    pub(super) is_clone: bool,
    /// The engine, if the coordinator has fetched it for a form.
    pub registered: Option<Registration>,
    /// The user's files that its sources were made from, or that they name.
    pub files_used: RefCell<BTreeSet<PathBuf>>,
    scratch: TempDir,
}

impl Repository {
    /// Opens or clones a repository; by default, the one that holds the current folder.
    pub fn open(address: Option<&RepoAddress>) -> Result<Self, SubmitError> {
        let scratch = tempfile::Builder::new().prefix("elomill-").tempdir()?;
        let objects = parse::absolute(&scratch.path().join("objects"));
        fs::create_dir_all(objects.join("info"))?;
        let folder = match address {
            None => parse::absolute(Path::new(".")),
            Some(RepoAddress::Folder(folder)) => parse::absolute(folder),
            Some(RepoAddress::Registered(engine)) => clone(engine.url.as_str(), scratch.path())
                .map_err(|error| {
                    error.for_setting("engine", |words| {
                        format!("cannot fetch the repository: {words}")
                    })
                })?,
            Some(RepoAddress::Url(url)) => clone(url, scratch.path()).map_err(|error| {
                error.for_setting("repo", |words| {
                    format!(
                        "cannot clone it: {words}\nCheck the URL. For a private or very large \
                         repository, clone it yourself and give its folder"
                    )
                })
            })?,
        };
        let git = Git::in_folder(&folder);
        let git_folder = git.path(&["--git-common-dir"]).map_err(|error| {
            error.for_setting("repo", |words| {
                format!(
                    "{} is not a git repository that can be read ({words}). Run this in the \
                     engine's repository, name it by `repo`, or give executables by `dev-cmd` \
                     and `base-cmd`",
                    folder.display()
                )
            })
        })?;
        let work_tree = git.path(&["--show-toplevel"]).ok();
        let root = work_tree.as_ref().unwrap_or(&git_folder);
        let upstream = match git.ask(&["config", "remote.origin.url"]) {
            Some(url) if !url.starts_with('.') => url,
            Some(relative) => root.join(relative).display().to_string(),
            None => root.display().to_string(),
        };
        let repository = Self {
            git: Git::in_folder(root).with_objects(&objects),
            work_tree,
            git_folder,
            upstream,
            is_clone: matches!(
                address,
                Some(RepoAddress::Url(_) | RepoAddress::Registered(_))
            ),
            registered: match address {
                Some(RepoAddress::Registered(engine)) => Some(engine.clone()),
                _ => None,
            },
            files_used: RefCell::default(),
            scratch,
        };
        repository.borrow_objects(&repository.git_folder)?;
        Ok(repository)
    }

    /// Adds files of the working tree to [`Self::files_used`].
    pub(super) fn note_use<'a>(&self, paths: impl IntoIterator<Item = &'a Path>) {
        if let Some(root) = &self.work_tree {
            let paths = paths.into_iter().map(|path| root.join(path));
            self.files_used.borrow_mut().extend(paths);
        }
    }

    /// The project's name, going by where it came from.
    pub fn name(&self) -> &str {
        let mut parts = self.upstream.rsplit(['/', ':', std::path::MAIN_SEPARATOR]);
        let name = parts.find(|part| !["", ".", "..", ".git"].contains(part));
        name.map_or("engine", |name| name.trim_end_matches(".git"))
    }

    /// A new empty folder that lasts as long as this does.
    pub(super) fn scratch_folder(&self) -> io::Result<PathBuf> {
        let folder = tempfile::tempdir_in(self.scratch.path())?.keep();
        Ok(parse::absolute(&folder))
    }

    /// A path in the scratch folder that is the same for the same `name`.
    pub(super) fn folder_for(&self, name: &str) -> PathBuf {
        parse::absolute(
            &self
                .scratch
                .path()
                .join(format!("{:.16}", elomill_proto::Digest::of(name))),
        )
    }

    /// Git in a submodule's working tree, writing where [`Self::git`] does.
    pub(super) fn git_in(&self, folder: &Path) -> Git {
        Git::in_folder(folder).with_objects(&self.objects())
    }

    /// Makes the objects of the repository in `git_folder` readable.
    pub(super) fn borrow_objects(&self, git_folder: &Path) -> io::Result<()> {
        let objects = git_folder.join("objects");
        if !objects.is_dir() {
            return Ok(());
        }
        let list = self.objects().join("info/alternates");
        let mut list = OpenOptions::new().create(true).append(true).open(list)?;
        list.write_all(objects.as_os_str().as_encoded_bytes())?;
        list.write_all(b"\n")
    }

    /// The commit that is checked out.
    pub(super) fn head(&self) -> Result<String, SettingError> {
        self.git.commit("HEAD").ok_or_else(|| {
            let problem = "the repository's HEAD has no commit. Commit the engine first, or name \
                           a branch by `dev`";
            SettingError::new("repo", problem)
        })
    }

    fn objects(&self) -> PathBuf {
        parse::absolute(&self.scratch.path().join("objects"))
    }
}
