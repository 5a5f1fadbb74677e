//! A cache of who holds each token and session, so that most requests need no query.

use std::collections::HashMap;
use std::sync::Arc;

use elomill_proto::Digest;
use jiff::Timestamp;
use parking_lot::RwLock;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::Error;
use crate::auth::{Caller, SecretKind, Slot};
use crate::store::Store;

/// The streams that all readers without a token share.
const ANONYMOUS_SLOTS: usize = 4096;

pub(crate) struct CallerCache {
    store: Store,
    /// By the hashes of their secrets.
    callers: RwLock<HashMap<Digest, Caller>>,
    /// The version of the database's rights that `callers` agrees with. Look-ups share this lock,
    /// so that a refresh cannot slip between one's query and its entry in `callers`.
    version: tokio::sync::RwLock<Option<i64>>,
    anonymous: Arc<Semaphore>,
}

impl CallerCache {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            callers: RwLock::default(),
            version: tokio::sync::RwLock::default(),
            anonymous: Arc::new(Semaphore::new(ANONYMOUS_SLOTS)),
        }
    }

    /// `None` means that the secret is wrong. Trouble with the database is an error instead.
    pub async fn identify(&self, kind: SecretKind, secret: &str) -> Result<Option<Caller>, Error> {
        if !kind.fits(secret) {
            return Ok(None);
        }
        let hash = Digest::of(secret);
        let known = self.callers.read().get(&hash).cloned();
        let caller = match known {
            None => self.look_up(hash, secret).await?,
            known => known,
        };
        let is_current = |caller: &Caller| {
            let expiry = caller.rights().expires_at;
            expiry.is_none_or(|expiry| Timestamp::now() < expiry)
        };
        Ok(caller.filter(is_current))
    }

    /// Forgets the callers whose rights have changed in the database, and ends their streams.
    pub async fn refresh(&self) -> Result<(), Error> {
        let latest = Some(self.store.rights_version().await?);
        if *self.version.read().await == latest {
            return Ok(());
        }
        let mut version = self.version.write().await;
        let rights = self.store.all_rights().await?;
        self.callers.write().retain(|hash, caller| {
            let unchanged = rights.get(hash) == Some(caller.rights());
            if !unchanged {
                caller.invalidate();
            }
            unchanged
        });
        *version = latest;
        Ok(())
    }

    pub fn anonymous_slot(&self) -> Result<Slot, Error> {
        let never = CancellationToken::new();
        Slot::take(&self.anonymous, "open streams without a token", never)
    }

    async fn look_up(&self, hash: Digest, secret: &str) -> Result<Option<Caller>, Error> {
        let _no_refresh = self.version.read().await;
        Ok(self.store.rights(hash).await?.map(|rights| {
            let mut callers = self.callers.write();
            let entry = callers.entry(hash);
            entry.or_insert_with(|| Caller::new(rights, secret)).clone()
        }))
    }
}
