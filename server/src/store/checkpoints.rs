//! A test's counts at even steps along its way.

use elomill_proto::TestId;
use elomill_stats::Pentanomial;
use sqlx::SqliteConnection;

use super::Store;
use super::bulk::with_rows;
use crate::Error;
use crate::scheduler::Changes;

impl Store {
    pub async fn checkpoints(&self, test: TestId) -> Result<Vec<Pentanomial>, Error> {
        let json: Option<String> =
            sqlx::query_scalar("SELECT checkpoints FROM trails WHERE test_id = ?")
                .bind(test.0.cast_signed())
                .fetch_optional(&self.readers)
                .await?;
        json.map_or(Ok(Vec::new()), |json| {
            serde_json::from_str(&json).map_err(Error::damaged)
        })
    }
}

pub(super) async fn write(db: &mut SqliteConnection, changes: &Changes) -> sqlx::Result<()> {
    let sql = ["REPLACE INTO trails (test_id, checkpoints)", ""];
    let checkpoints = changes.checkpoints.iter().collect();
    with_rows(db, sql, checkpoints, |row, (test, checkpoints)| {
        row.push_bind(test.0.cast_signed())
            .push_bind(serde_json::json!(checkpoints).to_string());
    })
    .await
}
