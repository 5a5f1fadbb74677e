//! The database's file and its write-ahead log: refusing those that SQLite would harm, and
//! keeping the log short.
//!
//! SQLite takes an empty file for a new database, and applies any log to any database. So whenever
//! a log begins, the database gets a random number, and an empty file beside it is named after that
//! number. A database that is copied in later has another number than that marker.

use std::fs::{self, File};
use std::io::Read;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use sqlx::AssertSqlSafe;

use super::Store;
use crate::backup::sync;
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

impl Store {
    /// Ties the log that has just begun to this database. After a crash at any step there is
    /// either no marker or the right one.
    pub(super) async fn mark_log(&self, dir: &DataDir) -> Result<(), Error> {
        for old in markers(dir) {
            fs::remove_file(&old).map_err(Error::at(old))?;
        }
        sync(dir.root()).map_err(Error::at(dir.root()))?;
        let number = fastrand::i32(1..);
        let pragma = AssertSqlSafe(format!("PRAGMA user_version = {number}"));
        sqlx::raw_sql(pragma).execute(&self.writer).await?;
        let checkpoint = sqlx::query_as("PRAGMA wal_checkpoint(PASSIVE)");
        let (is_busy, logged, copied): (bool, i64, i64) =
            checkpoint.fetch_one(&self.writer).await?;
        if !is_busy && copied == logged {
            let path = marker(dir, number);
            File::create(&path).map_err(Error::at(path))?;
        }
        Ok(())
    }

    /// Empties a log that has grown too long, and fails for as long as a reader prevents that.
    pub(super) async fn bound_log(&self) -> Result<(), Error> {
        if size(&self.log_path) <= self.max_log_size {
            return Ok(());
        }
        let checkpoint = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)");
        if checkpoint.fetch_one(&self.writer).await? {
            return Err(Error::OverLimit(format!(
                "elomill.db-wal has reached its limit of {} MiB, because a backup or another \
                 program is still reading the database; results wait until it has finished",
                self.max_log_size >> 20
            )));
        }
        Ok(())
    }
}

/// Refuses a database that is lost, or a log of another one. It changes no file.
pub(super) fn check(dir: &DataDir) -> Result<(), Error> {
    let path = dir.database_path();
    if size(&path) < HEADER_BYTES as u64 && dir.was_used() {
        return Err(lost(
            dir,
            if path.exists() {
                "is empty"
            } else {
                "is missing"
            },
        ));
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

fn marker(dir: &DataDir, number: i32) -> PathBuf {
    dir.root().join(format!("{MARKER_PREFIX}{number}"))
}

fn markers(dir: &DataDir) -> Vec<PathBuf> {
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

fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Changes;
    use crate::{Action, access::Deed};

    #[tokio::test]
    async fn writes_wait_for_a_long_reader_once_the_log_is_at_its_limit() {
        const LIMIT: u64 = 1 << 20;
        const ONE_WRITE: usize = 100_000;
        let folder = tempfile::tempdir().unwrap();
        let dir = DataDir::open(folder.path()).unwrap();
        let mut store = Store::open(&dir).await.unwrap();
        store.max_log_size = LIMIT;
        let impatient = sqlx::raw_sql("PRAGMA busy_timeout = 0");
        impatient.execute(&store.writer).await.unwrap();
        let changes = Changes {
            deeds: vec![Deed::new("admin", Action::StopTest, "x".repeat(ONE_WRITE))],
            ..Changes::default()
        };

        let mut reader = store.readers.begin().await.unwrap();
        let query = sqlx::query("SELECT * FROM coordinator");
        query.fetch_one(&mut *reader).await.unwrap();
        let mut refusals = Vec::new();
        for _ in 0..30 {
            refusals.extend(store.write(&changes).await.err());
        }
        assert!(refusals[0].to_string().contains("limit of 1 MiB"));
        assert!((LIMIT..LIMIT + 2 * ONE_WRITE as u64).contains(&size(&dir.log_path())));

        reader.rollback().await.unwrap();
        store.write(&changes).await.unwrap();
        assert!(size(&dir.log_path()) < 2 * ONE_WRITE as u64);
        let stored = store.audit_entries(None, 100).await.unwrap();
        assert_eq!(stored.len(), 31 - refusals.len());
    }
}
