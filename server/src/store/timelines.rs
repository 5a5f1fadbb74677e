//! The stored results from which an engine's timeline is drawn.

use elomill_model::Test;
use elomill_proto::TestId;

use super::{Store, test_rows};
use crate::Error;

/// They are read again whenever a history's page changes, so older ones are left out.
const MAX_PASSES: u32 = 2000;

impl Store {
    /// An engine's SPRTs that have passed, the latest first.
    pub async fn passes(&self, engine: &str) -> Result<Vec<Test>, Error> {
        let query = sqlx::query(
            "SELECT * FROM tests WHERE engine = ? AND deleted = FALSE AND rank = 0 AND state = 'passed'
             ORDER BY ended_at DESC, id DESC LIMIT ?",
        );
        let rows = query.bind(engine).bind(MAX_PASSES).fetch_all(&self.readers);
        rows.await?.iter().map(test_rows::listed).collect()
    }

    /// The newest history with a result for this engine.
    pub async fn latest_history(&self, engine: &str) -> Result<Option<TestId>, Error> {
        let query = sqlx::query_scalar(
            "SELECT id FROM series WHERE kind = 'history' AND NOT deleted AND EXISTS (
                 SELECT 1 FROM members CROSS JOIN tests ON tests.id = test_id
                 WHERE members.series_id = series.id AND engine = ? AND state = 'finished')
             ORDER BY id DESC LIMIT 1",
        );
        let id = query.bind(engine).fetch_optional(&self.readers).await?;
        Ok(id.map(TestId))
    }
}
