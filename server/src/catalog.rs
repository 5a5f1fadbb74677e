//! The engines, books and networks that forms can choose from.

use std::{collections::BTreeMap, fs, path::Path};

use elomill_arena::{Book, Variant};
use elomill_model::FileKind;
use elomill_proto::{Digest, Invalid};
use elomill_submit::Registration;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Error;

const MAX_NAME_CHARS: usize = 100;

/// An engine whose repository the coordinator fetches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Engine {
    /// Unique, whatever the case.
    pub name: String,
    /// Its git repository.
    pub url: String,
    /// The name of the network for builds that are given no other.
    #[doc(hidden)]
    pub network: Option<String>,
    /// The `elomill.toml` of the commits that have none.
    #[doc(hidden)]
    pub settings: Option<String>,
    /// The admin who registered it.
    pub added_by: String,
    /// When that was.
    pub created_at: Timestamp,
}

/// What to change about an engine. `None` leaves a part as it is, and an empty text removes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EngineChange<'a> {
    /// See [`Engine::url`]. It cannot be removed.
    pub url: Option<&'a str>,
    /// See [`Engine::network`].
    pub network: Option<&'a str>,
    /// See [`Engine::settings`].
    pub settings: Option<&'a str>,
}

/// A preset that the form offers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Preset {
    /// The value for the setting `preset`.
    pub name: String,
    /// Its limit, options and bounds.
    pub summary: String,
}

impl Engine {
    /// Whether this network is its default. Internal to Elomill.
    #[doc(hidden)]
    pub fn defaults_to(&self, network: &NamedFile) -> bool {
        self.network.as_ref() == Some(&network.name)
    }

    pub(crate) fn registration(self) -> Result<Registration, Invalid> {
        Ok(Registration {
            name: self.name,
            url: self.url.parse()?,
            project: self.settings,
            network: self.network,
        })
    }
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

impl NamedFile {
    /// Describes the blob at `path`. It blocks while it reads a book.
    pub(crate) fn of(
        kind: FileKind,
        name: &str,
        path: &Path,
        sha256: Digest,
        by: &str,
    ) -> Result<Self, Error> {
        let bytes = path.metadata().map_err(Error::at(path))?.len();
        if bytes == 0 {
            return Err(Invalid::new("file", "the file is empty").into());
        }
        let book = (kind == FileKind::Book)
            .then(|| read_book(path, name))
            .transpose()?;
        Ok(Self {
            name: name.to_owned(),
            sha256,
            bytes,
            openings: book.as_ref().map(Book::len),
            chess960: book.map(|book| book.variant() == Variant::Chess960),
            added_by: by.to_owned(),
            created_at: Timestamp::now(),
        })
    }
}

/// Reads a copy under the book's own name, which is what messages should call it.
fn read_book(blob: &Path, name: &str) -> Result<Book, Error> {
    let scratch = tempfile::tempdir().map_err(Error::system)?;
    let path = scratch.path().join(name);
    fs::copy(blob, &path).map_err(Error::at(&path))?;
    let report = Book::read(&path, Variant::Standard)
        .or_else(|error| Book::read(&path, Variant::Chess960).map_err(|_| error));
    report.map(|report| report.book).map_err(|error| {
        let why = error.to_string().replace(&*path.to_string_lossy(), name);
        Invalid::new("file", why).into()
    })
}

/// An engine's presets, with the registration and the main branch from which they were read.
pub(crate) type KnownPresets = BTreeMap<String, ((Registration, String), Vec<Preset>)>;
