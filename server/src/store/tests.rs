//! Reading tests.

use std::sync::Arc;

use elomill_proto::{LeaseId, TestId, WorkerId, decode_side, v1};
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::codec::{Columns, present};
use super::{Store, pairs, series, tunes, workers};
use crate::board::{Lease, Saved, Submitted};
use crate::{Activity, Details, Error, Event, Progress, Spec, Test};

const EVENTS_SHOWN: u32 = 50;

impl Store {
    /// A test with its details, all as of one moment.
    pub async fn test(&self, id: TestId) -> Result<Test, Error> {
        let mut db = self.readers.begin().await?;
        let mut test = view(&test_row(&mut db, id).await?)?;
        let tuned = match test.spec.goal.tune() {
            Some(tune) => tunes::latest(&mut db, id)
                .await?
                .unwrap_or_else(|| tune.start()),
            None => Vec::new(),
        };
        test.details = Some(Details {
            tuned,
            workers: workers::participants(&mut db, id).await?,
            cpus: workers::cpu_splits(&mut db, id).await?,
            faults: pairs::latest_faults(&mut db, id).await?,
            events: latest_events(&mut db, id).await?,
        });
        Ok(test)
    }

    /// A test without its details.
    pub async fn summary(&self, id: TestId) -> Result<Test, Error> {
        view(&test_row(&mut *self.readers.acquire().await?, id).await?)
    }

    pub async fn newest_tests(
        &self,
        before: Option<TestId>,
        limit: u32,
    ) -> Result<Vec<Test>, Error> {
        let rows = sqlx::query("SELECT * FROM tests WHERE id < ? ORDER BY id DESC LIMIT ?")
            .bind(
                before
                    .and_then(|id| i64::try_from(id.0).ok())
                    .unwrap_or(i64::MAX),
            )
            .bind(limit)
            .fetch_all(&self.readers)
            .await?;
        rows.iter().map(view).collect()
    }

    pub async fn active_test_ids(&self) -> Result<Vec<TestId>, Error> {
        let query = sqlx::query_scalar("SELECT id FROM tests WHERE ended_at IS NULL");
        Ok(query
            .fetch_all(&self.readers)
            .await?
            .into_iter()
            .map(TestId)
            .collect())
    }

    /// The highest number that a test or a series has.
    pub async fn last_test_id(&self) -> Result<u64, Error> {
        let query = sqlx::query_scalar(
            "SELECT max((SELECT coalesce(max(id), 0) FROM tests),
                        (SELECT coalesce(max(id), 0) FROM series))",
        );
        Ok(query.fetch_one(&self.readers).await?)
    }

    pub async fn submitted_with(&self, author: &str, key: &str) -> Result<Option<TestId>, Error> {
        let query =
            sqlx::query_scalar("SELECT id FROM tests WHERE submission_key = ? AND author = ?");
        Ok(query
            .bind(key)
            .bind(author)
            .fetch_optional(&self.readers)
            .await?
            .map(TestId))
    }

    /// All that the board needs in order to go on with a test.
    pub async fn saved(&self, id: TestId) -> Result<Saved, Error> {
        let mut db = self.readers.begin().await?;
        let row = test_row(&mut db, id).await?;
        let Test {
            author,
            spec,
            progress,
            ..
        } = view(&row)?;
        Ok(Saved {
            submitted: Submitted {
                id,
                author,
                key: row.try_get("submission_key")?,
                spec: Arc::new(spec),
                openings: row.try_get("openings")?,
                membership: series::membership(&mut db, id).await?,
            },
            progress,
            horizon: row
                .try_get::<u64, _>("horizon")?
                .try_into()
                .map_err(Error::damaged)?,
            pairs: pairs::entries(&mut db, id).await?,
            generated_openings: pairs::generated_openings(&mut db, id).await?,
            contributions: workers::contributions(&mut db, id).await?,
            leases: leases(&mut db, id).await?,
        })
    }
}

async fn test_row(db: &mut SqliteConnection, id: TestId) -> Result<SqliteRow, Error> {
    let query = sqlx::query("SELECT * FROM tests WHERE id = ?").bind(id.0.cast_signed());
    query.fetch_optional(db).await?.ok_or(Error::NoSuchTest(id))
}

pub(super) fn view(row: &SqliteRow) -> Result<Test, Error> {
    Ok(Test {
        id: TestId(row.try_get("id")?),
        author: row.try_get("author")?,
        series: row.try_get::<Option<u64>, _>("series_id")?.map(TestId),
        spec: Spec::try_from(present(row.message::<v1::Spec>("spec"))?).map_err(Error::damaged)?,
        progress: Progress {
            state: present(row.parsed("state"))?,
            awaits_approval: !row.try_get::<bool, _>("approved")?,
            reason: row.try_get("reason")?,
            failure: row.parsed("failure")?,
            failed_side: row
                .try_get::<Option<i32>, _>("failed_side")?
                .and_then(|side| decode_side(side).ok()),
            tally: row.tally()?,
            reference: row.message::<v1::Measurement>("reference")?.map(Into::into),
        },
        created_at: present(row.time("created_at"))?,
        ended_at: row.time("ended_at")?,
        activity: Activity::default(),
        details: None,
    })
}

async fn latest_events(db: &mut SqliteConnection, test: TestId) -> Result<Vec<Event>, Error> {
    let query = sqlx::query("SELECT * FROM events WHERE test_id = ? ORDER BY id DESC LIMIT ?");
    let rows = query
        .bind(test.0.cast_signed())
        .bind(EVENTS_SHOWN)
        .fetch_all(db)
        .await?;
    let event = |row: &SqliteRow| {
        Ok(Event {
            id: row.try_get("id")?,
            at: present(row.time("at"))?,
            severity: present(row.parsed("severity"))?,
            text: row.try_get("text")?,
        })
    };
    rows.iter().rev().map(event).collect()
}

async fn leases(db: &mut SqliteConnection, test: TestId) -> Result<Vec<Lease>, Error> {
    let query = sqlx::query("SELECT * FROM leases WHERE test_id = ? ORDER BY first_pair");
    let lease = |row: &SqliteRow| {
        Ok(Lease {
            id: LeaseId(row.try_get::<i64, _>("id")?.cast_unsigned()),
            worker: WorkerId(row.try_get("worker_id")?),
            pairs: row.try_get("first_pair")?..row.try_get("end_pair")?,
            lapsed: row.try_get("lapsed")?,
        })
    };
    query
        .bind(test.0.cast_signed())
        .fetch_all(db)
        .await?
        .iter()
        .map(lease)
        .collect()
}
