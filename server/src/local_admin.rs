//! The tokens and logins that anyone who can read the data directory may make.

use std::io::Write;
use std::time::Duration;

use elomill_proto::Digest;
use jiff::Timestamp;

use crate::auth::{SecretKind, label, local_name};
use crate::store::{NewToken, Store};
use crate::{DataDir, Error, TokenOrder, os};

const TICKET_LIFETIME: Duration = Duration::from_hours(1);

impl DataDir {
    /// Makes a token. Only its hash is kept. A running coordinator accepts it at once.
    pub async fn create_token(&self, order: &TokenOrder) -> Result<String, Error> {
        let secret = SecretKind::Token.generate()?;
        let token = NewToken {
            hash: Digest::of(&secret),
            owner: &order.checked_owner()?,
            name: &label("token name", &order.name)?,
            role: order.role,
        };
        let (store, actor) = (Store::open(self).await?, local_name());
        let stored = store
            .add_operator_token(&token, order.trusted, &actor)
            .await;
        store.close().await;
        stored.map(|_| secret)
    }

    /// The path of a one-use link that logs a browser in as whoever can read this directory.
    pub async fn login_path(&self) -> Result<String, Error> {
        let ticket = SecretKind::Ticket.generate()?;
        let (store, expiry) = (Store::open(self).await?, Timestamp::now() + TICKET_LIFETIME);
        let stored = store.add_ticket(Digest::of(&ticket), expiry).await;
        store.close().await;
        stored.map(|()| format!("/enter/{ticket}"))
    }

    pub(crate) async fn ensure_local_token(&self, store: &Store) -> Result<(), Error> {
        if let Ok(token) = self.local_token()
            && store.rights(Digest::of(token)).await?.is_some()
        {
            return Ok(());
        }
        let path = self.token_path();
        let token = SecretKind::Token.generate()?;
        let hash = Digest::of(&token);
        store.replace_local_token(hash, &local_name()).await?;
        let file = os::open_private(&path).and_then(|file| file.set_len(0).map(|()| file));
        file.and_then(|mut file| writeln!(file, "{token}"))
            .map_err(Error::at(path))
    }
}
