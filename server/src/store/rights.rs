//! What tokens and browser sessions allow, and the life of a session.

use std::collections::HashMap;

use elomill_proto::Digest;
use jiff::Timestamp;
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::audit_log::commit_as;
use super::codec::{Columns, present};
use super::{Store, StoredAccount, accounts};
use crate::auth::{AccountId, AuditEvent, Rights};
use crate::{Action, Error, Role, TokenId};

/// A login beyond these ends the account's oldest session.
const SESSIONS_PER_ACCOUNT: u32 = 20;

impl Store {
    pub async fn rights(&self, hash: Digest) -> Result<Option<Rights>, Error> {
        let query = sqlx::query("SELECT * FROM rights WHERE sha256 = ?").bind(Vec::from(hash));
        let row = query.fetch_optional(&self.readers).await?;
        row.as_ref().map(rights).transpose()
    }

    pub async fn all_rights(&self) -> Result<HashMap<Digest, Rights>, Error> {
        let entry = |row: &SqliteRow| Ok((row.sha256()?, rights(row)?));
        let query = sqlx::query("SELECT * FROM rights");
        let rows = query.fetch_all(&self.readers).await?;
        rows.iter().map(entry).collect()
    }

    /// A number that changes whenever any process changes or ends someone's rights.
    pub async fn rights_version(&self) -> Result<i64, Error> {
        let query = sqlx::query_scalar("SELECT number FROM rights_version");
        Ok(query.fetch_one(&self.readers).await?)
    }

    /// Fails if the password is no longer that of `account`.
    pub async fn add_session(
        &self,
        account: &StoredAccount,
        hash: Digest,
        expires_at: Timestamp,
        event: &AuditEvent,
    ) -> Result<(), Error> {
        let mut db = self.begin().await?;
        accounts::confirm(&mut db, account).await?;
        insert_session(&mut db, account.id, hash, expires_at).await?;
        commit_as(db, event).await
    }

    pub async fn add_ticket(&self, hash: Digest, expires_at: Timestamp) -> Result<(), Error> {
        let query = sqlx::query("INSERT INTO tickets (sha256, expires_at) VALUES (?, ?)");
        let query = query.bind(Vec::from(hash)).bind(expires_at.as_second());
        query.execute(&self.writer).await?;
        Ok(())
    }

    /// Trades a ticket for a session of the account that holds the data directory's token.
    pub async fn redeem_ticket(
        &self,
        ticket: Digest,
        session: Digest,
        expires_at: Timestamp,
        detail: String,
    ) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query =
            sqlx::query("DELETE FROM tickets WHERE sha256 = ? AND expires_at > unixepoch()");
        let deleted = query.bind(Vec::from(ticket)).execute(&mut *db).await?;
        if deleted.rows_affected() == 0 {
            return Err(Error::NoSuchTicket);
        }
        let query = sqlx::query_as(
            "SELECT account_id, owner FROM rights JOIN accounts ON accounts.id = account_id
             WHERE local LIMIT 1",
        );
        let (account, name): (i64, String) = query.fetch_one(&mut *db).await?;
        insert_session(&mut db, AccountId(account), session, expires_at).await?;
        commit_as(db, &AuditEvent::new(&name, Action::LogIn, detail)).await
    }

    pub async fn end_session(&self, id: TokenId, event: &AuditEvent) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query("DELETE FROM tokens WHERE id = ? AND kind = 'session'");
        query.bind(id.0).execute(&mut *db).await?;
        commit_as(db, event).await
    }

    pub async fn expire_sessions_and_invitations(&self) -> Result<(), Error> {
        let sql = "DELETE FROM tokens WHERE expires_at <= unixepoch();
                   DELETE FROM tickets WHERE expires_at <= unixepoch();
                   DELETE FROM invitations WHERE expires_at <= unixepoch()";
        sqlx::raw_sql(sql).execute(&self.writer).await?;
        Ok(())
    }
}

async fn insert_session(
    db: &mut SqliteConnection,
    account: AccountId,
    hash: Digest,
    expires_at: Timestamp,
) -> Result<(), Error> {
    sqlx::query(
        "INSERT INTO tokens (kind, sha256, account_id, expires_at) VALUES ('session', ?, ?, ?)",
    )
    .bind(Vec::from(hash))
    .bind(account.0)
    .bind(expires_at.as_second())
    .execute(&mut *db)
    .await?;
    sqlx::query(
        "DELETE FROM tokens WHERE id IN (
                 SELECT id FROM tokens WHERE account_id = ? AND kind = 'session'
                 ORDER BY id DESC LIMIT -1 OFFSET ?)",
    )
    .bind(account.0)
    .bind(SESSIONS_PER_ACCOUNT)
    .execute(&mut *db)
    .await?;
    Ok(())
}

fn rights(row: &SqliteRow) -> Result<Rights, Error> {
    let ceiling: Role = present(row.parsed("account_role"))?;
    let own: Option<Role> = row.parsed("token_role")?;
    Ok(Rights {
        token: TokenId(row.try_get("id")?),
        account: AccountId(row.try_get("account_id")?),
        name: row.try_get("owner")?,
        role: own.map_or(ceiling, |role| role.min(ceiling)),
        trusted: ceiling == Role::Admin || row.try_get("trusted")?,
        approver: row.try_get("approver")?,
        expires_at: row.time("expires_at")?,
    })
}
