//! Tokens, which are stored only as hashes. A revoked one stays, since its workers refer to it.

use elomill_proto::{Digest, Invalid};
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::audit_log::commit_as;
use super::codec::{Columns, present};
use super::database::Transaction;
use super::{Store, accounts};
use crate::auth::{AccountId, AuditEvent};
use crate::{Action, Error, Role, Token, TokenId, internal::AccountChange};

const TOKENS_PER_ACCOUNT: u32 = 100;

/// A token to store.
pub(crate) struct NewToken<'a> {
    pub hash: Digest,
    pub owner: &'a str,
    pub name: &'a str,
    pub role: Role,
}

impl Store {
    /// The tokens of one account, or of all but the local one.
    pub async fn tokens(&self, account: Option<AccountId>) -> Result<Vec<Token>, Error> {
        let rows = sqlx::query(
            "SELECT tokens.*, accounts.name AS owner
             FROM tokens JOIN accounts ON accounts.id = account_id
             WHERE kind = 'token' AND revoked_at IS NULL AND NOT local
                 AND account_id = coalesce(?, account_id)
             ORDER BY tokens.id",
        );
        let rows = rows.bind(account.map(|id| id.0));
        let rows = rows.fetch_all(&self.readers).await?;
        rows.iter().map(token).collect()
    }

    /// Gives an account another token, at the request of `actor`.
    pub async fn add_token(&self, token: &NewToken<'_>, actor: &str) -> Result<TokenId, Error> {
        let mut db = self.begin().await?;
        let owner = accounts::get(&mut db, token.owner).await?;
        token.check_fits(owner.account.role, owner.account.disabled)?;
        let query = sqlx::query_scalar(
            "SELECT count(*) FROM tokens WHERE account_id = ? AND kind = 'token' AND revoked_at IS NULL",
        );
        let count: u32 = query.bind(owner.id.0).fetch_one(&mut *db).await?;
        if count >= TOKENS_PER_ACCOUNT {
            return Err(Error::OverLimit(format!(
                "an account may have {TOKENS_PER_ACCOUNT} tokens; revoke one first"
            )));
        }
        finish(db, owner.id, token, actor).await
    }

    /// Stores a token of the operator's. Its account is made if there is none, and is promoted if
    /// it is only a name for tokens and nobody's login.
    pub async fn add_operator_token(
        &self,
        token: &NewToken<'_>,
        trusted: bool,
        actor: &str,
    ) -> Result<TokenId, Error> {
        let mut db = self.begin().await?;
        let Some(owner) = accounts::find(&mut db, token.owner).await? else {
            let id = accounts::insert(&mut db, token.owner, token.role, trusted).await?;
            return finish(db, id, token, actor).await;
        };
        let mut account = owner.account;
        if account.trusted && !trusted {
            let why = format!("{} is trusted; name another owner", account.name);
            return Err(Invalid::new("owner", why).into());
        }
        if account.role < token.role && !account.has_password {
            account.role = token.role;
            let promotion = AccountChange {
                role: Some(token.role),
                ..AccountChange::default()
            };
            accounts::update(&mut db, owner.id, promotion).await?;
        }
        token.check_fits(account.role, account.disabled)?;
        finish(db, owner.id, token, actor).await
    }

    /// Stores the token of whoever can read the data directory, in place of any earlier one.
    pub async fn replace_local_token(&self, hash: Digest, owner: &str) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let sql = "UPDATE tokens SET revoked_at = unixepoch()
                   WHERE revoked_at IS NULL AND account_id IN (SELECT id FROM accounts WHERE local)";
        sqlx::query(sql).execute(&mut *db).await?;
        let query = sqlx::query_scalar(
            "INSERT INTO accounts (name, role, trusted, local) VALUES (?, 'admin', TRUE, TRUE)
             ON CONFLICT DO UPDATE SET local = TRUE RETURNING id",
        );
        let account = AccountId(query.bind(owner).fetch_one(&mut *db).await?);
        let token = NewToken {
            hash,
            owner,
            name: "local.token",
            role: Role::Admin,
        };
        insert(&mut db, account, &token).await?;
        Ok(db.commit().await?)
    }

    pub async fn revoke_token(&self, id: TokenId, event: &AuditEvent) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query("UPDATE tokens SET revoked_at = unixepoch() WHERE id = ?");
        query.bind(id.0).execute(&mut *db).await?;
        commit_as(db, event).await
    }
}

impl NewToken<'_> {
    fn check_fits(&self, account_role: Role, disabled: bool) -> Result<(), Invalid> {
        let owner = self.owner;
        let why = if disabled {
            format!("{owner} is disabled; `elomill account set {owner} --enabled` changes that")
        } else if self.role > account_role {
            format!(
                "{owner} is only a {account_role}; `elomill account set {owner} --role {}` changes that",
                self.role
            )
        } else {
            return Ok(());
        };
        Err(Invalid::new("owner", why))
    }
}

async fn finish(
    mut db: Transaction,
    account: AccountId,
    token: &NewToken<'_>,
    actor: &str,
) -> Result<TokenId, Error> {
    let id = insert(&mut db, account, token).await?;
    let detail = format!("token {} of {}: {}", id.0, token.owner, token.role);
    commit_as(db, &AuditEvent::new(actor, Action::CreateToken, detail)).await?;
    Ok(id)
}

async fn insert(
    db: &mut SqliteConnection,
    account: AccountId,
    token: &NewToken<'_>,
) -> Result<TokenId, Error> {
    let query = sqlx::query_scalar(
        "INSERT INTO tokens (kind, sha256, account_id, name, role) VALUES ('token', ?, ?, ?, ?)
         RETURNING id",
    )
    .bind(Vec::from(token.hash))
    .bind(account.0)
    .bind(token.name)
    .bind(<&str>::from(token.role));
    Ok(TokenId(query.fetch_one(db).await?))
}

fn token(row: &SqliteRow) -> Result<Token, Error> {
    Ok(Token {
        id: TokenId(row.try_get("id")?),
        owner: row.try_get("owner")?,
        name: row.try_get("name")?,
        role: present(row.parsed("role"))?,
        created_at: present(row.time("created_at"))?,
    })
}
