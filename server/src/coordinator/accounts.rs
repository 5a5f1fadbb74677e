//! Managing accounts and tokens, and reading the audit log.

use elomill_proto::{Digest, Invalid};

use super::Coordinator;
use crate::auth::{AuditEvent, SecretKind, is_local, label};
use crate::store::NewToken;
use crate::{
    Account, Action, AuditEntry, Caller, Error, Role, Token, TokenId, internal::AccountChange,
};

const MAX_ENTRIES_PER_PAGE: u32 = 500;

impl Coordinator {
    /// All accounts, by name. For admins.
    pub async fn accounts(&self, caller: &Caller) -> Result<Vec<Account>, Error> {
        caller.require(Role::Admin)?;
        self.0.store.accounts().await
    }

    /// Changes an account's role, trust or state, with effect at once. For admins.
    #[doc(hidden)]
    pub async fn update_account(
        &self,
        caller: &Caller,
        name: &str,
        change: AccountChange,
    ) -> Result<Account, Error> {
        caller.require(Role::Admin)?;
        if change == AccountChange::default() {
            return Err(Invalid::new("change", "it names nothing to change").into());
        }
        let detail = format!("{name}: {}", change.describe());
        let event = AuditEvent::new(caller.name(), Action::ChangeAccount, detail);
        let account = self.0.store.change_account(name, change, &event).await?;
        self.apply_rights().await;
        Ok(account)
    }

    /// Everyone's tokens for an admin, and their own for anyone else.
    pub async fn tokens(&self, caller: &Caller) -> Result<Vec<Token>, Error> {
        caller.require_person()?;
        let only = (caller.role() < Role::Admin).then(|| caller.account());
        self.0.store.tokens(only).await
    }

    /// Makes a token for the caller, or as an admin for `owner`. Its secret cannot be had again.
    pub async fn create_token(
        &self,
        caller: &Caller,
        owner: Option<&str>,
        name: &str,
        role: Role,
    ) -> Result<(TokenId, String), Error> {
        caller.require_person()?;
        let owner = owner.unwrap_or(caller.name());
        if !owner.eq_ignore_ascii_case(caller.name()) {
            caller.require(Role::Admin)?;
        }
        if role > caller.role() {
            return Err(Error::Forbidden(
                "a token cannot be stronger than its maker",
            ));
        }
        if is_local(owner) {
            return Err(Invalid::new("owner", "name the account that the token is for").into());
        }
        let secret = SecretKind::Token.generate()?;
        let token = NewToken {
            hash: Digest::of(&secret),
            owner,
            name: &label("token name", name)?,
            role,
        };
        Ok((self.0.store.add_token(&token, caller.name()).await?, secret))
    }

    /// Revokes one of [`Self::tokens`] that is no stronger than the caller, and ends its streams.
    pub async fn revoke_token(&self, caller: &Caller, id: TokenId) -> Result<Token, Error> {
        let mut tokens = self.tokens(caller).await?.into_iter();
        let token = tokens.find(|token| token.id == id);
        let token = token.ok_or(Error::NoSuchToken(id.0))?;
        caller.require(token.role)?;
        let detail = format!("token {} of {}", id.0, token.owner);
        let event = AuditEvent::new(caller.name(), Action::RevokeToken, detail);
        self.0.store.revoke_token(id, &event).await?;
        self.apply_rights().await;
        Ok(token)
    }

    /// The newest entries of the audit log, or the newest of those `before` one. For admins.
    pub async fn audit_log(
        &self,
        caller: &Caller,
        before: Option<i64>,
        limit: u32,
    ) -> Result<Vec<AuditEntry>, Error> {
        caller.require(Role::Admin)?;
        let limit = limit.min(MAX_ENTRIES_PER_PAGE);
        self.0.store.audit_entries(before, limit).await
    }
}
