//! What each account's form for a new test starts with.

use std::collections::BTreeMap;

use super::Store;
use crate::Error;
use crate::auth::AccountId;

impl Store {
    pub async fn last_used(&self, account: AccountId) -> Result<BTreeMap<String, String>, Error> {
        let query = sqlx::query_scalar("SELECT fields FROM last_used WHERE account_id = ?");
        let json: Option<String> = query.bind(account.0).fetch_optional(&self.readers).await?;
        serde_json::from_str(json.as_deref().unwrap_or("{}")).map_err(Error::damaged)
    }

    pub async fn set_last_used(
        &self,
        account: AccountId,
        fields: &BTreeMap<&str, &str>,
    ) -> Result<(), Error> {
        let query = sqlx::query("REPLACE INTO last_used (account_id, fields) VALUES (?, ?)");
        let query = query
            .bind(account.0)
            .bind(serde_json::json!(fields).to_string());
        query.execute(&self.writer).await?;
        Ok(())
    }
}
