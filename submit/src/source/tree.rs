//! A source as a list of files, whose content git holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::git::{Git, records};
use crate::{SubmitError, os};

/// Files by their path from the repository's root.
pub type Tree = BTreeMap<PathBuf, File>;

/// An entry of a [`Tree`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub kind: Kind,
    /// Git's name for the content; for a submodule, its commit.
    pub object: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Executable,
    Symlink,
    Submodule,
}

impl Kind {
    fn mode(self) -> &'static str {
        match self {
            Self::Plain => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
        }
    }

    fn of_mode(mode: &str) -> Self {
        let mut special = [Self::Executable, Self::Symlink, Self::Submodule].into_iter();
        special
            .find(|kind| kind.mode() == mode)
            .unwrap_or(Self::Plain)
    }
}

impl Git {
    /// The files of a commit.
    pub(super) fn commit_tree(&self, commit: &str) -> Result<Tree, SubmitError> {
        let listing = self.run(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        // Windows would change such a name, and so every worker would build another source.
        let is_lost =
            |it: &&[u8]| cfg!(windows) && (it.contains(&b'\\') || str::from_utf8(it).is_err());
        if let Some(record) = records(&listing).find(is_lost) {
            let record = String::from_utf8_lossy(record);
            let name = record.split_once('\t').unwrap_or_default().1;
            return Err(SubmitError::Git {
                command: "ls-tree".to_owned(),
                message: format!("Windows cannot represent the name `{name}`; rename that file"),
            });
        }
        Ok(parse(&listing, 2))
    }

    /// The files of the index.
    pub(super) fn index_tree(&self) -> Result<Tree, SubmitError> {
        Ok(parse(&self.run(&["ls-files", "--stage", "-z"])?, 1))
    }

    /// Adds `tree` to the index.
    pub(super) fn fill_index(&self, tree: &Tree) -> Result<(), SubmitError> {
        let mut listing = Vec::new();
        for (path, file) in tree {
            listing.extend(format!("{} {}\t", file.kind.mode(), file.object).bytes());
            listing.extend(os::path_to_bytes(path));
            listing.push(0);
        }
        self.feed(&["update-index", "-z", "--index-info"], &listing)?;
        // Git leaves out a name that it thinks unsafe, such as `aux.c` on Windows, and succeeds.
        let filled = self.index_tree()?;
        let lost = tree.keys().find(|path| !filled.contains_key(*path));
        lost.map_or(Ok(()), |path| {
            Err(SubmitError::Git {
                command: "update-index".to_owned(),
                message: format!(
                    "it refuses the name `{}`; commit the patch instead",
                    path.display()
                ),
            })
        })
    }

    /// The content of a file of `tree`, if it has that file.
    pub(super) fn read(&self, tree: &Tree, path: &Path) -> Result<Option<Vec<u8>>, SubmitError> {
        let is_regular = |file: &&File| matches!(file.kind, Kind::Plain | Kind::Executable);
        let file = tree.get(path).filter(is_regular);
        file.map(|file| self.run(&["cat-file", "blob", &file.object]))
            .transpose()
    }
}

/// The part of `tree` that lies under `folder`.
pub fn within(tree: &Tree, folder: &Path) -> Tree {
    let mut tree = tree.clone();
    tree.retain(|path, _| path.starts_with(folder));
    tree
}

/// Reads records of fields, a tab and a path. The first field is the mode.
fn parse(listing: &[u8], object_field: usize) -> Tree {
    let entries = records(listing).filter_map(|record| {
        let tab = record.iter().position(|&byte| byte == b'\t')?;
        let fields: Vec<&str> = str::from_utf8(&record[..tab]).ok()?.split(' ').collect();
        let file = File {
            kind: Kind::of_mode(fields.first()?),
            object: (*fields.get(object_field)?).to_owned(),
        };
        Some((os::path_from_bytes(&record[tab + 1..]), file))
    });
    entries.collect()
}
