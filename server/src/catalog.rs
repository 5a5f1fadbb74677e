//! The engines, books and networks that forms can choose from.

use elomill_proto::{Digest, Invalid};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

const MAX_NAME_CHARS: usize = 100;

/// An engine whose repository the coordinator fetches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Engine {
    /// Unique, whatever the case.
    pub name: String,
    /// Its git repository.
    pub url: String,
    /// The admin who registered it.
    pub added_by: String,
    /// When that was.
    pub created_at: Timestamp,
}

/// A book or a network.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "File")]
pub struct NamedFile {
    /// Unique among its kind, whatever the case.
    pub name: String,
    /// Of the file as it was uploaded.
    pub sha256: Digest,
    /// Its size.
    pub bytes: u64,
    /// A book's playable openings.
    pub openings: Option<u64>,
    /// Whether a book is one for Chess960 alone.
    pub chess960: Option<bool>,
    /// Who uploaded it.
    pub added_by: String,
    /// When that was.
    pub created_at: Timestamp,
}

/// Accepts a name that is safe as a file's, as a word for `make` and as a part of a URL.
pub(crate) fn check_name(name: &str) -> Result<(), Invalid> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "._-+".contains(c);
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
    if starts_well && name.len() <= MAX_NAME_CHARS && name.chars().all(allowed) {
        return Ok(());
    }
    let why = format!(
        "use up to {MAX_NAME_CHARS} letters, digits, dots, hyphens, pluses and underscores, \
         starting with a letter or digit"
    );
    Err(Invalid::new("name", why))
}
