//! Series, their members, and the queue of those that may have a test to start.

use std::collections::HashMap;
use std::num::NonZeroU32;

use elomill_model::{Edit, FrozenMember, FrozenPlan, Member, Series, SeriesKind};
use elomill_proto::{Digest, TestId, v1};
use prost::Message;
use sqlx::{Row, SqliteConnection};

use super::audit_log::commit_as;
use super::codec::{Columns, id_bound, present};
use super::{Store, test_rows};
use crate::Error;
use crate::auth::AuditEvent;
use crate::scheduler::Membership;

impl Store {
    /// Stores a series with none of its tests started.
    pub async fn add_series(
        &self,
        id: TestId,
        key: &str,
        plan: &FrozenPlan,
        event: &AuditEvent,
    ) -> Result<(), Error> {
        let id = id.0.cast_signed();
        let mut db = self.begin().await?;
        sqlx::query(
            "INSERT INTO series (id, author, submission_key, name, kind, cores_per_game, notes)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(id)
        .bind(&event.actor)
        .bind(key)
        .bind(&plan.name)
        .bind(<&str>::from(plan.kind))
        .bind(plan.cores_per_game().get())
        .bind(plan.specs().next().map_or("", |spec| &spec.frozen.notes))
        .execute(&mut *db)
        .await?;
        for (place, member) in (0_u32..).zip(&plan.members) {
            sqlx::query("INSERT INTO members (series_id, place, planned) VALUES (?, ?, ?)")
                .bind(id)
                .bind(place)
                .bind(v1::plan::Member::from(member.clone()).encode_to_vec())
                .execute(&mut *db)
                .await?;
        }
        let due = sqlx::query("INSERT INTO series_due (series_id) VALUES (?)");
        due.bind(id).execute(&mut *db).await?;
        commit_as(db, event).await
    }

    /// A series as of one moment, without its tests' details.
    pub async fn series(&self, id: TestId) -> Result<Series, Error> {
        let mut db = self.readers.begin().await?;
        let query = sqlx::query("SELECT * FROM series WHERE id = ?").bind(id.0.cast_signed());
        let row = query
            .fetch_optional(&mut *db)
            .await?
            .ok_or(Error::NoSuchTest(id))?;

        let query = sqlx::query(
            "SELECT place, tests.* FROM members JOIN tests ON id = test_id WHERE members.series_id = ?",
        );
        let mut started = HashMap::new();
        for row in query.bind(id.0.cast_signed()).fetch_all(&mut *db).await? {
            started.insert(row.try_get::<u32, _>("place")?, test_rows::listed(&row)?);
        }
        let members = (0..)
            .zip(planned(&mut db, id).await?)
            .map(|(place, planned)| Member {
                info: planned.info,
                test: started.remove(&place),
            });
        Ok(Series {
            id,
            author: row.try_get("author")?,
            name: row.try_get("name")?,
            notes: row.try_get("notes")?,
            is_deleted: row.try_get("deleted")?,
            kind: present(row.parsed("kind"))?,
            created_at: present(row.time("created_at"))?,
            cores_per_game: NonZeroU32::new(row.try_get("cores_per_game")?)
                .unwrap_or(NonZeroU32::MIN),
            members: members.collect(),
            timeline: None,
        })
    }

    pub async fn edit_series(
        &self,
        id: TestId,
        edit: &Edit,
        event: &AuditEvent,
    ) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query(
            "UPDATE series SET name = coalesce(?, name), notes = coalesce(?, notes) WHERE id = ?",
        );
        let query = query
            .bind(&edit.name)
            .bind(&edit.notes)
            .bind(id.0.cast_signed());
        query.execute(&mut *db).await?;
        commit_as(db, event).await
    }

    pub async fn kind_of_series(&self, id: Option<TestId>) -> Result<Option<SeriesKind>, Error> {
        let query = sqlx::query("SELECT kind FROM series WHERE id = ?");
        let query = query.bind(id.map(|id| id.0.cast_signed()));
        let row = query.fetch_optional(&self.readers).await?;
        row.map(|row| present(row.parsed("kind"))).transpose()
    }

    pub async fn planned_members(&self, id: TestId) -> Result<Vec<FrozenMember>, Error> {
        planned(&mut *self.readers.acquire().await?, id).await
    }

