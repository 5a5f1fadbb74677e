//! The part of a data folder that belongs to one running worker, since several may share it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use elomill_proto::Digest;
use tempfile::NamedTempFile;

use crate::os::{self, LockFile};

/// A folder `seats/N`, locked for as long as this value lives. A worker that starts again takes
/// the first free one, and with it the key and the unsent pairs of its last holder.
pub struct InstanceFolder {
    folder: PathBuf,
    key: String,
    _lock: LockFile,
}

impl InstanceFolder {
    /// Locks the first free folder in `data`.
    pub fn lock(data: &Path) -> io::Result<Self> {
        let mut number = 0_u32;
        loop {
            let folder = data.join("seats").join(number.to_string());
            fs::create_dir_all(&folder)?;
            let lock = LockFile::open(&folder.join("lock"))?;
            if os::got_lock(lock.try_lock())? {
                let instance = Self {
                    key: key_in(&folder)?,
                    folder,
                    _lock: lock,
                };
                // A worker that was killed leaves its engines' folders behind.
                let _ = os::remove_tree(&instance.engine_folders());
                return Ok(instance);
            }
            number += 1;
        }
    }

    /// The random text by which coordinators know this worker again.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The folder in which this worker's engines get theirs.
    pub fn engine_folders(&self) -> PathBuf {
        self.folder.join("engines")
    }

    /// The file for the pairs that this coordinator has not acknowledged.
    pub fn outbox(&self, coordinator_id: &str) -> PathBuf {
        let name = format!("outbox-{:.16}", Digest::of(coordinator_id));
        self.folder.join(name)
    }
}

fn key_in(folder: &Path) -> io::Result<String> {
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(io::Error::other)?;
    let fresh = Digest::of(random).to_string();

    let path = folder.join("key");
    if let Ok(kept) = fs::read_to_string(&path)
        && kept.len() == fresh.len()
        && kept.bytes().all(|byte| byte.is_ascii_hexdigit())
    {
        return Ok(kept);
    }
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(fresh.as_bytes())?;
    file.persist(path)?;
    Ok(fresh)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn workers_that_share_a_folder_have_their_own_keys_and_outboxes() {
        let data = tempfile::tempdir().unwrap();
        let [first, second] = [(); 2].map(|()| InstanceFolder::lock(data.path()).unwrap());
        assert_ne!(first.key(), second.key());
        assert_ne!(first.outbox("a"), second.outbox("a"));
        assert_ne!(first.outbox("a"), first.outbox("b"));
        assert_eq!(first.outbox("../../x").parent(), Some(&*first.folder));
    }

    #[test]
    fn a_key_is_kept_unless_it_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let key = key_in(folder.path()).unwrap();
        assert_eq!(key_in(folder.path()).unwrap(), key);

        fs::write(folder.path().join("key"), &key[..5]).unwrap();
        let replacement = key_in(folder.path()).unwrap();
        assert_ne!(replacement, key);
        assert_eq!(replacement.len(), key.len());
    }
}
