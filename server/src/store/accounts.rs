//! Accounts.

use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::Store;
use super::audit_log::commit_as;
use super::codec::{Columns, present};
use crate::auth::{AccountId, AuditEvent};
use crate::{Account, Error, Role, internal::AccountChange};

/// An account with what only the coordinator sees.
pub(crate) struct StoredAccount {
    pub id: AccountId,
    pub password_hash: Option<String>,
    pub account: Account,
}

impl Store {
    pub async fn accounts(&self) -> Result<Vec<Account>, Error> {
        let query = sqlx::query("SELECT * FROM accounts WHERE NOT local ORDER BY name");
        let rows = query.fetch_all(&self.readers).await?;
        rows.iter().map(|row| Ok(stored(row)?.account)).collect()
    }

    pub async fn find_account(&self, name: &str) -> Result<Option<StoredAccount>, Error> {
        find(&mut *self.readers.acquire().await?, name).await
    }

    /// Whether some admin can log in.
    pub async fn has_admin_login(&self) -> Result<bool, Error> {
        let query = sqlx::query_scalar(
            "SELECT count(*) > 0 FROM accounts
             WHERE role = 'admin' AND NOT disabled AND password_hash IS NOT NULL",
        );
        Ok(query.fetch_one(&self.readers).await?)
    }

    /// Refuses a change that would leave no admin.
    pub async fn change_account(
        &self,
        name: &str,
        change: AccountChange,
        event: &AuditEvent,
    ) -> Result<Account, Error> {
        let mut db = self.begin().await?;
        let id = get(&mut db, name).await?.id;
        let had_admin = has_admin(&mut db).await?;
        update(&mut db, id, change).await?;
        if had_admin && !has_admin(&mut db).await? {
            return Err(Error::LastAdmin);
        }
        let account = get(&mut db, name).await?.account;
        withdraw_excess(&mut db, id, &account).await?;
        commit_as(db, event).await?;
        Ok(account)
    }

    /// Also ends the account's sessions. Fails if the password is no longer that of `account`.
    pub async fn replace_password(
        &self,
        account: &StoredAccount,
        hash: &str,
        event: &AuditEvent,
    ) -> Result<(), Error> {
        let mut db = self.begin().await?;
        confirm(&mut db, account).await?;
        set_password(&mut db, account.id, Some(hash)).await?;
        commit_as(db, event).await
    }
}

pub(super) async fn find(
    db: &mut SqliteConnection,
    name: &str,
) -> Result<Option<StoredAccount>, Error> {
    let query = sqlx::query("SELECT * FROM accounts WHERE name = ? AND NOT local").bind(name);
    let row = query.fetch_optional(db).await?;
    row.as_ref().map(stored).transpose()
}

pub(super) async fn get(db: &mut SqliteConnection, name: &str) -> Result<StoredAccount, Error> {
    let found = find(db, name).await?;
    found.ok_or_else(|| Error::NoSuchAccount(name.to_owned()))
}

/// Checks that a password, which took a while to verify, has not been replaced meanwhile.
pub(super) async fn confirm(db: &mut SqliteConnection, seen: &StoredAccount) -> Result<(), Error> {
    let now = get(db, &seen.account.name).await?;
    if now.password_hash == seen.password_hash && !now.account.disabled {
        Ok(())
    } else {
        Err(Error::WrongPassword)
    }
}

pub(super) async fn insert(
    db: &mut SqliteConnection,
    name: &str,
    role: Role,
    trusted: bool,
) -> Result<AccountId, Error> {
    let query = sqlx::query_scalar(
        "INSERT INTO accounts (name, role, trusted) VALUES (?, ?, ?)
         ON CONFLICT DO NOTHING RETURNING id",
    );
    let query = query.bind(name).bind(<&str>::from(role)).bind(trusted);
    let id = query.fetch_optional(db).await?.map(AccountId);
    id.ok_or_else(|| Error::NameTaken(name.to_owned()))
}

pub(super) async fn update(
    db: &mut SqliteConnection,
    id: AccountId,
    change: AccountChange,
) -> Result<(), Error> {
    sqlx::query(
        "UPDATE accounts SET role = coalesce(?, role), trusted = coalesce(?, trusted),
             disabled = coalesce(?, disabled), approver = coalesce(?, approver) WHERE id = ?",
    )
    .bind(change.role.map(<&str>::from))
    .bind(change.trusted)
    .bind(change.disabled)
    .bind(change.approver)
    .bind(id.0)
    .execute(db)
    .await?;
    Ok(())
}

/// Sets or clears the password, and ends the sessions and reset links that came before it.
pub(super) async fn set_password(
    db: &mut SqliteConnection,
    id: AccountId,
    hash: Option<&str>,
) -> Result<(), Error> {
    let query = sqlx::query("UPDATE accounts SET password_hash = ? WHERE id = ?");
    query.bind(hash).bind(id.0).execute(&mut *db).await?;
    end_sessions(db, id).await
}

async fn end_sessions(db: &mut SqliteConnection, id: AccountId) -> Result<(), Error> {
    for sql in [
        "DELETE FROM tokens WHERE account_id = ? AND kind = 'session'",
        "DELETE FROM invitations WHERE account_id = ?",
    ] {
        sqlx::query(sql).bind(id.0).execute(&mut *db).await?;
    }
    Ok(())
}

/// Takes from an account's tokens, sessions and invitations what it no longer has itself.
async fn withdraw_excess(
    db: &mut SqliteConnection,
    id: AccountId,
    account: &Account,
) -> Result<(), Error> {
    let roles = [Role::Developer, Role::Admin];
    for stronger in roles.into_iter().filter(|&role| role > account.role) {
        sqlx::query("UPDATE tokens SET role = ? WHERE account_id = ? AND role = ?")
            .bind(<&str>::from(account.role))
            .bind(id.0)
            .bind(<&str>::from(stronger))
            .execute(&mut *db)
            .await?;
    }
    if account.disabled || account.role < Role::Admin {
        let query = sqlx::query("DELETE FROM invitations WHERE invited_by = ?");
        query.bind(id.0).execute(&mut *db).await?;
    }
    if account.disabled {
        end_sessions(db, id).await?;
    }
    Ok(())
}

/// Whether some admin can get in, by a password or a token.
async fn has_admin(db: &mut SqliteConnection) -> Result<bool, Error> {
    let query = sqlx::query_scalar(
        "SELECT count(*) > 0 FROM accounts
         WHERE role = 'admin' AND NOT disabled AND NOT local AND (
             password_hash IS NOT NULL
             OR id IN (SELECT account_id FROM rights WHERE token_role = 'admin'))",
    );
    Ok(query.fetch_one(db).await?)
}

fn stored(row: &SqliteRow) -> Result<StoredAccount, Error> {
    let password_hash: Option<String> = row.try_get("password_hash")?;
    let role = present(row.parsed("role"))?;
    Ok(StoredAccount {
        id: AccountId(row.try_get("id")?),
        account: Account {
            name: row.try_get("name")?,
            role,
            trusted: role == Role::Admin || row.try_get("trusted")?,
            disabled: row.try_get("disabled")?,
            approver: role == Role::Developer && row.try_get("approver")?,
            has_password: password_hash.is_some(),
            created_at: present(row.time("created_at"))?,
        },
        password_hash,
    })
}
