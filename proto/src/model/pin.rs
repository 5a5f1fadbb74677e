//! Local files that must stay as they were when their test was submitted.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::validate::line;
use crate::{Digest, Invalid, v1};

/// A Syzygy table ends in a checksum of its content.
const TABLE_CHECKSUM_BYTES: u64 = 16;

/// A local file or folder of tablebases that is used in place, and its hash at submission. Internal
/// to Elomill.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub path: PathBuf,
    pub sha256: Digest,
}

impl Pin {
    /// Hashes what is at `path` now. Tablebases are too large to read, so their folder is hashed
    /// by each table's name, size and own checksum.
    pub fn of(path: &Path) -> io::Result<Self> {
        let sha256 = if path.is_dir() {
            let mut listing = Vec::new();
            for table in Self::tables_in(path)? {
                let mut file = File::open(&table)?;
                let size = file.metadata()?.len();
                listing.extend(format!("{} {size}\n", table.display()).bytes());
                file.seek(SeekFrom::Start(size.saturating_sub(TABLE_CHECKSUM_BYTES)))?;
                file.take(TABLE_CHECKSUM_BYTES).read_to_end(&mut listing)?;
            }
            Digest::of(listing)
        } else if path.metadata()?.is_file() {
            Digest::of_file(path)?
        } else {
            return Err(io::Error::other("it is not a regular file"));
        };
        let path = path.to_owned();
        Ok(Self { path, sha256 })
    }

    /// The Syzygy tables in `folder`, in the order of their names.
    pub fn tables_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
        let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
        let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| {
            path.extension()
                .is_some_and(|it| it == "rtbw" || it == "rtbz")
                && path.is_file()
        });
        paths.sort();
        Ok(paths)
    }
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
