//! A listing of all that is in a folder. A build may have filled it, so no link is followed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fmt::Write, fs, io};

use elomill_proto::Digest;

use crate::os;

const MAX_ENTRIES: usize = 200_000;

/// The files, folders and links under a folder, as they were when it was read.
#[derive(Debug)]
pub struct Tree {
    root: PathBuf,
    /// By their paths from the root, so a folder comes before what is in it.
    entries: BTreeMap<PathBuf, Entry>,
}

#[derive(Debug, PartialEq, Eq)]
enum Entry {
    File { bytes: u64, modified: SystemTime },
    Folder,
    Link(PathBuf),
}

impl Tree {
    /// Lists `root`, but for pipes, sockets and devices.
    pub fn read(root: &Path) -> io::Result<Self> {
        let mut entries = BTreeMap::new();
        let mut folders = vec![PathBuf::new()];
        while let Some(folder) = folders.pop() {
            for child in fs::read_dir(root.join(&folder))? {
                let child = child?;
                // Windows does not update a folder's listing when a file is written by another link.
                let file = fs::symlink_metadata(child.path())?;
                let path = folder.join(child.file_name());
                let entry = if file.is_dir() {
                    folders.push(path.clone());
                    Entry::Folder
                } else if file.is_symlink() {
                    Entry::Link(fs::read_link(child.path())?)
                } else if file.is_file() {
                    let (bytes, modified) = (file.len(), file.modified()?);
                    Entry::File { bytes, modified }
                } else {
                    continue;
                };
                entries.insert(path, entry);
                if entries.len() > MAX_ENTRIES {
                    let why = format!("there are more than {MAX_ENTRIES} files");
                    return Err(io::Error::other(why));
                }
            }
        }
        let root = root.to_owned();
        Ok(Self { root, entries })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.entries.keys().map(|path| self.root.join(path))
    }

    pub fn bytes(&self) -> u64 {
        (self.entries.values()).fold(0, |sum, entry| match entry {
            Entry::File { bytes, .. } => sum.saturating_add(*bytes),
            Entry::Folder | Entry::Link(_) => sum,
        })
    }

    /// Hashes the names, the files' contents and the links' targets.
    pub fn digest(&self) -> io::Result<Digest> {
        let mut listing = String::new();
        for (path, entry) in &self.entries {
            let content = match entry {
                Entry::File { .. } => Digest::of_file(&self.root.join(path))?.to_string(),
                other => format!("{other:?}"),
            };
            let _ = writeln!(listing, "{:?}", (path, content));
        }
        Ok(Digest::of(listing))
    }

    /// The name of a file that has been written, added or removed since. It reads no content.
    pub fn changed(&self) -> io::Result<Option<PathBuf>> {
        let now = Self::read(&self.root)?.entries;
        if now == self.entries {
            return Ok(None);
        }
        let mut paths = self.entries.keys().chain(now.keys());
        let path = paths.find(|&path| self.entries.get(path) != now.get(path));
        Ok(path.and_then(|path| path.file_name()).map(PathBuf::from))
    }

    /// Makes the same folders and links in `other`, and has `make_file` make each file from its
    /// original. Links that lead into this tree lead into that one.
    pub fn reproduce(
        &self,
        other: &Path,
        make_file: impl Fn(&Path, &Path) -> io::Result<()>,
    ) -> io::Result<()> {
        self.entries.iter().try_for_each(|(path, entry)| {
            let new = other.join(path);
            match entry {
                Entry::File { .. } => make_file(&self.root.join(path), &new),
                Entry::Folder => fs::create_dir(new),
                // There a link is a copy, so what it leads to must exist already.
                Entry::Link(_) if cfg!(windows) => os::link(self.root.join(path), new),
                Entry::Link(target) => match target.strip_prefix(&self.root) {
                    Ok(inner) => os::link(other.join(inner), new),
                    Err(_) => os::link(target, new),
                },
            }
        })
    }
}

pub fn remove_if_there(path: &Path) -> io::Result<()> {
    match os::remove_tree(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
