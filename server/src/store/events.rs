//! The log of each test.

use elomill_model::Event;
use elomill_proto::TestId;
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::bulk::with_rows;
use super::codec::{Columns, present};
use crate::Error;
use crate::scheduler::Changes;

const EVENTS_SHOWN: u32 = 50;

/// Oldest first.
pub(super) async fn latest(db: &mut SqliteConnection, test: TestId) -> Result<Vec<Event>, Error> {
    let query = sqlx::query("SELECT * FROM events WHERE test_id = ? ORDER BY id DESC LIMIT ?");
    let rows = query
        .bind(test.0.cast_signed())
        .bind(EVENTS_SHOWN)
        .fetch_all(db)
        .await?;
    let event = |row: &SqliteRow| {
        let (at, severity) = (present(row.time("at"))?, present(row.parsed("severity"))?);
        Ok(Event::new(
            row.try_get("id")?,
            at,
            severity,
            row.try_get("text")?,
        ))
    };
    rows.iter().rev().map(event).collect()
}

pub(super) async fn write(db: &mut SqliteConnection, changes: &Changes) -> sqlx::Result<()> {
    let sql = ["INSERT INTO events (test_id, severity, text)", ""];
    let events = changes.events.iter().collect();
    with_rows(db, sql, events, |row, (test, severity, text)| {
        row.push_bind(test.0.cast_signed())
            .push_bind(<&str>::from(severity))
            .push_bind(text);
    })
    .await
}
