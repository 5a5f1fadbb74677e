//! What untrusted developers have uploaded, which counts against their quota.

use elomill_proto::Digest;

use super::Store;
use crate::Error;
use crate::auth::AccountId;

impl Store {
    pub async fn uploaded_bytes(&self, account: AccountId) -> Result<u64, Error> {
        let query =
            sqlx::query_scalar("SELECT coalesce(sum(bytes), 0) FROM uploads WHERE account_id = ?");
        Ok(query.bind(account.0).fetch_one(&self.readers).await?)
    }

    /// The same content counts once.
    pub async fn add_upload(&self, by: AccountId, hash: Digest, bytes: u64) -> Result<(), Error> {
        sqlx::query("REPLACE INTO uploads (account_id, sha256, bytes) VALUES (?, ?, ?)")
            .bind(by.0)
            .bind(Vec::from(hash))
            .bind(bytes.cast_signed())
            .execute(&self.writer)
            .await?;
        Ok(())
    }
}
