//! Passwords, hashed with Argon2id at OWASP's parameters, which are the crate's defaults.

use std::collections::HashSet;

use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use katachi_api::{Error, MAX_PASSWORD_CHARACTERS, MIN_PASSWORD_CHARACTERS, Result};
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use crate::off_thread;
use crate::store::internal;

const MIN_DIFFERENT_CHARACTERS: usize = 5;

/// A well-formed hash whose digest is all zeros, which no password gives.
pub(super) const UNMATCHABLE: &str = "$argon2id$v=19$m=19456,t=2,p=1$AAAAAAAAAAAAAAAAAAAAAA$AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";

/// Each hash takes 19 MiB, so a crowd at the door must queue.
static HASHERS: Semaphore = Semaphore::const_new(2);

/// Hashes a new password, if it is good enough.
pub(super) async fn hash(password: &str) -> Result<String> {
    let password = normalised(password);
    let length = password.chars().count();
    let different = password.chars().collect::<HashSet<_>>().len();
    if !(MIN_PASSWORD_CHARACTERS..=MAX_PASSWORD_CHARACTERS).contains(&length)
        || different < MIN_DIFFERENT_CHARACTERS
    {
        return Err(Error::WeakPassword);
    }
    let hashed = with_hasher(move |argon2| argon2.hash_password(password.as_bytes())).await?;
    Ok(hashed.map_err(internal)?.to_string())
}

/// Takes as long without a hash as with one, so that timing does not tell which names exist.
pub(super) async fn matches(password: &str, hash: Option<&str>) -> Result<bool> {
    let password = normalised(password);
    let hash = PasswordHash::new(hash.unwrap_or(UNMATCHABLE)).map_err(internal)?;
    with_hasher(move |argon2| argon2.verify_password(password.as_bytes(), &hash).is_ok()).await
}

/// An input method may give full-width letters on one day and half-width on the next.
fn normalised(password: &str) -> String {
    password.nfkc().collect()
}

async fn with_hasher<T: Send + 'static>(
    work: impl FnOnce(Argon2) -> T + Send + 'static,
) -> Result<T> {
    let permit = HASHERS.acquire().await.map_err(internal)?;
    off_thread(move || {
        // Held by the thread, which carries on even if the caller hangs up.
        let _permit = permit;
        work(Argon2::default())
    })
    .await
}
