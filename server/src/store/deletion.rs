//! Hiding a test or a series, and removing it for good. In each statement, `id` is the number of
//! either.

use elomill_proto::{BlobStore, Digest, TestId};
use sqlx::AssertSqlSafe;

use super::Store;
use super::audit_log::commit_as;
use crate::Error;
use crate::auth::AuditEvent;

const OWN_TESTS: &str = "(SELECT id FROM tests WHERE id = ?1 OR series_id = ?1)";
const TABLES_OF_TESTS: [&str; 11] = [
    "trails",
    "waypoints",
    "tune_findings",
    "generated_openings",
    "pairs",
    "moves",
    "faults",
    "contributions",
    "leases",
    "events",
    "deliveries",
];
/// The value of `PRAGMA auto_vacuum` with which free pages can be given back.
const INCREMENTAL: u8 = 2;

impl Store {
    pub async fn set_deleted(
        &self,
        id: TestId,
        deleted: bool,
        event: &AuditEvent,
    ) -> Result<(), Error> {
        let mut db = self.begin().await?;
        for sql in [
            "UPDATE tests SET deleted = ?2 WHERE id = ?1 OR series_id = ?1",
            "UPDATE series SET deleted = ?2 WHERE id = ?1",
        ] {
            sqlx::query(sql)
                .bind(id.0.cast_signed())
                .bind(deleted)
                .execute(&mut *db)
                .await?;
        }
        commit_as(db, event).await
    }

    /// Another series that has used one of its results again.
    pub async fn series_relying_on(&self, id: TestId) -> Result<Option<TestId>, Error> {
        let sql = format!(
            "SELECT min(series_id) FROM members WHERE test_id IN {OWN_TESTS}
                 AND series_id IS NOT (SELECT series_id FROM tests WHERE id = test_id)"
        );
        let query = sqlx::query_scalar(AssertSqlSafe(sql)).bind(id.0.cast_signed());
        let series: Option<u64> = query.fetch_one(&self.readers).await?;
        Ok(series.map(TestId))
    }

    pub async fn purge(&self, id: TestId, event: &AuditEvent) -> Result<(), Error> {
        let of_tests = TABLES_OF_TESTS
            .map(|table| format!("DELETE FROM {table} WHERE test_id IN {OWN_TESTS}"));
        let rest = [
            "INSERT INTO purged SELECT id, submission_key FROM tests WHERE id = ?1 OR series_id = ?1
             UNION ALL SELECT id, submission_key FROM series WHERE id = ?1",
            "DELETE FROM members WHERE series_id = ?1",
            "DELETE FROM series_due WHERE series_id = ?1",
            "DELETE FROM tests WHERE id = ?1 OR series_id = ?1",
            "DELETE FROM series WHERE id = ?1",
        ];
        let mut db = self.begin().await?;
        for sql in of_tests.into_iter().chain(rest.map(str::to_owned)) {
            sqlx::query(AssertSqlSafe(sql))
                .bind(id.0.cast_signed())
                .execute(&mut *db)
                .await?;
        }
        commit_as(db, event).await
    }

    /// Removes a blob that no row names, takes it off the quotas, and returns its size. Messages hold
    /// a hash as its plain bytes, so they need not be decoded, and a damaged one keeps its files.
    pub async fn remove_if_unused(&self, blobs: &BlobStore, blob: Digest) -> Result<u64, Error> {
        let path = blobs.path(blob);
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT 1 FROM named_files WHERE sha256 = ?1)
                 OR EXISTS (SELECT 1 FROM tests WHERE instr(spec, ?1) OR instr(imported, ?1))
                 OR EXISTS (SELECT 1 FROM members WHERE instr(planned, ?1))",
        );
        if !path.exists() || query.bind(Vec::from(blob)).fetch_one(&self.readers).await? {
            return Ok(0);
        }
        let query = sqlx::query("DELETE FROM uploads WHERE sha256 = ?");
        query.bind(Vec::from(blob)).execute(&self.writer).await?;
        let bytes = super::files::size(&path);
        std::fs::remove_file(&path)
            .map_err(Error::at(path))
            .map(|()| bytes)
    }

    /// Gives the database's free pages back to the file system, and returns their size.
    pub async fn shrink(&self) -> Result<u64, Error> {
        let mut db = self.writer.acquire().await?;
        let query = sqlx::query_as(
            "SELECT auto_vacuum, freelist_count * page_size
             FROM pragma_auto_vacuum, pragma_freelist_count, pragma_page_size",
        );
        let (mode, free_bytes): (u8, u64) = query.fetch_one(&mut *db).await?;
        let sql = match mode {
            INCREMENTAL => "PRAGMA incremental_vacuum",
            // A database without incremental vacuum has to be copied once.
            _ => "PRAGMA auto_vacuum = INCREMENTAL; VACUUM",
        };
        for sql in [sql, "PRAGMA wal_checkpoint(TRUNCATE)"] {
            sqlx::raw_sql(sql).execute(&mut *db).await?;
        }
        Ok(free_bytes)
    }
}
