//! A folder of files that are named by their content.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest as _, Sha256};
use tempfile::NamedTempFile;

use crate::Digest;

/// Content-addressed files. A file appears under its name only when it is whole and on disk, so
/// several processes may share the folder.
#[derive(Clone, Debug)]
pub struct BlobStore {
    folder: PathBuf,
}

/// A blob on its way into a [`BlobStore`]. Dropping it leaves nothing behind.
#[derive(Debug)]
pub struct BlobWriter {
    store: BlobStore,
    file: NamedTempFile,
    hasher: Sha256,
}

impl BlobStore {
    /// Opens the store in `folder`, which is created if need be.
    pub fn open(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let folder = dunce::canonicalize(folder)?;
        Ok(Self { folder })
    }

    /// Where the blob with this digest is, if the store has it.
    pub fn path(&self, digest: Digest) -> PathBuf {
        self.folder.join(digest.to_string())
    }

    /// Whether the store has this blob and its content matches the digest. Reads all of it.
    pub fn holds_intact(&self, digest: Digest) -> bool {
        Digest::of_file(&self.path(digest)).is_ok_and(|found| found == digest)
    }

    /// Starts a new blob.
    pub fn writer(&self) -> io::Result<BlobWriter> {
        Ok(BlobWriter {
            store: self.clone(),
            file: NamedTempFile::new_in(&self.folder)?,
            hasher: Sha256::new(),
        })
    }

    /// Stores all that `content` yields.
    pub fn insert(&self, mut content: impl io::Read) -> io::Result<Digest> {
        let mut writer = self.writer()?;
        io::copy(&mut content, &mut writer)?;
        writer.finish()
    }
}

impl BlobWriter {
    /// The digest of what has been written so far.
    pub fn digest(&self) -> Digest {
        Digest(self.hasher.clone().finalize().into())
    }

    /// Makes the blob durable under its name.
    pub fn finish(self) -> io::Result<Digest> {
        let digest = self.digest();
        self.file.as_file().sync_all()?;
        // Windows does not replace a file that is being read, and an intact blob need not be.
        if let Err(error) = self.file.persist(self.store.path(digest))
            && !self.store.holds_intact(digest)
        {
            return Err(error.into());
        }
        elomill_arena::sync(&self.store.folder)?;
        Ok(digest)
    }
}

impl Write for BlobWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blob_is_named_by_its_sha256_and_damage_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let store = BlobStore::open(folder.path()).unwrap();
        let digest = store.insert(&b"abc"[..]).unwrap();
        assert!(digest.to_string().starts_with("ba7816bf8f01cfea"));
        assert!(store.holds_intact(digest));

        fs::write(store.path(digest), "ab").unwrap();
        assert!(!store.holds_intact(digest));
    }

    #[test]
    fn an_unfinished_blob_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = BlobStore::open(folder.path()).unwrap().writer().unwrap();
        writer.write_all(b"half").unwrap();
        drop(writer);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
