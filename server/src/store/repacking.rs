//! Replacing the rows of `moves` that are from before format 7.

use elomill_proto::TestId;
use sqlx::{Row, sqlite::SqliteRow};

use super::Store;
use super::bulk::with_rows;
use super::codec::{checksum, verify};
use crate::Error;

/// Few enough that reports never wait long for the writer.
const ROWS_AT_ONCE: i64 = 256;

/// A row whose checksum, if it has one, is right.
pub(crate) struct OldRow {
    pub test: TestId,
    pub index: u64,
    pub games: Vec<u8>,
}

impl Store {
    /// The last row that has been dealt with and the last that is old, unless none is left.
    pub async fn repacking(&self) -> Result<Option<(i64, i64)>, Error> {
        let query = sqlx::query_as("SELECT done, last FROM repacking");
        Ok(query.fetch_optional(&self.readers).await?)
    }

    /// Some of the rows after `done`, and where those end. Damaged ones are left out.
    pub async fn old_rows(&self, done: i64) -> Result<(Vec<OldRow>, i64), Error> {
        let end = done + ROWS_AT_ONCE;
        let query = sqlx::query(
            "SELECT moves.* FROM moves, repacking WHERE moves.rowid > ? AND moves.rowid <= min(?, last)",
        );
        let rows = query.bind(done).bind(end).fetch_all(&self.readers).await;
        let rows = Error::note_damage(rows.map_err(Error::from), &mut Vec::new())?;
        let read = |row: SqliteRow| -> Result<_, Error> {
            let test = TestId(row.try_get("test_id")?);
            let (index, games): (_, Vec<u8>) = (row.try_get("pair_index")?, row.try_get("games")?);
            verify(&row, checksum(test, index, &games), "its games")?;
            Ok(OldRow { test, index, games })
        };
        Ok((rows.into_iter().flatten().flat_map(read).collect(), end))
    }

    /// Stores these rows anew, and notes in the same transaction that all up to `done` are dealt with.
    pub async fn replace_rows(&self, rows: Vec<OldRow>, done: i64) -> Result<(), Error> {
        let mut db = self.begin().await?;
        // A row that is replaced moves to the table's end, which frees whole pages. The join leaves
        // out one that has been purged or has expired since it was read.
        let sql = [
            "REPLACE INTO moves (test_id, pair_index, games, checksum) SELECT new.* FROM (",
            ") AS new CROSS JOIN moves ON test_id = column1 AND pair_index = column2",
        ];
        with_rows(&mut db, sql, rows, |values, row| {
            values
                .push_bind(row.test.0.cast_signed())
                .push_bind(row.index.cast_signed())
                .push_bind(&row.games)
                .push_bind(checksum(row.test, row.index, &row.games));
        })
        .await?;
        let query =
            sqlx::query("UPDATE repacking SET done = ?; DELETE FROM repacking WHERE done >= last");
        query.bind(done).execute(&mut *db).await?;
        // Somewhat more pages than these rows have freed.
        sqlx::raw_sql("PRAGMA incremental_vacuum(64)")
            .execute(&mut *db)
            .await?;
        Ok(db.commit().await?)
    }
}
