//! Tests: what was submitted, and how far each has come.

use std::sync::Arc;

use elomill_model::{Details, FrozenSpec, Tally, Test};
use elomill_proto::{TestId, encode_side, v1};
use prost::Message;
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::bulk::with_rows;
use super::codec::{id_bound, tally_json};

use super::test_rows::{listed, view};
use super::{Store, events, leases, pairs, search, series, tunes, workers};
use crate::Error;
use crate::scheduler::{Changes, Cursor, SavedTest, SubmittedTest};

/// What was submitted. A key may be used once for each.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Submission {
    Test,
    Series,
}

impl Store {
    /// A test with its details, all as of one moment.
    pub async fn test(&self, id: TestId) -> Result<Test, Error> {
        let mut db = self.readers.begin().await?;
        let mut test = view(&test_row(&mut db, id).await?).map_err(Error::in_test(id))?;
        let details = test.details.insert(Details::default());
        if let Some(tune) = test.spec.goal.tune() {
            details.params = (tunes::latest(&mut db, id).await?).unwrap_or_else(|| tune.start());
            details.findings = tunes::findings(&mut db, id).await?;
        }
        details.workers = workers::participants(&mut db, id).await?;
        details.cpus = workers::cpu_splits(&mut db, id).await?;
        details.faults = pairs::latest_faults(&mut db, id).await?;
        details.events = events::latest(&mut db, id).await?;
        Ok(test)
    }

    /// A test without its details.
    pub async fn summary(&self, id: TestId) -> Result<Test, Error> {
        view(&test_row(&mut *self.readers.acquire().await?, id).await?).map_err(Error::in_test(id))
    }

    pub async fn newest_tests(
        &self,
        before: Option<TestId>,
        limit: u32,
        deleted: bool,
    ) -> Result<Vec<Test>, Error> {
        let rows = sqlx::query(
            "SELECT * FROM tests NOT INDEXED WHERE id < ? AND deleted = ? ORDER BY id DESC LIMIT ?",
        )
        .bind(id_bound(before))
        .bind(deleted)
        .bind(limit)
        .fetch_all(&self.readers)
        .await?;
        rows.iter().map(listed).collect()
    }

    pub async fn active_test_ids(&self) -> Result<Vec<TestId>, Error> {
        let query = sqlx::query_scalar("SELECT id FROM tests WHERE ended_at IS NULL");
        let ids = query.fetch_all(&self.readers).await?;
        Ok(ids.into_iter().map(TestId).collect())
    }

    /// The test that had this number in `OpenBench`.
    pub async fn imported_as(&self, number: u64) -> Result<Option<TestId>, Error> {
        let query = sqlx::query_scalar("SELECT min(id) FROM tests WHERE imported_number = ?");
        let id: Option<u64> = query
            .bind(number.cast_signed())
            .fetch_one(&self.readers)
            .await?;
        Ok(id.map(TestId))
    }

    /// The highest number that a test or a series has had.
    pub async fn last_test_id(&self) -> Result<u64, Error> {
        let query = sqlx::query_scalar(
            "SELECT max((SELECT coalesce(max(id), 0) FROM tests), (SELECT coalesce(max(id), 0) FROM series),
                        (SELECT coalesce(max(id), 0) FROM purged))",
        );
        Ok(query.fetch_one(&self.readers).await?)
    }

    /// What this author has submitted with this key.
    pub async fn submitted_with(
        &self,
        kind: Submission,
        author: &str,
        key: &str,
    ) -> Result<Option<TestId>, Error> {
        let query = sqlx::query_scalar(match kind {
            Submission::Test => "SELECT id FROM tests WHERE submission_key = ? AND author = ?",
            Submission::Series => "SELECT id FROM series WHERE submission_key = ? AND author = ?",
        });
        let query = query.bind(key).bind(author);
        Ok(query.fetch_optional(&self.readers).await?.map(TestId))
    }

    /// All that the scheduler needs in order to go on with a test.
    pub async fn saved(&self, id: TestId) -> Result<SavedTest, Error> {
        let mut db = self.readers.begin().await?;
        let row = test_row(&mut db, id).await?;
        let Test {
            author,
            spec,
            frozen,
            progress,
            imported,
            ..
        } = view(&row).map_err(Error::in_test(id))?;
        if imported.is_some() {
            let why = format!(
                "test {id} was imported without its pairs, so it cannot go on here; clone it or run it again"
            );
            return Err(Error::Conflict(why));
        }
        let count =
            |column| usize::try_from(row.try_get::<u64, _>(column)?).map_err(Error::damaged);
        Ok(SavedTest {
            submitted: SubmittedTest {
                id,
                author,
                key: row.try_get("submission_key")?,
                spec: Arc::new(FrozenSpec { spec, frozen }),
                openings: row.try_get("openings")?,
                membership: series::membership(&mut db, id).await?,
            },
            progress,
            cursor: Cursor {
                pairs: count("horizon")?,
                by_arrival: count("by_arrival")?,
                index: row.try_get("index_horizon")?,
            },
            pairs: pairs::entries(&mut db, id).await?,
            generated_openings: pairs::generated_openings(&mut db, id).await?,
            contributions: workers::contributions(&mut db, id).await?,
            leases: leases::read(&mut db, id).await?,
        })
    }
}

