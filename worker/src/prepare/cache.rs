//! Downloads and built engines, in a folder that any number of workers share.
//!
//! Each entry is a folder, named by its key, that holds:
//!
//! - `use`, which all who use or make the entry lock together, and eviction locks alone
//! - `make`, which is locked by the one who makes the entry
//! - `work`, a folder that exists only while it is being made
//! - `files/<name>`, the content, and `digest`, its SHA-256

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{io, thread};

use elomill_proto::{Digest, Failure};
use tokio_util::sync::CancellationToken;
use tracing::warn;

use super::scratch::Scratch;
use crate::os::{self, LockFile, children};
use crate::{failure, launch};

const LOCK_RETRY: Duration = Duration::from_millis(20);
const TRASH_EXTENSION: &str = "trash";

/// Files that can be made again, kept within a size.
pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

/// A verified file, which no worker evicts while this value lives.
#[derive(Debug)]
pub struct Held {
    path: PathBuf,
    _use: LockFile,
}

impl Held {
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Cache {
    /// Opens the cache in `folder`, an absolute path.
    pub fn open(folder: PathBuf, max_bytes: u64) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        Ok(Self { folder, max_bytes })
    }

    /// The file `name` of entry `key`. If it is missing or damaged, `make` writes it to the path
    /// that it is given, in a folder of its own.
    pub fn get(
        &self,
        key: Digest,
        name: &str,
        cancel: &CancellationToken,
        make: impl FnOnce(&Path) -> Result<(), Failure>,
    ) -> Result<Held, Failure> {
        let trouble = |error| failure::machine(format!("use {}", self.folder.display()), error);
        let entry = Entry(self.folder.join(format!("{key:.32}")));
        let held = entry.hold(name, cancel).map_err(trouble)?;
        if entry.is_intact(&held) {
            return Ok(held);
        }
        let _making = entry.lock_for_making(cancel).map_err(trouble)?;
        if !entry.is_intact(&held) {
            let draft = entry.clear_work().map_err(trouble)?.join("draft");
            let outcome = make(&draft).and_then(|()| entry.install(&draft, &held).map_err(trouble));
            let _ = entry.remove_work();
            outcome?;
        }
        Ok(held)
    }

    /// Removes what killed workers left, then the entries used longest ago until the rest fit.
    pub fn trim(&self) {
        let mut entries = Vec::new();
        for path in children(&self.folder) {
            let entry = Entry(path);
            if entry.0.extension() == Some(TRASH_EXTENSION.as_ref()) {
                let _ = os::remove_tree(&entry.0);
            } else if entry.is_finished() || !entry.evict() {
                entries.push((entry.last_used(), size(&entry.0.join("files")), entry));
            }
        }
        entries.sort_by_key(|(last_used, ..)| *last_used);
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        for (_, size, entry) in entries {
            if total > self.max_bytes && entry.evict() {
                total -= size;
            }
        }
    }
}

struct Entry(PathBuf);

impl Entry {
    fn hold(&self, name: &str, cancel: &CancellationToken) -> io::Result<Held> {
        let path = self.0.join("use");
        loop {
            // An eviction may take the folder away at any point before the lock is ours.
            match fs::create_dir_all(&self.0).and_then(|()| LockFile::open(&path)) {
                Ok(lock) if os::got_lock(lock.try_lock_shared())? && os::is_at(&lock, &path) => {
                    let _ = lock.set_modified(SystemTime::now());
                    let path = self.0.join("files").join(name);
                    return Ok(Held { path, _use: lock });
                }
                Err(error) if !self.was_evicted_under(&error) => return Err(error),
                _ => pause(cancel)?,
            }
        }
    }

    /// `create_dir_all` says that a folder exists already if it finds one that is then taken away.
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

    fn is_intact(&self, held: &Held) -> bool {
        fs::read_to_string(self.0.join("digest")).is_ok_and(|expected| {
            Digest::of_file(&held.path).is_ok_and(|found| found.to_string() == expected)
        })
    }

    fn is_finished(&self) -> bool {
        self.0.join("digest").exists() && !self.work().exists()
    }

    fn install(&self, draft: &Path, held: &Held) -> io::Result<()> {
        let digest = Digest::of_file(draft)?;
        fs::create_dir_all(self.0.join("files"))?;
        fs::rename(draft, &held.path)?;
        fs::write(self.0.join("digest"), digest.to_string())
    }

    fn work(&self) -> PathBuf {
        self.0.join("work")
    }

    fn clear_work(&self) -> io::Result<PathBuf> {
        self.remove_work()?;
        fs::create_dir(self.work())?;
        Ok(self.work())
    }

    fn remove_work(&self) -> io::Result<()> {
        Scratch::remove_from(&self.work());
        match os::remove_tree(&self.work()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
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
        Scratch::remove_from(&self.work());
        // Renaming first means that nobody can take hold of a half-removed entry.
        let extension = format!("{:x}.{TRASH_EXTENSION}", fastrand::u64(..));
        let trash = self.0.with_extension(extension);
        if let Err(error) = fs::rename(&self.0, &trash) {
            warn!("cannot evict {}: {error}", self.0.display());
            return false;
        }
        drop(lock);
        let _ = os::remove_tree(&trash);
        true
    }
}

fn pause(cancel: &CancellationToken) -> io::Result<()> {
    thread::sleep(LOCK_RETRY);
    launch::check(cancel)
}

/// The bytes under `path`, which include whatever an engine has written beside itself.
fn size(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(file) if file.is_dir() => children(path).map(|child| size(&child)).sum(),
        Ok(file) => file.len(),
        Err(_) => 0,
    }
}

#[cfg(test)]
mod tests;
