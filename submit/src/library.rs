//! Books and networks, which are files or else names in a coordinator's library.

use std::io;
use std::path::{self, Path, PathBuf};

use elomill_model::FileKind;
use elomill_proto::Digest;

use super::settings::parse;

/// The books and networks that a coordinator keeps by name. Its methods may block.
pub trait Library {
    /// The name as the library spells it, and the file's digest, if it has such a file.
    fn look_up(&self, kind: FileKind, name: &str) -> io::Result<Option<(String, Digest)>>;

    /// Writes one of its books to `to`.
    fn fetch(&self, book: Digest, to: &Path) -> io::Result<()>;
}

/// A book or a network that a setting asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Asset {
    File(PathBuf),
    /// A bare name that is no file.
    Named {
        name: String,
        /// Says where it is not, for the error if the library lacks it too.
        absence: String,
    },
}

impl Asset {
    /// What `text` means, if a path starts from `folder`.
    pub fn new(kind: FileKind, text: &str, folder: &Path) -> Self {
        let path = parse::resolve_path(text, folder);
        match (bare_name(Path::new(text)), path.symlink_metadata()) {
            (Some(name), Err(error)) if error.kind() == io::ErrorKind::NotFound => Self::Named {
                name,
                absence: format!("cannot read the {kind} {}: {error}", path.display()),
            },
            _ => Self::File(path),
        }
    }

    /// Whether it is the word that asks for no network.
    pub fn is_off(&self) -> bool {
        matches!(self, Self::Named { name, .. } if name.eq_ignore_ascii_case("off"))
    }

    /// How a side's label names a network.
    pub fn label(&self) -> String {
        if self.is_off() {
            "no network".to_owned()
        } else {
            super::labels::file_name(self.as_path())
        }
    }

    /// Its path or its name.
    pub fn as_path(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Named { name, .. } => Path::new(name),
        }
    }
}

/// `path`, if it names no folder.
pub(super) fn bare_name(path: &Path) -> Option<String> {
    let name = path.to_str().filter(|it| !it.contains(path::is_separator));
    name.map(str::to_owned)
}
