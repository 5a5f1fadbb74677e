//! Finding damage in the database, and keeping a damaged test from holding up the others.

use std::num::{NonZeroU32, NonZeroU64};

use elomill_arena::{Limit, Rules, Sides, Timeouts};
use elomill_proto::{Contestant, Digest, Input, Location, Openings, Program, Setup, TestId};
use jiff::Timestamp;
use sqlx::{Row, sqlite::SqliteRow};

use super::codec::Columns;
use super::{Store, tests};
use crate::{Activity, Error, Frozen, Goal, Origin, Progress, Requirements, Spec, State, Test};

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

    /// Ends an active test that the board cannot load.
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

/// A row of `tests` for a list. One that cannot be read shows as a test named "damaged" that has
/// ended in an error, which clients of every release understand.
pub(super) fn listed(row: &SqliteRow) -> Result<Test, Error> {
    let error = match tests::view(row) {
        Err(error @ Error::Damaged(_)) => error,
        other => return other,
    };
    let time = |column| {
        row.time(column)
            .ok()
            .flatten()
            .unwrap_or(Timestamp::UNIX_EPOCH)
    };
    Ok(Test {
        id: TestId(row.try_get("id")?),
        author: row.try_get("author").unwrap_or_default(),
        series: None,
        spec: unknown_spec()?,
        frozen: Frozen::default(),
        progress: Progress {
            state: State::Error,
            reason: Some(error.to_string()),
            ..Progress::default()
        },
        created_at: time("created_at"),
        ended_at: Some(time("ended_at")),
        activity: Activity::default(),
        details: None,
        warnings: Vec::new(),
    })
}

fn unknown_spec() -> Result<Spec, Error> {
    let (unknown, nothing) = (|| "unknown".to_owned(), Digest::of(""));
    let program = Program::Executable(Input::new(unknown(), Location::Blob(nothing))?);
    Ok(Spec {
        name: "damaged".to_owned(),
        engine: unknown(),
        setup: Setup {
            engines: Sides::from_fn(|_| Contestant {
                program: program.clone(),
                limit: Limit::Nodes(NonZeroU64::MIN),
                options: Vec::new(),
            }),
            book: nothing,
            seed: 0,
            openings: Openings::Paired,
            rules: Rules::default(),
            timeouts: Timeouts::default(),
            tablebases: Vec::new(),
        },
        origins: Sides::from_fn(|_| Origin {
            label: unknown(),
            ..Origin::default()
        }),
        book_name: unknown(),
        goal: Goal::Games {
            pairs: NonZeroU64::MIN,
        },
        priority: 0,
        weight: NonZeroU32::MIN,
        reference_nps: None,
        requirements: Requirements::default(),
    })
}
