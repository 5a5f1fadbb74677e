//! Accounts, tokens, invitations and the audit log to and from their messages.

use elomill_model::timestamp;
use elomill_proto::{Invalid, mirror_enum, v1};

use crate::{Account, AuditEntry, Invitation, Role, Token, TokenId};

mirror_enum!(pub encode_role, decode_role: Role = v1::Role, "role", [Worker, Developer, Admin]);

impl From<Account> for v1::Account {
    fn from(account: Account) -> Self {
        Self {
            name: account.name,
            role: encode_role(account.role),
            trusted: account.trusted,
            disabled: account.disabled,
            approver: account.approver,
            has_password: account.has_password,
            created_at: account.created_at.as_second(),
        }
    }
}

impl TryFrom<v1::Account> for Account {
    type Error = Invalid;

    fn try_from(account: v1::Account) -> Result<Self, Invalid> {
        Ok(Self {
            name: account.name,
            role: decode_role(account.role)?,
            trusted: account.trusted,
            disabled: account.disabled,
            approver: account.approver,
            has_password: account.has_password,
            created_at: timestamp(account.created_at)?,
        })
    }
}

impl From<Token> for v1::Token {
    fn from(token: Token) -> Self {
        Self {
            id: token.id.0,
            owner: token.owner,
            name: token.name,
            role: encode_role(token.role),
            created_at: token.created_at.as_second(),
        }
    }
}

impl TryFrom<v1::Token> for Token {
    type Error = Invalid;

    fn try_from(token: v1::Token) -> Result<Self, Invalid> {
        Ok(Self {
            id: TokenId(token.id),
            owner: token.owner,
            name: token.name,
            role: decode_role(token.role)?,
            created_at: timestamp(token.created_at)?,
        })
    }
}

impl From<Invitation> for v1::Invitation {
    fn from(invitation: Invitation) -> Self {
        Self {
            id: invitation.id,
            role: encode_role(invitation.role),
            trusted: invitation.trusted,
            account: invitation.account,
            invited_by: invitation.invited_by,
            expires_at: invitation.expires_at.as_second(),
            approver: invitation.approver,
            uses: invitation.uses,
        }
    }
}

impl TryFrom<v1::Invitation> for Invitation {
    type Error = Invalid;

    fn try_from(invitation: v1::Invitation) -> Result<Self, Invalid> {
        Ok(Self {
            id: invitation.id,
            role: decode_role(invitation.role)?,
            trusted: invitation.trusted,
            account: invitation.account,
            invited_by: invitation.invited_by,
            expires_at: timestamp(invitation.expires_at)?,
            approver: invitation.approver,
            uses: invitation.uses.max(1),
        })
    }
}

impl From<AuditEntry> for v1::AuditEntry {
    fn from(entry: AuditEntry) -> Self {
        Self {
            id: entry.id,
            at: entry.at.as_second(),
            actor: entry.actor,
            action: entry.action,
            detail: entry.detail,
        }
    }
}

impl TryFrom<v1::AuditEntry> for AuditEntry {
    type Error = Invalid;

    fn try_from(entry: v1::AuditEntry) -> Result<Self, Invalid> {
        Ok(Self {
            id: entry.id,
            at: timestamp(entry.at)?,
            action: entry.action,
            actor: entry.actor,
            detail: entry.detail,
        })
    }
}
