//! Finding damage in the database, and keeping a damaged test from holding up the others.

use elomill_model::{State, Test};
use elomill_proto::TestId;

use super::Store;
use super::test_rows::listed;
use crate::Error;

impl Store {
    /// What SQLite finds wrong with its pages, its indices and the references between rows.
    pub async fn integrity_faults(&self) -> Result<Vec<String>, Error> {
        let query = sqlx::query_scalar(
            "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'
             UNION ALL
             SELECT DISTINCT format('a row of %s refers to one that %s lacks', \"table\", parent)
             FROM pragma_foreign_key_check",
        );
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// The numbers of all tests.
    pub async fn test_ids(&self) -> Result<Vec<TestId>, Error> {
        let query = sqlx::query_scalar("SELECT id FROM tests ORDER BY id");
        let ids = query.fetch_all(&self.readers).await?;
        Ok(ids.into_iter().map(TestId).collect())
    }

    /// A test as lists show it, even if it is damaged.
    pub async fn listed(&self, id: TestId) -> Result<Test, Error> {
        let query = sqlx::query("SELECT * FROM tests WHERE id = ?").bind(id.0.cast_signed());
        listed(&query.fetch_one(&self.readers).await?)
    }

    /// Ends an active test that the scheduler cannot load.
    pub async fn end_in_error(&self, id: TestId, error: &Error) -> Result<(), Error> {
        sqlx::query("UPDATE tests SET state = ?, reason = ?, ended_at = unixepoch() WHERE id = ?")
            .bind(<&str>::from(State::Error))
            .bind(error.to_string())
            .bind(id.0.cast_signed())
            .execute(&self.writer)
            .await?;
        Ok(())
    }
}
