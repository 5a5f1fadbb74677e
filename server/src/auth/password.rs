//! Passwords, hashed with Argon2id away from the threads that serve requests.

use std::num::NonZeroU32;
use std::sync::Arc;

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use base64::prelude::{BASE64_STANDARD, Engine};
use elomill_proto::Invalid;
use ring::pbkdf2;
use tokio::sync::Semaphore;

use super::secret::random_bytes;
use crate::Error;

/// The length of the shortest password.
pub const MIN_PASSWORD_CHARS: usize = 10;
const MAX_PASSWORD_BYTES: usize = 1024;
const SALT_BYTES: usize = 16;
/// Each hash takes 19 MiB and a core.
const HASHES_AT_ONCE: usize = 2;
const HASHES_WAITING: usize = 64;

pub(crate) struct Passwords {
    running: Arc<Semaphore>,
    waiting: Semaphore,
}

impl Passwords {
    pub fn new() -> Self {
        Self {
            running: Arc::new(Semaphore::new(HASHES_AT_ONCE)),
            waiting: Semaphore::new(HASHES_WAITING),
        }
    }

    /// Checks a new password, and returns what is to be stored.
    pub async fn hash(&self, password: &str) -> Result<String, Error> {
        if password.chars().count() < MIN_PASSWORD_CHARS || password.len() > MAX_PASSWORD_BYTES {
            let why = format!(
                "use at least {MIN_PASSWORD_CHARS} characters and at most {MAX_PASSWORD_BYTES} bytes"
            );
            return Err(Invalid::new("password", why).into());
        }
        let password = password.to_owned();
        self.in_turn(move || hash(&password)).await?
    }

    /// With nothing stored, it still hashes, so that the time taken does not reveal whether an
    /// account exists.
    pub async fn verify(&self, password: &str, stored: Option<String>) -> Result<bool, Error> {
        if password.len() > MAX_PASSWORD_BYTES {
            return Ok(false);
        }
        let password = password.to_owned();
        self.in_turn(move || match stored {
            Some(stored) => Ok(matches(&password, &stored)),
            None => hash(&password).map(|_| false),
        })
        .await?
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let place = self.waiting.try_acquire();
        let _place = place.map_err(|_| Error::Crowded("logins at once"))?;
        let turn = Arc::clone(&self.running).acquire_owned().await;
        // The thread holds the permit, since the work goes on even if the caller disconnects.
        let working = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work()
        });
        working.await.map_err(Error::system)
    }
}

fn hash(password: &str) -> Result<String, Error> {
    let salt = random_bytes::<SALT_BYTES>()?;
    let hash = Argon2::default().hash_password_with_salt(password.as_bytes(), &salt);
    Ok(hash.map_err(Error::system)?.to_string())
}

fn matches(password: &str, stored: &str) -> bool {
    let password = password.as_bytes();
    match django_pbkdf2(stored) {
        Some((rounds, salt, hash)) => pbkdf2::verify(
            pbkdf2::PBKDF2_HMAC_SHA256,
            rounds,
            salt.as_bytes(),
            password,
            &hash,
        )
        .is_ok(),
        None => Argon2::default().verify_password(password, stored).is_ok(),
    }
}

/// The parts of Django's default hash, which an imported account keeps until its password changes.
fn django_pbkdf2(stored: &str) -> Option<(NonZeroU32, &str, Vec<u8>)> {
    let mut parts = stored.strip_prefix("pbkdf2_sha256$")?.split('$');
    let (rounds, salt) = (parts.next()?.parse().ok()?, parts.next()?);
    Some((rounds, salt, BASE64_STANDARD.decode(parts.next()?).ok()?))
}

/// What to store for a password that Django has hashed, if it can be verified here.
pub(crate) fn hash_from_django(stored: &str) -> Option<&str> {
    let argon2 = stored.strip_prefix("argon2");
    argon2.or(django_pbkdf2(stored).map(|_| stored))
}