async fn test_row(db: &mut SqliteConnection, id: TestId) -> Result<SqliteRow, Error> {
    let query = sqlx::query("SELECT * FROM tests WHERE id = ?").bind(id.0.cast_signed());
    query.fetch_optional(db).await?.ok_or(Error::NoSuchTest(id))
}

pub(super) async fn write(db: &mut SqliteConnection, changes: &Changes) -> sqlx::Result<()> {
    let sql = [
        "INSERT INTO tests (id, author, submission_key, engine, keywords, limits, networks, network_hashes,
                            spec, openings, tally, series_id)",
        "ON CONFLICT DO NOTHING",
    ];
    with_rows(db, sql, changes.new_tests.iter().collect(), |row, test| {
        row.push_bind(test.id.0.cast_signed())
            .push_bind(&test.author)
            .push_bind(&test.key);
        row.push_bind(&test.spec.engine);
        for text in search::columns(&test.author, &test.spec) {
            row.push_bind(text);
        }
        row.push_bind(v1::Spec::from((*test.spec).clone()).encode_to_vec());
        row.push_bind(test.openings.cast_signed())
            .push_bind(tally_json(&Tally::default()));
        row.push_bind(test.membership.map(|it| it.series.0.cast_signed()));
    })
    .await?;
    for test in &changes.new_tests {
        if let Some(membership) = test.membership {
            series::link(db, membership, test.id).await?;
        }
    }

    for (id, (author, spec)) in &changes.specs {
        search::index(db, *id, author, spec).await?;
        sqlx::query("UPDATE tests SET spec = ? WHERE id = ?")
            .bind(v1::Spec::from((**spec).clone()).encode_to_vec())
            .bind(id.0.cast_signed())
            .execute(&mut *db)
            .await?;
    }
    for (id, (progress, cursor)) in &changes.progress {
        sqlx::query(
            "UPDATE tests SET state = ?, approved = ?, reason = ?, failure = ?, failed_side = ?,
                 bench = ?, horizon = ?, by_arrival = ?, index_horizon = ?, tally = ?, caveats = ?, timings = ?,
                 ended_at = CASE WHEN ? THEN NULL ELSE coalesce(ended_at, unixepoch()) END
             WHERE id = ?",
        )
        .bind(<&str>::from(progress.state))
        .bind(!progress.awaits_approval)
        .bind(&progress.reason)
        .bind(progress.failure.map(<&str>::from))
        .bind(progress.failed_side.map(encode_side))
        .bind(
            progress
                .bench
                .map(|figures| v1::Measurement::from(figures).encode_to_vec()),
        )
        .bind((cursor.pairs as u64).cast_signed())
        .bind(i64::try_from(cursor.by_arrival).unwrap_or(i64::MAX))
        .bind(cursor.index.cast_signed())
        .bind(tally_json(&progress.tally))
        .bind(serde_json::json!(progress.caveats).to_string())
        .bind(progress.speedup().map(|_| serde_json::json!(progress.timings).to_string()))
        .bind(progress.state.is_active())
        .bind(id.0.cast_signed())
        .execute(&mut *db)
        .await?;
    }
    Ok(())
}
