//! Statements that write many rows at once.

use sqlx::query_builder::Separated;
use sqlx::{QueryBuilder, Sqlite, SqliteConnection};

/// Each statement is a trip to SQLite's thread, so rows go many at a time.
const ROWS_PER_STATEMENT: usize = 128;

pub(super) type Values<'a> = Separated<'a, Sqlite, &'static str>;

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
