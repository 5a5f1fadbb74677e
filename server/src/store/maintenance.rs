//! Copying the database, and dropping what is no longer wanted.

use std::path::Path;
use std::time::Duration;

use super::Store;
use crate::Error;

/// Small enough that reports never wait long for the writer.
const MOVES_PER_DELETE: u32 = 2000;
/// How long after a test's end a worker may still hand in its pairs.
const LATE_REPORT_WINDOW: Duration = Duration::from_hours(7 * 24);

impl Store {
    /// Writes a consistent copy to a new file, without holding up the writer.
    pub async fn copy_to(&self, path: &Path) -> Result<(), Error> {
        let path = path.as_os_str().as_encoded_bytes();
        sqlx::query("VACUUM INTO CAST(? AS TEXT)")
            .bind(path)
            .execute(&self.readers)
            .await?;
        Ok(())
    }

    /// Drops the moves of tests that ended at least `age` ago, and returns the number of pairs.
    pub async fn expire_moves(&self, age: Duration) -> Result<u64, Error> {
        let mark = sqlx::query(
            "UPDATE tests SET moves_expired = TRUE
             WHERE ended_at <= unixepoch() - ? AND NOT moves_expired",
        );
        mark.bind(seconds(age)).execute(&self.writer).await?;
        let mut expired = 0;
        loop {
            let query = sqlx::query(
                "DELETE FROM moves WHERE rowid IN (
                     SELECT moves.rowid FROM tests CROSS JOIN moves ON test_id = tests.id
                     WHERE ended_at <= unixepoch() - ? AND moves_expired LIMIT ?)",
            );
            let query = query.bind(seconds(age)).bind(MOVES_PER_DELETE);
            match query.execute(&self.writer).await?.rows_affected() {
                0 => return Ok(expired),
                rows => expired += rows,
            }
        }
    }

    pub async fn expire_leases(&self) -> Result<(), Error> {
        let sql = "DELETE FROM leases WHERE test_id IN (SELECT id FROM tests WHERE ended_at < unixepoch() - ?)";
        sqlx::query(sql)
            .bind(seconds(LATE_REPORT_WINDOW))
            .execute(&self.writer)
            .await?;
        Ok(())
    }
}

fn seconds(time: Duration) -> i64 {
    time.as_secs().try_into().unwrap_or(i64::MAX)
}
