//! The service for accounts, tokens, invitations and the audit log.

use std::time::Duration;

use elomill_proto::v1::{self, accounts_server::Accounts};
use tonic::{Request, Response};

use super::{Reply, Service, done, messages, reply};
use crate::{
    InvitationLink, TokenId, decode_role,
    internal::{AccountChange, Invite},
};

#[tonic::async_trait]
impl<const W: bool> Accounts for Service<W> {
    async fn list_accounts(&self, request: Request<v1::Done>) -> Reply<v1::ListAccountsReply> {
        let (caller, _) = self.open(request).await?;
        let accounts = messages(self.0.accounts(&caller).await?);
        Ok(Response::new(v1::ListAccountsReply { accounts }))
    }

    async fn change_account(
        &self,
        request: Request<v1::ChangeAccountRequest>,
    ) -> Reply<v1::Account> {
        let (caller, request) = self.open(request).await?;
        let change = AccountChange {
            role: request.role.map(decode_role).transpose()?,
            trusted: request.trusted,
            disabled: request.disabled,
            approver: request.approver,
        };
        let changed = self.0.update_account(&caller, &request.name, change);
        reply(changed.await)
    }

    async fn reset_password(
        &self,
        request: Request<v1::ResetPasswordRequest>,
    ) -> Reply<v1::InvitationLink> {
        let (caller, request) = self.open(request).await?;
        let link = self.0.reset_password(&caller, &request.name);
        Ok(self.invitation_link(link.await?))
    }

    async fn invite(&self, request: Request<v1::InviteRequest>) -> Reply<v1::InvitationLink> {
        let (caller, request) = self.open(request).await?;
        let invite = Invite {
            role: decode_role(request.role)?,
            trusted: request.trusted,
            lifetime: Duration::from_secs(request.lifetime_seconds),
            approver: request.approver,
            uses: request.uses.max(1),
        };
        Ok(self.invitation_link(self.0.create_invitation(&caller, invite).await?))
    }

    async fn list_invitations(
        &self,
        request: Request<v1::Done>,
    ) -> Reply<v1::ListInvitationsReply> {
        let (caller, _) = self.open(request).await?;
        let invitations = messages(self.0.invitations(&caller).await?);
        Ok(Response::new(v1::ListInvitationsReply { invitations }))
    }

    async fn withdraw_invitation(&self, request: Request<v1::IdRequest>) -> Reply<v1::Done> {
        let (caller, request) = self.open(request).await?;
        done(self.0.withdraw_invitation(&caller, request.id).await)
    }

    async fn list_tokens(&self, request: Request<v1::Done>) -> Reply<v1::ListTokensReply> {
        let (caller, _) = self.open(request).await?;
        let tokens = messages(self.0.tokens(&caller).await?);
        Ok(Response::new(v1::ListTokensReply { tokens }))
    }

    async fn create_token(
        &self,
        request: Request<v1::CreateTokenRequest>,
    ) -> Reply<v1::CreateTokenReply> {
        let (caller, request) = self.open(request).await?;
        let (owner, role) = (request.owner.as_deref(), decode_role(request.role)?);
        let made = self.0.create_token(&caller, owner, &request.name, role);
        let (TokenId(id), secret) = made.await?;
        Ok(Response::new(v1::CreateTokenReply { id, secret }))
    }

    async fn revoke_token(&self, request: Request<v1::IdRequest>) -> Reply<v1::Token> {
        let (caller, request) = self.open(request).await?;
        reply(self.0.revoke_token(&caller, TokenId(request.id)).await)
    }

    async fn read_audit_log(
        &self,
        request: Request<v1::ReadAuditLogRequest>,
    ) -> Reply<v1::ReadAuditLogReply> {
        let (caller, request) = self.open(request).await?;
        let page = self.0.audit_log(&caller, request.before, request.limit);
        let entries = messages(page.await?);
        Ok(Response::new(v1::ReadAuditLogReply { entries }))
    }
}

impl<const W: bool> Service<W> {
    fn invitation_link(&self, link: InvitationLink) -> Response<v1::InvitationLink> {
        Response::new(v1::InvitationLink {
            base_url: self.0.base_url(),
            path: link.path(),
            invitation: Some(link.invitation.into()),
        })
    }
}
