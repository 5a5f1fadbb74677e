//! Downloads and built engines, in a folder that any number of workers share.
//!
//! Each entry is a folder, named by its key, that holds:
//!
//! - `use`, which has a shared lock while the entry is used or made, and an exclusive one to evict it
//! - `make`, which is locked by the one who makes the entry
//! - `files/<name>` with whatever was made beside it
//! - `digest`, the SHA-256 of all those files, which exists only once they are complete

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{io, sync::Arc, thread};

use elomill_proto::{Digest, Failure};
use tokio_util::sync::CancellationToken;
use tracing::warn;

use super::scratch::ScratchFolder;
use super::tree::{Tree, remove_if_there};
use super::weak_cache::WeakCache;
use crate::os::{self, LockFile, children};
use crate::{failure, launch};

const LOCK_RETRY: Duration = Duration::from_millis(20);
const TRASH_EXTENSION: &str = "trash";

/// Files that can be made again, kept within a size.
pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
    /// Tests that use an entry share one open file, of which a process may have as few as 256.
    locks: WeakCache<PathBuf, LockFile>,
}

/// A verified file, which no worker evicts while this value lives.
#[derive(Debug)]
pub struct CachedFile {
    path: PathBuf,
    files: Arc<Tree>,
    _use: Arc<LockFile>,
}

impl CachedFile {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// It and the files beside it, as they were verified.
    pub fn files(&self) -> Arc<Tree> {
        Arc::clone(&self.files)
    }
}

impl Cache {
    /// Opens the cache in `folder`, an absolute path.
    pub fn open(folder: PathBuf, max_bytes: u64) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        Ok(Self {
            folder,
            max_bytes,
            locks: WeakCache::new(),
        })
    }

    /// The file `name` of entry `key`. If the entry is missing or changed, `make` writes it to the path
    /// that it is given, in a folder of its own.
    pub fn get(
        &self,
        key: Digest,
        name: &str,
        cancel: &CancellationToken,
        make: impl FnOnce(&Path) -> Result<(), Failure>,
    ) -> Result<CachedFile, Failure> {
        let trouble = |error| failure::machine(format!("use {}", self.folder.display()), error);
        // The key covers the cache's path, because a built engine may contain its absolute path.
        let key = Digest::of(format!("{:?}", (key, &self.folder)));
        let entry = Entry(self.folder.join(format!("{key:.32}")));
        let lock = entry.hold(cancel).map_err(trouble)?;
        let lock = self.locks.get(entry.0.clone(), || Ok::<_, Failure>(lock))?;
        let path = entry.files().join(name);
        let make = || {
            let _making = entry.lock_for_making(cancel).map_err(trouble)?;
            if let Some(files) = entry.intact_files() {
                return Ok(files);
            }
            entry.clear().map_err(trouble)?;
            let made = make(&path).and_then(|()| entry.finish().map_err(trouble));
            made.inspect_err(|_| drop(entry.clear()))
        };
        let files = entry.intact_files().map_or_else(make, Ok)?;
        Ok(CachedFile {
            path,
            files: Arc::new(files),
            _use: lock,
        })
    }

    /// Has the entry of `file` made anew the next time, unless another worker is using it.
    pub fn discard(file: CachedFile) {
        let entry = file.files.root().parent().map(|it| Entry(it.to_owned()));
        drop(file);
        entry.inspect(|entry| _ = entry.evict());
    }

    /// Removes what killed workers left, then the entries used longest ago until the rest fit.
    /// Says whether they do, which those that are in use may prevent.
    pub fn trim(&self) -> bool {
        let mut entries = Vec::new();
        for path in children(&self.folder) {
            let entry = Entry(path);
            if entry.0.extension() == Some(TRASH_EXTENSION.as_ref()) {
                let _ = os::remove_tree(&entry.0);
            } else if entry.is_finished() || !entry.evict() {
                entries.push((entry.last_used(), size(&entry.files()), entry));
            }
        }
        entries.sort_by_key(|(last_used, ..)| *last_used);
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        for (_, size, entry) in entries {
            if total > self.max_bytes && entry.evict() {
                total -= size;
            }
        }
        total <= self.max_bytes
    }
}

