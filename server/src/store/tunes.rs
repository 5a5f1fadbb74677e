//! The paths of tunes' values, and their findings.

use std::collections::BTreeMap;

use elomill_model::{TuneFindings, Waypoint};
use elomill_proto::TestId;
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::Store;
use crate::Error;
use crate::scheduler::PathChange;

impl Store {
    /// From the start to the present values.
    pub async fn waypoints(&self, test: TestId) -> Result<Vec<Waypoint>, Error> {
        let query = sqlx::query("SELECT * FROM waypoints WHERE test_id = ? ORDER BY step");
        let rows = query
            .bind(test.0.cast_signed())
            .fetch_all(&self.readers)
            .await?;
        rows.iter().map(waypoint).collect()
    }
}

/// The present values, unless nothing has been stored yet.
pub(super) async fn latest(
    db: &mut SqliteConnection,
    test: TestId,
) -> Result<Option<Vec<f64>>, Error> {
    let query = sqlx::query("SELECT * FROM waypoints WHERE test_id = ? ORDER BY step DESC LIMIT 1");
    let row = query.bind(test.0.cast_signed()).fetch_optional(db).await?;
    row.map(|row| Ok(waypoint(&row)?.values)).transpose()
}

pub(super) async fn findings(
    db: &mut SqliteConnection,
    test: TestId,
) -> Result<TuneFindings, Error> {
    let query = sqlx::query_scalar("SELECT findings FROM tune_findings WHERE test_id = ?");
    let text: Option<String> = query.bind(test.0.cast_signed()).fetch_optional(db).await?;
    serde_json::from_str(text.as_deref().unwrap_or("{}")).map_err(Error::damaged)
}

pub(super) async fn write(
    db: &mut SqliteConnection,
    changes: &BTreeMap<TestId, PathChange>,
) -> sqlx::Result<()> {
    for (test, change) in changes {
        let (test, first_step) = (
            test.0.cast_signed(),
            (change.first_step as u64).cast_signed(),
        );
        if let Some(findings) = &change.findings {
            let query = sqlx::query("REPLACE INTO tune_findings (test_id, findings) VALUES (?, ?)");
            let query = query
                .bind(test)
                .bind(serde_json::json!(findings).to_string());
            query.execute(&mut *db).await?;
        }
        let delete = sqlx::query("DELETE FROM waypoints WHERE test_id = ? AND step >= ?");
        delete.bind(test).bind(first_step).execute(&mut *db).await?;
        for (step, waypoint) in (first_step..).zip(&change.waypoints) {
            let floats = waypoint.values.iter().flat_map(|value| value.to_le_bytes());
            sqlx::query("INSERT INTO waypoints (test_id, step, pairs, floats) VALUES (?, ?, ?, ?)")
                .bind(test)
                .bind(step)
                .bind(waypoint.pairs.cast_signed())
                .bind(floats.collect::<Vec<_>>())
                .execute(&mut *db)
                .await?;
        }
    }
    Ok(())
}

fn waypoint(row: &SqliteRow) -> Result<Waypoint, Error> {
    let (floats, _) = row.try_get::<&[u8], _>("floats")?.as_chunks();
    Ok(Waypoint {
        pairs: row.try_get("pairs")?,
        values: floats.iter().copied().map(f64::from_le_bytes).collect(),
    })
}
