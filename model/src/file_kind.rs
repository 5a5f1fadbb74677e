//! The kinds of file that a coordinator keeps by name.

use elomill_proto::{Invalid, v1};

/// What an uploaded file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum FileKind {
    /// Openings in EPD or PGN.
    Book,
    /// What a build is given as `EVALFILE`.
    Network,
}

impl From<FileKind> for v1::Shelf {
    fn from(kind: FileKind) -> Self {
        match kind {
            FileKind::Book => Self::Book,
            FileKind::Network => Self::Network,
        }
    }
}

impl TryFrom<v1::Shelf> for FileKind {
    type Error = Invalid;

    fn try_from(shelf: v1::Shelf) -> Result<Self, Invalid> {
        match shelf {
            v1::Shelf::Book => Ok(Self::Book),
            v1::Shelf::Network => Ok(Self::Network),
            v1::Shelf::Unspecified => Err(Invalid::new("shelf", "it is missing or unknown")),
        }
    }
}
