//! Links that make accounts, or give one a new password.

use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use elomill_proto::{Digest, Invalid};

use super::{Coordinator, Login};
use crate::auth::{AuditEvent, SecretKind, check_new_name};
use crate::{Action, Caller, Error, Invitation, Role, internal::Invite};

const DAY: Duration = Duration::from_hours(24);
const MAX_USES: u32 = 1000;
const LIFETIMES: RangeInclusive<Duration> = Duration::from_mins(1)..=DAY.saturating_mul(90);

/// An invitation with its code, which cannot be had again.
pub struct InvitationLink {
    /// What [`Coordinator::accept_invitation`] takes.
    pub code: String,
    /// What it is for.
    pub invitation: Invitation,
}

impl InvitationLink {
    /// The page at which it is accepted, below [`Coordinator::base_url`].
    pub fn path(&self) -> String {
        format!("/join/{}", self.code)
    }
}

impl Coordinator {
    /// Invites someone to make an account. For admins.
    #[doc(hidden)]
    pub async fn create_invitation(
        &self,
        caller: &Caller,
        mut invite: Invite,
    ) -> Result<InvitationLink, Error> {
        caller.require(Role::Admin)?;
        if !LIFETIMES.contains(&invite.lifetime) {
            let why = "an invitation lasts from a minute to 90 days";
            return Err(Invalid::new("lifetime", why).into());
        }
        if !(1..=MAX_USES).contains(&invite.uses) {
            return Err(Invalid::new(
                "uses",
                format!("an invitation makes from 1 to {MAX_USES} accounts"),
            )
            .into());
        }
        invite.trusted |= invite.role == Role::Admin;
        let code = SecretKind::Invitation.generate()?;
        let hash = Digest::of(&code);
        let invitation = self.0.store.add_invitation(hash, invite, caller).await?;
        Ok(InvitationLink { code, invitation })
    }

    /// Clears an account's password and ends its sessions. The link sets a new one. For admins.
    pub async fn reset_password(
        &self,
        caller: &Caller,
        name: &str,
    ) -> Result<InvitationLink, Error> {
        caller.require(Role::Admin)?;
        let code = SecretKind::Invitation.generate()?;
        let hash = Digest::of(&code);
        let invitation = self.0.store.reset_password(name, hash, DAY, caller).await?;
        self.apply_rights().await;
        Ok(InvitationLink { code, invitation })
    }

    /// The invitations that can still be used. For admins.
    pub async fn invitations(&self, caller: &Caller) -> Result<Vec<Invitation>, Error> {
        caller.require(Role::Admin)?;
        self.0.store.invitations().await
    }

    /// Makes an invitation useless. For admins.
    pub async fn withdraw_invitation(&self, caller: &Caller, id: i64) -> Result<(), Error> {
        caller.require(Role::Admin)?;
        let detail = format!("invitation {id}");
        let event = AuditEvent::new(caller.name(), Action::WithdrawInvitation, detail);
        self.0.store.withdraw_invitation(id, &event).await
    }

    /// What a code invites to, without using it up. A wrong code counts against `from`.
    pub async fn invitation(&self, code: &str, from: IpAddr) -> Result<Invitation, Error> {
        let throttle = &self.0.throttle;
        throttle.lock().charge(from, None, Instant::now())?;
        let invitation = self.0.store.find_invitation(Digest::of(code)).await?;
        throttle.lock().refund(from, None);
        Ok(invitation)
    }

    /// Makes the account, or sets its password, and logs in. A reset ignores `name`. After a bad
    /// name or password, the invitation can be tried again.
    pub async fn accept_invitation(
        &self,
        code: &str,
        name: &str,
        password: &str,
        from: IpAddr,
    ) -> Result<Login, Error> {
        let invitation = self.invitation(code, from).await?;
        let name = invitation.account.as_deref().unwrap_or(name.trim());
        if invitation.account.is_none() {
            check_new_name(name, invitation.role)?;
        }
        let hash = self.0.passwords.hash(password).await?;
        let detail = format!("invitation {}: {}", invitation.id, invitation.role_name());
        let event = AuditEvent::new(name, Action::AcceptInvitation, detail);
        let code = Digest::of(code);
        let account = self.0.store.accept_invitation(code, name, &hash, &event);
        self.start_session(&account.await?, from).await
    }

    /// Whether some admin can log in. Until then, the dashboard can say how to become one.
    pub async fn has_admin(&self) -> Result<bool, Error> {
        self.0.store.has_admin_login().await
    }

    /// The code that makes the first admin, if none can log in. Any earlier one stops working.
    pub(crate) async fn invite_first_admin(&self) -> Result<Option<InvitationLink>, Error> {
        let store = &self.0.store;
        if self.has_admin().await? {
            return store.replace_first_invitation(None).await.map(|()| None);
        }
        let code = SecretKind::Invitation.generate()?;
        let invite = Invite {
            role: Role::Admin,
            trusted: true,
            lifetime: DAY,
            approver: false,
            uses: 1,
        };
        let hash = Digest::of(&code);
        store.replace_first_invitation(Some((hash, invite))).await?;
        let invitation = store.find_invitation(hash).await?;
        Ok(Some(InvitationLink { code, invitation }))
    }
}
