//! Connections to forges, and what is known of their pull requests.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::{Row, sqlite::SqliteRow};

use super::audit_log::commit_as;
use super::codec::{Columns, present};
use super::{Store, accounts};
use crate::auth::AuditEvent;
use crate::forge::{Connection, Health};
use crate::{Action, Error, Role};

impl Store {
    pub async fn forges(&self) -> Result<Vec<Connection>, Error> {
        let query = sqlx::query("SELECT * FROM forges ORDER BY engine");
        let rows = query.fetch_all(&self.readers).await?;
        rows.iter().map(connection).collect()
    }

    pub async fn forge(&self, engine: &str) -> Result<Option<(Connection, Health)>, Error> {
        let query = sqlx::query("SELECT * FROM forges WHERE engine = ?").bind(engine);
        let Some(row) = query.fetch_optional(&self.readers).await? else {
            return Ok(None);
        };
        let health = Health {
            deliveries: row.try_get("deliveries")?,
            accepted_at: row.time("accepted_at")?,
            refused_at: row.time("refused_at")?,
            problem: row.try_get("problem")?,
        };
        Ok(Some((connection(&row)?, health)))
    }

    /// Replaces any connection of the same engine, and makes its account if there is none.
    pub async fn connect_forge(&self, forge: &Connection, by: &str) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query_scalar::<_, String>(
            "SELECT engine FROM forges WHERE url = ? AND engine != ?",
        );
        if let Some(other) = query
            .bind(&forge.url)
            .bind(&forge.engine)
            .fetch_optional(&mut *db)
            .await?
        {
            return Err(Error::Conflict(format!(
                "the engine {other} is connected to that repository already"
            )));
        }
        sqlx::query(
            "REPLACE INTO forges (engine, kind, url, token, secret, poll_seconds, accepted_at, refused_at)
             SELECT ?1, ?2, ?3, ?4, ?5, ?6, max(accepted_at), max(refused_at) FROM forges WHERE url = ?3 AND secret = ?5",
        )
        .bind(&forge.engine)
        .bind(forge.kind.to_string())
        .bind(&forge.url)
        .bind(&forge.token)
        .bind(&forge.secret)
        .bind(forge.poll_seconds)
        .execute(&mut *db)
        .await?;
        if accounts::find(&mut db, &forge.account()).await?.is_none() {
            accounts::insert(&mut db, &forge.account(), Role::Developer, true).await?;
        }
        let detail = format!("{}: {}", forge.engine, forge.url);
        commit_as(db, &AuditEvent::new(by, Action::ConnectForge, detail)).await
    }

    pub async fn disconnect_forge(&self, engine: &str, by: &str) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query("DELETE FROM forges WHERE engine = ?").bind(engine);
        if query.execute(&mut *db).await?.rows_affected() == 0 {
            return Err(Connection::missing(engine));
        }
        commit_as(db, &AuditEvent::new(by, Action::DisconnectForge, engine)).await
    }

    /// `is_news` says whether it may bear on a pull request.
    pub async fn note_delivery(&self, engine: &str, is_news: bool) -> Result<(), Error> {
        let query = sqlx::query(
            "UPDATE forges SET deliveries = deliveries + ?, accepted_at = unixepoch(), refused_at = NULL
             WHERE engine = ?",
        );
        query
            .bind(is_news)
            .bind(engine)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn note_refused_delivery(&self, engine: &str) -> Result<(), Error> {
        let query = sqlx::query("UPDATE forges SET refused_at = unixepoch() WHERE engine = ?");
        query.bind(engine).execute(&self.writer).await?;
        Ok(())
    }

    pub async fn note_forge_problem(
        &self,
        engine: &str,
        problem: Option<&str>,
    ) -> Result<(), Error> {
        let query = sqlx::query("UPDATE forges SET problem = ? WHERE engine = ?");
        query
            .bind(problem)
            .bind(engine)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// The record of this number, or with none, all that are not settled.
    pub async fn pull_requests<T: DeserializeOwned>(
        &self,
        url: &str,
        number: Option<u64>,
    ) -> Result<Vec<T>, Error> {
        let query = sqlx::query_scalar::<_, String>(
            "SELECT record FROM pull_requests WHERE url = ? AND coalesce(number = ?, NOT is_settled)",
        );
        let query = query.bind(url).bind(number.map(u64::cast_signed));
        let texts = query.fetch_all(&self.readers).await?;
        texts
            .iter()
            .map(|text| serde_json::from_str(text).map_err(Error::damaged))
            .collect()
    }

    pub async fn save_pull_request(
        &self,
        url: &str,
        number: u64,
        is_settled: bool,
        record: &(impl Serialize + Sync),
    ) -> Result<(), Error> {
        let query = sqlx::query("REPLACE INTO pull_requests VALUES (?, ?, ?, ?)");
        let query = query.bind(url).bind(number.cast_signed()).bind(is_settled);
        let text = serde_json::to_string(record).map_err(Error::system)?;
        query.bind(text).execute(&self.writer).await?;
        Ok(())
    }
}

fn connection(row: &SqliteRow) -> Result<Connection, Error> {
    Ok(Connection {
        engine: row.try_get("engine")?,
        kind: present(row.parsed("kind"))?,
        url: row.try_get("url")?,
        token: row.try_get("token")?,
        secret: row.try_get("secret")?,
        poll_seconds: row.try_get("poll_seconds")?,
    })
}
