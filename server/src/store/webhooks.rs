//! Webhooks, and the messages that wait for them. A trigger queues a message in the transaction
//! that stores the verdict, so that none is lost.

use std::time::Duration;

use elomill_proto::TestId;
use sqlx::{Row, sqlite::SqliteRow};

use super::Store;
use super::audit_log::commit_as;
use super::codec::{Columns, present};
use crate::auth::{AuditEvent, random_bytes};
use crate::webhooks::{WebhookUrl, secret_of};
use crate::{Action, Error, Webhook, WebhookFormat};

/// A message that a webhook has yet to accept.
pub(crate) struct Delivery {
    pub id: i64,
    pub signing_key: Vec<u8>,
    pub webhook: i64,
    pub url: WebhookUrl,
    pub format: WebhookFormat,
    pub test: TestId,
    pub failures: u32,
}

impl Store {
    pub async fn webhooks(&self) -> Result<Vec<Webhook>, Error> {
        let query = sqlx::query(
            "SELECT *, (SELECT count(*) FROM deliveries WHERE webhook_id = webhooks.id) AS waiting
             FROM webhooks ORDER BY id",
        );
        let rows = query.fetch_all(&self.readers).await?;
        rows.iter().map(webhook).collect()
    }

    pub async fn add_webhook(
        &self,
        url: &str,
        format: WebhookFormat,
        by: &str,
    ) -> Result<Webhook, Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query(
            "INSERT INTO webhooks (url, format, signing_key) VALUES (?, ?, ?) RETURNING *, 0 AS waiting",
        );
        let query = query
            .bind(url)
            .bind(<&str>::from(format))
            .bind(random_bytes::<32>()?.to_vec());
        let added = webhook(&query.fetch_one(&mut *db).await?)?;
        let detail = format!("webhook {}: {format} to {}", added.id, added.host);
        commit_as(db, &AuditEvent::new(by, Action::AddWebhook, detail)).await?;
        Ok(added)
    }

    pub async fn remove_webhook(&self, id: i64, by: &str) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query("DELETE FROM webhooks WHERE id = ?").bind(id);
        if query.execute(&mut *db).await?.rows_affected() == 0 {
            return Err(Error::NoSuchWebhook(id));
        }
        let event = AuditEvent::new(by, Action::RemoveWebhook, format!("webhook {id}"));
        commit_as(db, &event).await
    }

    /// For each webhook, the oldest message that is due.
    pub async fn due_deliveries(&self) -> Result<Vec<Delivery>, Error> {
        let query = sqlx::query(
            "SELECT min(deliveries.id) AS id, webhook_id, url, format, signing_key, test_id, failures
             FROM deliveries JOIN webhooks ON webhooks.id = webhook_id
             WHERE due_at <= unixepoch() AND paused_until < unixepoch() GROUP BY webhook_id",
        );
        let delivery = |row: &SqliteRow| {
            Ok(Delivery {
                id: row.try_get("id")?,
                webhook: row.try_get("webhook_id")?,
                signing_key: row.try_get("signing_key")?,
                url: present(row.parsed("url"))?,
                format: present(row.parsed("format"))?,
                test: TestId(row.try_get("test_id")?),
                failures: row.try_get("failures")?,
            })
        };
        let rows = query.fetch_all(&self.readers).await?;
        rows.iter().map(delivery).collect()
    }

    /// Whether the same webhook has a later message waiting for another test of `series`.
    pub async fn has_later_delivery(
        &self,
        delivery: &Delivery,
        series: TestId,
    ) -> Result<bool, Error> {
        let query = sqlx::query_scalar(
            "SELECT count(*) > 0 FROM deliveries JOIN tests ON tests.id = test_id
             WHERE webhook_id = ? AND deliveries.id > ? AND series_id = ?",
        );
        let query = query
            .bind(delivery.webhook)
            .bind(delivery.id)
            .bind(series.0.cast_signed());
        Ok(query.fetch_one(&self.readers).await?)
    }

    /// Records an attempt. With no `retry`, the message is done with. A `pause` holds back all
    /// of the webhook's messages.
    pub async fn note_attempt(
        &self,
        delivery: &Delivery,
        error: Option<&str>,
        retry: Option<Duration>,
        pause: Option<Duration>,
    ) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query(
            "UPDATE webhooks
             SET last_error = ?, paused_until = coalesce(CAST(unixepoch('subsec') + ? AS INTEGER), 0)
             WHERE id = ?",
        );
        query
            .bind(error)
            .bind(pause.map(|pause| pause.as_secs_f64()))
            .bind(delivery.webhook)
            .execute(&mut *db)
            .await?;
        let query = match retry {
            None => sqlx::query("DELETE FROM deliveries WHERE id = ?"),
            Some(wait) => sqlx::query("UPDATE deliveries SET failures = failures + 1, due_at = unixepoch() + ? WHERE id = ?")
                .bind(wait.as_secs().cast_signed()),
        };
        query.bind(delivery.id).execute(&mut *db).await?;
        Ok(db.commit().await?)
    }
}

fn webhook(row: &SqliteRow) -> Result<Webhook, Error> {
    Ok(Webhook {
        id: row.try_get("id")?,
        host: present(row.parsed::<WebhookUrl>("url"))?.host().to_owned(),
        format: present(row.parsed("format"))?,
        created_at: present(row.time("created_at"))?,
        waiting: row.try_get("waiting")?,
        last_error: row.try_get("last_error")?,
        secret: secret_of(row.try_get("signing_key")?),
    })
}
