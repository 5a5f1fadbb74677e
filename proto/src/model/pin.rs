//! Local files that must stay as they were when their test was submitted.

use std::path::PathBuf;

use crate::validate::line;
use crate::{Digest, Invalid, v1};

/// A file that is used where it lies, and its hash at submission. Internal to Elomill.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub path: PathBuf,
    pub sha256: Digest,
}

impl TryFrom<v1::Pin> for Pin {
    type Error = Invalid;

    fn try_from(pin: v1::Pin) -> Result<Self, Invalid> {
        Ok(Self {
            path: line("pinned file", pin.path)?.into(),
            sha256: pin.sha256.try_into()?,
        })
    }
}

impl From<Pin> for v1::Pin {
    fn from(pin: Pin) -> Self {
        Self {
            path: pin.path.display().to_string(),
            sha256: pin.sha256.into(),
        }
    }
}