    pub async fn newest_series(
        &self,
        before: Option<TestId>,
        limit: u32,
        deleted: Option<bool>,
    ) -> Result<Vec<TestId>, Error> {
        let query = sqlx::query_scalar(
            "SELECT id FROM series WHERE id < ? AND deleted = coalesce(?, deleted) ORDER BY id DESC LIMIT ?",
        );
        let ids = query
            .bind(id_bound(before))
            .bind(deleted)
            .bind(limit)
            .fetch_all(&self.readers)
            .await?;
        Ok(ids.into_iter().map(TestId).collect())
    }

    /// The entries of the queue, each with its series.
    pub async fn due_series(&self) -> Result<Vec<(i64, u64)>, Error> {
        let query = sqlx::query_as("SELECT max(id), series_id FROM series_due GROUP BY series_id");
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// Removes a series from the queue, unless it has been put there again since `entry`.
    pub async fn settle_series(&self, entry: i64, series: TestId) -> Result<(), Error> {
        let query = sqlx::query("DELETE FROM series_due WHERE id <= ? AND series_id = ?");
        query
            .bind(entry)
            .bind(series.0.cast_signed())
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// Gives a member its identity, and with it any result that its author has for the same one.
    pub async fn reuse_result(
        &self,
        member: Membership,
        author: &str,
        identity: Digest,
    ) -> Result<bool, Error> {
        let query = sqlx::query_scalar(
            "UPDATE members SET identity = ?1, test_id = (
                 SELECT max(tests.id) FROM members AS earlier JOIN tests ON tests.id = earlier.test_id
                 WHERE earlier.identity = ?1 AND author = ?2 AND NOT deleted AND state IN ('passed', 'failed', 'finished'))
             WHERE series_id = ?3 AND place = ?4 RETURNING test_id NOT NULL",
        );
        let query = query
            .bind(Vec::from(identity))
            .bind(author)
            .bind(member.series.0.cast_signed())
            .bind(member.place);
        let mut db = self.begin().await?;
        let is_reused = query.fetch_one(&mut *db).await?;
        db.commit().await?;
        Ok(is_reused)
    }

    /// Whether this account's tests run without approval at present.
    pub async fn is_trusted(&self, account: &str) -> Result<bool, Error> {
        let query = sqlx::query_scalar(
            "SELECT count(*) FROM accounts
             WHERE name = ? AND NOT disabled AND (role = 'admin' OR role = 'developer' AND trusted)",
        );
        Ok(query.bind(account).fetch_one(&self.readers).await?)
    }
}

async fn planned(db: &mut SqliteConnection, series: TestId) -> Result<Vec<FrozenMember>, Error> {
    let query = sqlx::query("SELECT planned FROM members WHERE series_id = ? ORDER BY place");
    let rows = query.bind(series.0.cast_signed()).fetch_all(db).await?;
    let messages = rows
        .iter()
        .map(|row| present(row.message::<v1::plan::Member>("planned")));
    messages
        .map(|message| message?.try_into().map_err(Error::damaged))
        .collect()
}

/// Gives a member the test that was started for it.
pub(super) async fn link(
    db: &mut SqliteConnection,
    member: Membership,
    test: TestId,
) -> sqlx::Result<()> {
    let query = sqlx::query("UPDATE members SET test_id = ? WHERE series_id = ? AND place = ?");
    let query = query
        .bind(test.0.cast_signed())
        .bind(member.series.0.cast_signed())
        .bind(member.place);
    query.execute(db).await.map(drop)
}

pub(super) async fn membership(
    db: &mut SqliteConnection,
    test: TestId,
) -> Result<Option<Membership>, Error> {
    let query = sqlx::query(
        "SELECT series.id, kind, place FROM tests
         JOIN series ON series.id = tests.series_id
         JOIN members ON members.series_id = series.id AND test_id = tests.id
         WHERE tests.id = ?",
    );
    let row = query.bind(test.0.cast_signed()).fetch_optional(db).await?;
    row.map(|row| {
        Ok(Membership {
            series: TestId(row.try_get("id")?),
            kind: present(row.parsed("kind"))?,
            place: row.try_get("place")?,
        })
    })
    .transpose()
}
