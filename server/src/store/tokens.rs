//! Tokens, which are stored only as hashes.

use elomill_proto::Digest;
use sqlx::Row;

use super::Store;
use super::codec::{Columns, present};
use crate::access::TokenId;
use crate::{Caller, Error, Role};

impl Store {
    pub async fn add_token(&self, token: &str, owner: &str, role: Role) -> Result<(), Error> {
        sqlx::query("INSERT INTO tokens (sha256, owner, role) VALUES (?, ?, ?)")
            .bind(Vec::from(Digest::of(token)))
            .bind(owner)
            .bind(<&str>::from(role))
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn caller(&self, token: &str) -> Result<Option<Caller>, Error> {
        let row = sqlx::query("SELECT id, owner, role FROM tokens WHERE sha256 = ?")
            .bind(Vec::from(Digest::of(token)))
            .fetch_optional(&self.readers)
            .await?;
        let Some(row) = row else { return Ok(None) };
        Ok(Some(Caller {
            token: TokenId(row.try_get("id")?),
            name: row.try_get("owner")?,
            role: present(row.parsed("role"))?,
        }))
    }
}
