//! The holder of a token or browser session.

use std::sync::Arc;

use elomill_proto::Digest;
use futures_util::{Stream, StreamExt, stream};
use jiff::Timestamp;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::{AccountId, TokenId};
use crate::{Error, Role};

/// How many of each [`SlotKind`] one token may have. A whole fleet may share a trusted token.
const TRUSTED_SLOTS: usize = 32_768;
const UNTRUSTED_SLOTS: usize = 256;

/// What the database says about a token or session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rights {
    pub token: TokenId,
    pub account: AccountId,
    pub name: String,
    pub role: Role,
    pub trusted: bool,
    pub approver: bool,
    /// Only browser sessions expire.
    pub expires_at: Option<Timestamp>,
}

/// What a caller keeps open. Each is counted apart, so that a token's workers cannot use up the
/// slots that their downloads need.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SlotKind {
    Worker,
    Stream,
}

/// Someone who has shown a valid token or session. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Caller(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    rights: Rights,
    csrf_secret: Option<String>,
    invalidated: CancellationToken,
    workers: Arc<Semaphore>,
    streams: Arc<Semaphore>,
}

/// The right to keep one stream open, until this is dropped.
#[derive(Debug)]
pub struct Slot {
    _permit: OwnedSemaphorePermit,
    invalidated: CancellationToken,
}

impl Caller {
    pub(crate) fn new(rights: Rights, secret: &str) -> Self {
        let slots = if rights.trusted {
            TRUSTED_SLOTS
        } else {
            UNTRUSTED_SLOTS
        };
        // Derived from the session's secret, so that it need not be stored. The hash does not
        // reveal that secret.
        let csrf_secret = || Digest::of(format!("csrf {secret}")).to_string();
        Self(Arc::new(Shared {
            csrf_secret: rights.expires_at.is_some().then(csrf_secret),
            rights,
            invalidated: CancellationToken::new(),
            workers: Arc::new(Semaphore::new(slots)),
            streams: Arc::new(Semaphore::new(slots)),
        }))
    }

    /// The name of the account.
    pub fn name(&self) -> &str {
        &self.0.rights.name
    }

    /// The role of the token, or of a session's account.
    pub fn role(&self) -> Role {
        self.0.rights.role
    }

    /// Whether this caller's tests run without approval.
    pub fn is_trusted(&self) -> bool {
        self.0.rights.trusted
    }

    /// Whether this is whoever can read the data directory, who has no password.
    pub fn is_local(&self) -> bool {
        super::is_local(self.name())
    }

    /// Whether this caller may approve and manage everyone's tests. Internal to Elomill.
    #[doc(hidden)]
    pub fn is_approver(&self) -> bool {
        self.role() == Role::Admin || (self.role() == Role::Developer && self.0.rights.approver)
    }

    pub(crate) fn require_approver(&self) -> Result<(), Error> {
        if !self.is_approver() {
            return Err(Error::Forbidden(
                "this needs an approver's or an admin's token",
            ));
        }
        self.require(Role::Developer)
    }

    /// Whether this caller may stop, resume and change the tests of `author`.
    pub fn may_manage(&self, author: &str) -> bool {
        self.require_author(author).is_ok()
    }

    /// What the forms of a browser session must carry. A token has none.
    pub fn csrf_secret(&self) -> Option<&str> {
        self.0.csrf_secret.as_deref()
    }

    /// Checks the secret that a form came with. A token needs none, as no browser sends it unasked.
    pub fn check_csrf(&self, presented: &str) -> Result<(), Error> {
        match self.csrf_secret() {
            // Comparing hashes prevents a timing attack on the secret.
            Some(secret) if Digest::of(secret) != Digest::of(presented) => Err(Error::Forbidden(
                "the form is not from this session; load the page again",
            )),
            _ => Ok(()),
        }
    }

    /// Checks that the caller has this role or a higher one, and that its rights have not changed
    /// since.
    pub(crate) fn require(&self, role: Role) -> Result<(), Error> {
        match role {
            _ if self.0.invalidated.is_cancelled() => Err(Error::AccessChanged),
            _ if self.role() >= role => Ok(()),
            Role::Admin => Err(Error::Forbidden("this needs an admin's token")),
            _ => Err(Error::Forbidden("this needs a developer's token")),
        }
    }

    /// Checks that the caller may manage a test of this author.
    pub(crate) fn require_author(&self, author: &str) -> Result<(), Error> {
        self.require(Role::Developer)?;
        if self.is_approver() || self.name() == author {
            Ok(())
        } else {
            Err(Error::Forbidden(
                "only the test's author, an approver or an admin can do this",
            ))
        }
    }

    /// Checks that the caller may look after its own account, which a worker's token may not.
    pub(crate) fn require_person(&self) -> Result<(), Error> {
        self.require(if self.is_session() {
            Role::Worker
        } else {
            Role::Developer
        })
    }

    pub(crate) fn is_session(&self) -> bool {
        self.0.rights.expires_at.is_some()
    }

    pub(crate) fn token(&self) -> TokenId {
        self.0.rights.token
    }

    pub(crate) fn account(&self) -> AccountId {
        self.0.rights.account
    }

    pub(crate) fn take_slot(&self, kind: SlotKind) -> Result<Slot, Error> {
        let (slots, what) = match kind {
            SlotKind::Worker => (&self.0.workers, "workers on this token"),
            SlotKind::Stream => (&self.0.streams, "open streams on this token"),
        };
        Slot::take(slots, what, self.0.invalidated.clone())
    }

    pub(crate) fn rights(&self) -> &Rights {
        &self.0.rights
    }

    /// Ends all that this caller has open.
    pub(crate) fn invalidate(&self) {
        self.0.invalidated.cancel();
    }
}

impl Slot {
    pub(crate) fn take(
        slots: &Arc<Semaphore>,
        what: &'static str,
        invalidated: CancellationToken,
    ) -> Result<Self, Error> {
        let permit = Arc::clone(slots).try_acquire_owned();
        Ok(Self {
            _permit: permit.map_err(|_| Error::Crowded(what))?,
            invalidated,
        })
    }

    /// Waits for `work`, unless the holder is revoked, disabled or demoted first.
    pub(crate) async fn guard<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        tokio::select! {
            biased;
            () = self.invalidated.cancelled() => Err(Error::AccessChanged),
            value = work => Ok(value),
        }
    }

    /// Passes `items` on, and ends with an error as soon as the holder's rights change.
    pub fn guard_stream<S: Stream>(self, items: S) -> impl Stream<Item = Result<S::Item, Error>> {
        stream::try_unfold((self, Box::pin(items)), |(slot, mut items)| async move {
            let item = slot.guard(items.next()).await?;
            Ok(item.map(|item| (item, (slot, items))))
        })
    }
}
