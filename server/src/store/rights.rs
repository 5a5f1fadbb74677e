//! What tokens and browser sessions allow, and the life of a session.

use std::collections::HashMap;

use elomill_proto::Digest;
use jiff::Timestamp;
use sqlx::{Row, sqlite::SqliteRow};

use super::audit_log::commit_as;
use super::codec::{Columns, present};
use super::{Store, StoredAccount, accounts};
use crate::access::{AccountId, Deed, Rights};
use crate::{Error, Role, TokenId};

/// A login beyond these ends the account's oldest session.
const SESSIONS_PER_ACCOUNT: u32 = 20;

impl Store {
    pub async fn rights(&self, hash: Digest) -> Result<Option<Rights>, Error> {
        let query = sqlx::query("SELECT * FROM rights WHERE sha256 = ?").bind(Vec::from(hash));
        let row = query.fetch_optional(&self.readers).await?;
        row.as_ref().map(rights).transpose()
    }

    pub async fn all_rights(&self) -> Result<HashMap<Digest, Rights>, Error> {
        let entry = |row: &SqliteRow| {
            let hash = Digest::try_from(row.try_get::<Vec<u8>, _>("sha256")?);
            Ok((hash.map_err(Error::damaged)?, rights(row)?))
        };
        let query = sqlx::query("SELECT * FROM rights");
        query
            .fetch_all(&self.readers)
            .await?
            .iter()
            .map(entry)
            .collect()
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
        deed: &Deed,
    ) -> Result<(), Error> {
        let mut db = self.begin().await?;
        accounts::confirm(&mut db, account).await?;
        sqlx::query(
            "INSERT INTO tokens (kind, sha256, account_id, expires_at) VALUES ('session', ?, ?, ?)",
        )
        .bind(Vec::from(hash))
        .bind(account.id.0)
        .bind(expires_at.as_second())
        .execute(&mut *db)
        .await?;
        sqlx::query(
            "DELETE FROM tokens WHERE id IN (
                 SELECT id FROM tokens WHERE account_id = ? AND kind = 'session'
                 ORDER BY id DESC LIMIT -1 OFFSET ?)",
        )
        .bind(account.id.0)
        .bind(SESSIONS_PER_ACCOUNT)
        .execute(&mut *db)
        .await?;
        commit_as(db, deed).await
    }

    pub async fn end_session(&self, id: TokenId, deed: &Deed) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query("DELETE FROM tokens WHERE id = ? AND kind = 'session'");
        query.bind(id.0).execute(&mut *db).await?;
        commit_as(db, deed).await
    }

    pub async fn expire_sessions_and_invitations(&self) -> Result<(), Error> {
        let sql = "DELETE FROM tokens WHERE expires_at <= unixepoch();
                   DELETE FROM invitations WHERE expires_at <= unixepoch()";
        sqlx::raw_sql(sql).execute(&self.writer).await?;
        Ok(())
    }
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
        expires_at: row.time("expires_at")?,
    })
}
