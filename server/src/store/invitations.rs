//! Invitations, and the links that reset a password, which are invitations to an existing account.

use std::time::Duration;

use elomill_proto::{Digest, Invalid};
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::audit_log::commit_as;
use super::codec::{Columns, present};
use super::{Store, StoredAccount, accounts};
use crate::auth::{AccountId, AuditEvent};
use crate::internal::{AccountChange, Invite};
use crate::{Action, Caller, Error, Invitation, Role};

impl Store {
    pub async fn invitations(&self) -> Result<Vec<Invitation>, Error> {
        let query = sqlx::query("SELECT * FROM open_invitations ORDER BY id");
        let rows = query.fetch_all(&self.readers).await?;
        rows.iter().map(invitation).collect()
    }

    pub async fn find_invitation(&self, hash: Digest) -> Result<Invitation, Error> {
        find(&mut *self.readers.acquire().await?, hash).await
    }

    pub async fn add_invitation(
        &self,
        hash: Digest,
        invite: Invite,
        by: &Caller,
    ) -> Result<Invitation, Error> {
        let mut db = self.begin().await?;
        let made = insert(&mut db, hash, invite, None, Some(by.account())).await?;
        let trust = if made.trusted { "trusted" } else { "untrusted" };
        let uses = if made.uses > 1 {
            format!(", {} uses", made.uses)
        } else {
            String::new()
        };
        let detail = format!(
            "invitation {}: {}, {trust}{uses}",
            made.id,
            made.role_name()
        );
        commit_as(db, &AuditEvent::new(by.name(), Action::Invite, detail)).await?;
        Ok(made)
    }

    /// Withdraws the invitation for the first admin, and stores another if one is given.
    pub async fn replace_first_invitation(
        &self,
        next: Option<(Digest, Invite)>,
    ) -> Result<(), Error> {
        let mut db = self.begin().await?;
        withdraw_first(&mut db).await?;
        if let Some((hash, invite)) = next {
            insert(&mut db, hash, invite, None, None).await?;
        }
        Ok(db.commit().await?)
    }

    /// Clears the account's password, and stores the invitation that sets a new one.
    pub async fn reset_password(
        &self,
        name: &str,
        hash: Digest,
        lifetime: Duration,
        by: &Caller,
    ) -> Result<Invitation, Error> {
        let mut db = self.begin().await?;
        let StoredAccount { id, account, .. } = accounts::get(&mut db, name).await?;
        if account.disabled {
            return Err(Invalid::new("account", "it is disabled; enable it first").into());
        }
        accounts::set_password(&mut db, id, None).await?;
        let invite = Invite {
            role: account.role,
            trusted: account.trusted,
            approver: account.approver,
            uses: 1,
            lifetime,
        };
        let made = insert(&mut db, hash, invite, Some(id), Some(by.account())).await?;
        let event = AuditEvent::new(by.name(), Action::ResetPassword, account.name);
        commit_as(db, &event).await?;
        Ok(made)
    }

    pub async fn withdraw_invitation(&self, id: i64, event: &AuditEvent) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query("DELETE FROM invitations WHERE id = ?").bind(id);
        if query.execute(&mut *db).await?.rows_affected() == 0 {
            return Err(Error::NoSuchInvitation);
        }
        commit_as(db, event).await
    }

    /// Takes one of the invitation's uses. `name` is that of the new account, if it makes one.
    pub async fn accept_invitation(
        &self,
        hash: Digest,
        name: &str,
        password_hash: &str,
        event: &AuditEvent,
    ) -> Result<StoredAccount, Error> {
        let mut db = self.begin().await?;
        let invitation = find(&mut db, hash).await?;
        for sql in [
            "UPDATE invitations SET uses = uses - 1 WHERE id = ?",
            "DELETE FROM invitations WHERE id = ? AND uses = 0",
        ] {
            sqlx::query(sql)
                .bind(invitation.id)
                .execute(&mut *db)
                .await?;
        }
        let name = invitation.account.as_deref().unwrap_or(name);
        if invitation.account.is_none() {
            let id = accounts::insert(&mut db, name, invitation.role, invitation.trusted).await?;
            let change = AccountChange {
                approver: Some(invitation.approver),
                ..AccountChange::default()
            };
            accounts::update(&mut db, id, change).await?;
        }
        let id = accounts::get(&mut db, name).await?.id;
        accounts::set_password(&mut db, id, Some(password_hash)).await?;
        let account = accounts::get(&mut db, name).await?;
        if account.account.role == Role::Admin {
            withdraw_first(&mut db).await?;
        }
        commit_as(db, event).await?;
        Ok(account)
    }
}

async fn find(db: &mut SqliteConnection, hash: Digest) -> Result<Invitation, Error> {
    let query = sqlx::query("SELECT * FROM open_invitations WHERE sha256 = ?");
    let row = query.bind(Vec::from(hash)).fetch_optional(db).await?;
    invitation(&row.ok_or(Error::NoSuchInvitation)?)
}

async fn insert(
    db: &mut SqliteConnection,
    hash: Digest,
    invite: Invite,
    account: Option<AccountId>,
    invited_by: Option<AccountId>,
) -> Result<Invitation, Error> {
    sqlx::query(
        "INSERT INTO invitations (sha256, role, trusted, approver, uses, account_id, invited_by, expires_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, unixepoch() + ?)",
    )
    .bind(Vec::from(hash))
    .bind(<&str>::from(invite.role))
    .bind(invite.trusted).bind(invite.approver).bind(invite.uses)
    .bind(account.map(|id| id.0))
    .bind(invited_by.map(|id| id.0))
    .bind(invite.lifetime.as_secs().cast_signed())
    .execute(&mut *db)
    .await?;
    find(db, hash).await
}

/// Withdraws the invitation for the first admin.
async fn withdraw_first(db: &mut SqliteConnection) -> Result<(), Error> {
    let query = sqlx::query("DELETE FROM invitations WHERE invited_by IS NULL");
    query.execute(db).await?;
    Ok(())
}

fn invitation(row: &SqliteRow) -> Result<Invitation, Error> {
    Ok(Invitation {
        id: row.try_get("id")?,
        role: present(row.parsed("role"))?,
        trusted: row.try_get("trusted")?,
        approver: row.try_get("approver")?,
        uses: row.try_get("uses")?,
        account: row.try_get("account")?,
        invited_by: row.try_get("inviter")?,
        expires_at: present(row.time("expires_at"))?,
    })
}
