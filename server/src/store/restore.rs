//! Numbering tests after a restore, when the lost database may have used any of the next numbers.

use super::Store;
use crate::Error;

/// More tests than a coordinator takes in one burst.
const NUMBERS_SKIPPED: u64 = 1000;
/// More than it takes for any length of time. Since the gap grows with time, a second restore of
/// the same backup also passes over the numbers that were used after the first.
const NUMBERS_SKIPPED_PER_SECOND: f64 = 10.0;

impl Store {
    /// Notes it if the database is a backup that is opened for the first time. Only a backup is not
    /// in WAL mode.
    pub(super) async fn note_restore(&self) -> Result<(), Error> {
        let mode = sqlx::query_scalar::<_, String>("PRAGMA journal_mode");
        if mode.fetch_one(&self.writer).await? != "wal" {
            sqlx::query("UPDATE coordinator SET restored_at_number = ?")
                .bind(self.last_test_id().await?.cast_signed())
                .execute(&self.writer)
                .await?;
        }
        Ok(())
    }

    /// The number above which none has been given to a test or a series, as far as can be known.
    pub async fn last_used_number(&self) -> Result<u64, Error> {
        let last = self.last_test_id().await?;
        let query = sqlx::query_scalar(
            "SELECT CAST(? * max(0, unixepoch('subsec') - coalesce(
                 (SELECT created_at FROM tests WHERE id = restored_at_number),
                 (SELECT created_at FROM series WHERE id = restored_at_number),
                 (SELECT unixepoch(min(installed_on)) FROM _sqlx_migrations))) AS INTEGER)
             FROM coordinator WHERE restored_at_number = ?",
        );
        let query = query
            .bind(NUMBERS_SKIPPED_PER_SECOND)
            .bind(last.cast_signed());
        let gap: Option<u64> = query.fetch_optional(&self.readers).await?;
        Ok(last + gap.map_or(0, |gap| gap + NUMBERS_SKIPPED))
    }
}