struct Entry(PathBuf);

impl Entry {
    fn hold(&self, cancel: &CancellationToken) -> io::Result<LockFile> {
        let path = self.0.join("use");
        loop {
            // An eviction may take the folder away at any point before the lock is ours.
            match fs::create_dir_all(&self.0).and_then(|()| LockFile::open(&path)) {
                Ok(lock) if os::got_lock(lock.try_lock_shared())? && os::is_at(&lock, &path) => {
                    let _ = lock.set_modified(SystemTime::now());
                    return Ok(lock);
                }
                Err(error) if !self.was_evicted_under(&error) => return Err(error),
                _ => pause(cancel)?,
            }
        }
    }

    /// Whether an eviction caused `error`. `create_dir_all` fails with `AlreadyExists` if it finds
    /// a folder that is then removed.
    fn was_evicted_under(&self, error: &io::Error) -> bool {
        let is_obstructed = || fs::symlink_metadata(&self.0).is_ok_and(|it| !it.is_dir());
        match error.kind() {
            io::ErrorKind::NotFound => true,
            io::ErrorKind::AlreadyExists => !is_obstructed(),
            _ => false,
        }
    }

    fn lock_for_making(&self, cancel: &CancellationToken) -> io::Result<LockFile> {
        let lock = LockFile::open(&self.0.join("make"))?;
        while !os::got_lock(lock.try_lock())? {
            pause(cancel)?;
        }
        Ok(lock)
    }

    fn intact_files(&self) -> Option<Tree> {
        let expected = fs::read_to_string(self.digest()).ok()?;
        let files = Tree::read(&self.files()).ok()?;
        (files.digest().ok()?.to_string() == expected).then_some(files)
    }

    fn is_finished(&self) -> bool {
        self.digest().exists()
    }

    fn finish(&self) -> io::Result<Tree> {
        let files = Tree::read(&self.files())?;
        fs::write(self.digest(), files.digest()?.to_string())?;
        Ok(files)
    }

    fn files(&self) -> PathBuf {
        self.0.join("files")
    }

    fn digest(&self) -> PathBuf {
        self.0.join("digest")
    }

    /// Leaves it with an empty folder of files.
    fn clear(&self) -> io::Result<()> {
        remove_if_there(&self.digest())?;
        ScratchFolder::remove_from(&self.files());
        remove_if_there(&self.files())?;
        fs::create_dir(self.files())
    }

    fn last_used(&self) -> Option<SystemTime> {
        fs::metadata(self.0.join("use")).ok()?.modified().ok()
    }

    /// Removes the entry unless it is in use, and says whether it did.
    fn evict(&self) -> bool {
        let path = self.0.join("use");
        let Ok(lock) = LockFile::open(&path) else {
            return false;
        };
        if lock.try_lock().is_err() || !os::is_at(&lock, &path) {
            return false;
        }
        ScratchFolder::remove_from(&self.files());
        // Renaming first means that nobody can take hold of a half-removed entry.
        let extension = format!("{:x}.{TRASH_EXTENSION}", fastrand::u64(..));
        let trash = self.0.with_extension(extension);
        let mut renamed = fs::rename(&self.0, &trash);
        drop(lock);
        // Windows refuses to rename a folder with an open file in it, so there that refusal has to
        // serve as the lock. Wine does not refuse, and needs the first try.
        if cfg!(windows) && renamed.is_err() {
            renamed = fs::rename(&self.0, &trash);
        }
        if let Err(error) = renamed {
            warn!("cannot evict {}: {error}", self.0.display());
            return false;
        }
        let _ = os::remove_tree(&trash);
        true
    }
}

fn pause(cancel: &CancellationToken) -> io::Result<()> {
    thread::sleep(LOCK_RETRY);
    launch::check(cancel)
}

/// The bytes under `path`.
fn size(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(file) if file.is_dir() => children(path).map(|child| size(&child)).sum(),
        Ok(file) => file.len(),
        Err(_) => 0,
    }
}

#[cfg(test)]
mod tests;
