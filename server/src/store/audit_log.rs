//! The audit log, and the transactions that end with a line in it.

use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::codec::{Columns, present};
use super::database::{Store, Transaction};
use crate::auth::AuditEvent;
use crate::{AuditEntry, Error};

impl Store {
    /// Logs an act that changes nothing else.
    pub async fn log(&self, event: &AuditEvent) -> Result<(), Error> {
        commit_as(self.begin().await?, event).await
    }

    pub async fn audit_entries(
        &self,
        before: Option<i64>,
        limit: u32,
    ) -> Result<Vec<AuditEntry>, Error> {
        let rows = sqlx::query("SELECT * FROM audit_log WHERE id < ? ORDER BY id DESC LIMIT ?")
            .bind(before.unwrap_or(i64::MAX))
            .bind(limit)
            .fetch_all(&self.readers)
            .await?;
        rows.iter().map(entry).collect()
    }
}

/// Stores the transaction's changes together with the line that accounts for them.
pub(super) async fn commit_as(mut db: Transaction, event: &AuditEvent) -> Result<(), Error> {
    append(&mut db, event).await?;
    Ok(db.commit().await?)
}

pub(super) async fn append(db: &mut SqliteConnection, event: &AuditEvent) -> sqlx::Result<()> {
    sqlx::query("INSERT INTO audit_log (actor, action, detail) VALUES (?, ?, ?)")
        .bind(&event.actor)
        .bind(<&str>::from(event.action))
        .bind(&event.detail)
        .execute(db)
        .await?;
    Ok(())
}

fn entry(row: &SqliteRow) -> Result<AuditEntry, Error> {
    Ok(AuditEntry {
        id: row.try_get("id")?,
        at: present(row.time("at"))?,
        actor: row.try_get("actor")?,
        action: row.try_get("action")?,
        detail: row.try_get("detail")?,
    })
}
