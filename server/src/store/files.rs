//! Refusing to open a database file or write-ahead log that SQLite would harm.
//!
//! SQLite takes an empty file for a new database, and applies any log to any database. So whenever
//! a log begins, the database gets a random number, and an empty file beside it is named after that
//! number. A database that is copied in later has another number than that marker.

use std::fs::{self, File};
use std::io::Read;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use crate::{DataDir, Error};

const MARKER_PREFIX: &str = "elomill.db-for-";
const HEADER_BYTES: usize = 100;
/// The place in the header of a byte that is 2 if the database keeps a log.
const WRITE_VERSION: usize = 18;
/// The place in the header of the four bytes of `PRAGMA user_version`.
const USER_VERSION: usize = 60;

impl DataDir {
    /// Whether the folder has no database, and has never had one.
    pub(crate) fn is_new(&self) -> bool {
        size(&self.database_path()) == 0 && !self.was_used()
    }

    /// Whether any other file shows that the folder has had a database.
    pub(super) fn was_used(&self) -> bool {
        self.token_path().exists()
            || self.blobs_path().exists()
            || has_log(self)
            || !markers(self).is_empty()
    }
}

/// Refuses a database that is lost, or a log of another one. It changes no file.
pub(super) fn check(dir: &DataDir) -> Result<(), Error> {
    let path = dir.database_path();
    if size(&path) < HEADER_BYTES as u64 && dir.was_used() {
        let state = if path.exists() { "empty" } else { "missing" };
        return Err(lost(dir, &format!("is {state}")));
    }
    if !has_log(dir) {
        return Ok(());
    }
    // Closing any descriptor of a file would drop the locks that SQLite holds on it in this process.
    let mut file = ManuallyDrop::new(File::open(&path).map_err(Error::at(&path))?);
    let mut header = [0; HEADER_BYTES];
    file.read_exact(&mut header).map_err(Error::at(&path))?;
    let number = i32::from_be_bytes(std::array::from_fn(|at| header[USER_VERSION + at]));
    if header[WRITE_VERSION] != 2 || markers(dir).iter().any(|it| *it != marker(dir, number)) {
        return Err(Error::Damaged(format!(
            "{} belongs to another database than the elomill.db beside it, and would corrupt that \
             one. If a backup was copied over this folder, copy it to an empty folder instead",
            dir.log_path().display()
        )));
    }
    Ok(())
}

/// The error for a database of which nothing can be read.
pub(super) fn lost(dir: &DataDir, state: &str) -> Error {
    Error::Damaged(format!(
        "{} {state}. To restore a backup, move this folder away and put a copy of the backup in \
         its place. To start afresh, only move it away",
        dir.database_path().display()
    ))
}

pub(super) fn has_log(dir: &DataDir) -> bool {
    size(&dir.log_path()) > 0
}

pub(super) fn marker(dir: &DataDir, number: i32) -> PathBuf {
    dir.root().join(format!("{MARKER_PREFIX}{number}"))
}

pub(super) fn markers(dir: &DataDir) -> Vec<PathBuf> {
    let files = fs::read_dir(dir.root()).into_iter().flatten().flatten();
    files
        .filter(|file| {
            file.file_name()
                .to_string_lossy()
                .starts_with(MARKER_PREFIX)
        })
        .map(|file| file.path())
        .collect()
}

pub(super) fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}
