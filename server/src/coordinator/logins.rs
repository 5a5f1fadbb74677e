//! Passwords and browser sessions.

use std::net::IpAddr;
use std::time::{Duration, Instant};

use elomill_proto::Digest;
use jiff::Timestamp;

use super::Coordinator;
use crate::auth::{AuditEvent, SecretKind};
use crate::store::StoredAccount;
use crate::{Action, Caller, Error};

/// How long a browser session lasts.
pub const SESSION_LIFETIME: Duration = Duration::from_hours(30 * 24);
/// Stands in the audit log for an unknown name, because that may be a password typed into the wrong
/// field.
const UNKNOWN_ACTOR: &str = "(unknown)";

/// A new browser session.
pub struct Login {
    /// What the cookie holds, and [`Coordinator::session`] takes.
    pub secret: String,
    /// Whose it is.
    pub caller: Caller,
}

impl Coordinator {
    /// Starts a session. An unknown name, a disabled account and a wrong password look the same.
    pub async fn log_in(&self, name: &str, password: &str, from: IpAddr) -> Result<Login, Error> {
        let account = self.check_password(name.trim(), password, from).await?;
        self.start_session(&account, from).await
    }

    /// Starts a session of whoever can read the data directory, and uses up their ticket. A wrong
    /// one counts against `from`.
    pub async fn redeem_ticket(&self, ticket: &str, from: IpAddr) -> Result<Login, Error> {
        let (throttle, store) = (&self.0.throttle, &self.0.store);
        throttle.lock().charge(from, None, Instant::now())?;
        let secret = SecretKind::Session.generate()?;
        let (hash, expiry) = (Digest::of(&secret), Timestamp::now() + SESSION_LIFETIME);
        let redeemed = store.redeem_ticket(Digest::of(ticket), hash, expiry, origin(from));
        redeemed.await?;
        throttle.lock().refund(from, None);
        self.open_session(secret).await
    }

    /// Ends the caller's session.
    pub async fn log_out(&self, caller: &Caller) -> Result<(), Error> {
        if !caller.is_session() {
            return Err(Error::Forbidden("a token is revoked, not logged out"));
        }
        let event = AuditEvent::new(caller.name(), Action::LogOut, "");
        self.0.store.end_session(caller.token(), &event).await?;
        self.apply_rights().await;
        Ok(())
    }

    /// Changes the caller's password. All of the account's sessions end, and a new one starts.
    pub async fn change_password(
        &self,
        caller: &Caller,
        current: &str,
        new: &str,
        from: IpAddr,
    ) -> Result<Login, Error> {
        caller.require_person()?;
        let mut account = self.check_password(caller.name(), current, from).await?;
        let hash = self.0.passwords.hash(new).await?;
        let event = AuditEvent::new(caller.name(), Action::ChangePassword, origin(from));
        let store = &self.0.store;
        store.replace_password(&account, &hash, &event).await?;
        account.password_hash = Some(hash);
        self.start_session(&account, from).await
    }

    pub(super) async fn start_session(
        &self,
        account: &StoredAccount,
        from: IpAddr,
    ) -> Result<Login, Error> {
        let secret = SecretKind::Session.generate()?;
        let (hash, expiry) = (Digest::of(&secret), Timestamp::now() + SESSION_LIFETIME);
        let event = AuditEvent::new(&account.account.name, Action::LogIn, origin(from));
        let store = &self.0.store;
        store.add_session(account, hash, expiry, &event).await?;
        self.open_session(secret).await
    }

    async fn open_session(&self, secret: String) -> Result<Login, Error> {
        self.apply_rights().await;
        let caller = self.session(&secret).await?.ok_or(Error::AccessChanged)?;
        Ok(Login { secret, caller })
    }

    async fn check_password(
        &self,
        name: &str,
        password: &str,
        from: IpAddr,
    ) -> Result<StoredAccount, Error> {
        self.0
            .throttle
            .lock()
            .charge(from, Some(name), Instant::now())?;
        let found = self.0.store.find_account(name).await?;
        let enabled = found.as_ref().filter(|found| !found.account.disabled);
        let hash = enabled.and_then(|found| found.password_hash.clone());
        match (self.0.passwords.verify(password, hash).await?, found) {
            (true, Some(account)) => {
                self.0.throttle.lock().refund(from, Some(name));
                Ok(account)
            }
            (_, found) => {
                let name = found.as_ref().map(|found| found.account.name.as_str());
                let actor = name.unwrap_or(UNKNOWN_ACTOR);
                let event = AuditEvent::new(actor, Action::FailLogin, origin(from));
                self.0.store.log(&event).await?;
                Err(Error::WrongPassword)
            }
        }
    }
}

fn origin(address: IpAddr) -> String {
    format!("from {address}")
}
