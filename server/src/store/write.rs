//! Storing the board's changes. Each table's rows are written by the module that reads them.

use sqlx::query_builder::Separated;
use sqlx::{QueryBuilder, Sqlite, SqliteConnection};

use super::{Store, audit_log, events, leases, pairs, tests, trails, tunes, workers};
use crate::Error;
use crate::board::Changes;

/// Each statement is a trip to SQLite's thread, so rows go many at a time.
const ROWS_PER_STATEMENT: usize = 128;

pub(super) type Values<'a> = Separated<'a, Sqlite, &'static str>;

impl Store {
    /// Writes all of the changes or none. They are durable when this returns.
    pub async fn write(&self, changes: &Changes) -> Result<(), Error> {
        self.bound_log().await?;
        let mut db = self.begin().await?;
        // Workers and tests come first, since the other rows refer to them.
        workers::write(&mut db, changes).await?;
        tests::write(&mut db, changes).await?;
        pairs::write(&mut db, &changes.pairs).await?;
        trails::write(&mut db, changes).await?;
        tunes::write(&mut db, &changes.tunes).await?;
        workers::credit(&mut db, &changes.pairs).await?;
        workers::write_contributions(&mut db, changes).await?;
        leases::write(&mut db, changes).await?;
        events::write(&mut db, changes).await?;
        for deed in &changes.deeds {
            audit_log::append(&mut db, deed).await?;
        }
        Ok(db.commit().await?)
    }
}

/// Runs `head VALUES (row), (row), ... tail` for all of the rows.
pub(super) async fn with_rows<T>(
    db: &mut SqliteConnection,
    [head, tail]: [&'static str; 2],
    rows: Vec<T>,
    bind: impl Fn(&mut Values, &T),
) -> sqlx::Result<()> {
    for chunk in rows.chunks(ROWS_PER_STATEMENT) {
        let mut statement = QueryBuilder::new(head);
        statement
            .push(" ")
            .push_values(chunk, |mut values, row| bind(&mut values, row));
        statement
            .push(" ")
            .push(tail)
            .build()
            .execute(&mut *db)
            .await?;
    }
    Ok(())
}
