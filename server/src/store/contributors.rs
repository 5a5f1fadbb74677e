//! What workers and their owners have given.

use std::collections::HashMap;

use elomill_proto::WorkerId;
use sqlx::{Row, sqlite::SqliteRow};

use super::Store;
use crate::view::PageNumber;
use crate::{Contributor, Error, Given, Page};

const SECONDS_PER_HOUR: f64 = 3600.0;

impl Store {
    pub async fn given_by(&self, workers: &[WorkerId]) -> Result<HashMap<WorkerId, Given>, Error> {
        let rows = sqlx::query(
            "SELECT id, 2 * pairs_given AS games, core_seconds FROM credits
             WHERE id IN (SELECT value FROM json_each(?))",
        )
        .bind(serde_json::json!(workers).to_string())
        .fetch_all(&self.readers)
        .await?;
        let entry = |row: &SqliteRow| Ok((WorkerId(row.try_get("id")?), given(row)?));
        rows.iter().map(entry).collect()
    }

    /// Those who have given the most time come first. Imported games have no times, so if there are
    /// any, the order is that of games.
    pub async fn contributors(&self, number: PageNumber) -> Result<Page<Contributor>, Error> {
        let mut db = self.readers.begin().await?;
        let count = sqlx::query_scalar("SELECT count(*) FROM contributors");
        let total = count.fetch_one(&mut *db).await?;
        let rows = sqlx::query(
            "SELECT * FROM contributors
             ORDER BY iif(max(imported_games) OVER () > 0, games, core_seconds) DESC, owner
             LIMIT ? OFFSET ?",
        )
        .bind(PageNumber::SIZE)
        .bind(number.offset())
        .fetch_all(&mut *db)
        .await?;
        let contributor = |row: &SqliteRow| {
            Ok(Contributor {
                name: row.try_get("owner")?,
                workers: row.try_get("workers")?,
                imported_games: row.try_get("imported_games")?,
                given: given(row)?,
            })
        };
        let items = rows.iter().map(contributor).collect::<Result<_, Error>>()?;
        Ok(number.page(items, total))
    }
}

pub(super) fn given(row: &SqliteRow) -> Result<Given, Error> {
    Ok(Given {
        games: row.try_get("games")?,
        core_hours: row.try_get::<f64, _>("core_seconds")? / SECONDS_PER_HOUR,
    })
}
