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
            "SELECT id, pairs_given, core_seconds FROM workers
             WHERE id IN (SELECT value FROM json_each(?))",
        )
        .bind(serde_json::json!(workers).to_string())
        .fetch_all(&self.readers)
        .await?;
        let entry = |row: &SqliteRow| Ok((WorkerId(row.try_get("id")?), given(row)?));
        rows.iter().map(entry).collect()
    }

    /// Those who have given the most come first.
    pub async fn contributors(&self, number: PageNumber) -> Result<Page<Contributor>, Error> {
        let mut db = self.readers.begin().await?;
        let count = sqlx::query_scalar(
            "SELECT count(DISTINCT owner) FROM workers JOIN token_owners USING (token_id)
             WHERE pairs_given > 0",
        );
        let total = count.fetch_one(&mut *db).await?;
        let rows = sqlx::query(
            "SELECT owner, count(*) AS workers, sum(pairs_given) AS pairs_given,
                 sum(core_seconds) AS core_seconds
             FROM workers JOIN token_owners USING (token_id) WHERE pairs_given > 0
             GROUP BY owner ORDER BY sum(core_seconds) DESC, owner LIMIT ? OFFSET ?",
        )
        .bind(PageNumber::SIZE)
        .bind(number.offset())
        .fetch_all(&mut *db)
        .await?;
        let contributor = |row: &SqliteRow| {
            Ok(Contributor {
                name: row.try_get("owner")?,
                workers: row.try_get("workers")?,
                given: given(row)?,
            })
        };
        let items = rows.iter().map(contributor).collect::<Result<_, Error>>()?;
        Ok(number.page(items, total))
    }
}

fn given(row: &SqliteRow) -> Result<Given, Error> {
    Ok(Given {
        games: 2 * row.try_get::<u64, _>("pairs_given")?,
        core_hours: row.try_get::<f64, _>("core_seconds")? / SECONDS_PER_HOUR,
    })
}
