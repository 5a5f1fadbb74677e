//! Marking the write-ahead log as this database's, and keeping it short.

use std::fs::{self, File};

use elomill_arena::sync;
use sqlx::AssertSqlSafe;

use super::Store;
use super::files::{marker, markers, size};
use crate::{DataDir, Error};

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
        if self.checkpoint().await? {
            let path = marker(dir, number);
            File::create(&path).map_err(Error::at(path))?;
        }
        Ok(())
    }

    /// Whether a reader keeps the log growing. Work that can wait then leaves the room to results.
    pub async fn is_log_held(&self) -> Result<bool, Error> {
        Ok(size(&self.log_path) > self.max_log_size / 2 && !self.checkpoint().await?)
    }

    /// Copies the log into the database as far as readers allow, and says whether that was all of it.
    async fn checkpoint(&self) -> Result<bool, Error> {
        let checkpoint = sqlx::query_as("PRAGMA wal_checkpoint(PASSIVE)");
        let (is_busy, logged, copied): (bool, i64, i64) =
            checkpoint.fetch_one(&self.writer).await?;
        Ok(!is_busy && copied == logged)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::Changes;
    use crate::{Action, auth::AuditEvent};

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
            audit_events: vec![AuditEvent::new(
                "admin",
                Action::StopTest,
                "x".repeat(ONE_WRITE),
            )],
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

        assert!(store.is_log_held().await.unwrap());
        reader.rollback().await.unwrap();
        assert!(!store.is_log_held().await.unwrap());
        store.write(&changes).await.unwrap();
        assert!(size(&dir.log_path()) < 2 * ONE_WRITE as u64);
        let stored = store.audit_entries(None, 100).await.unwrap();
        assert_eq!(stored.len(), 31 - refusals.len());
    }
}
