//! Copying a data directory while its coordinator runs.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use elomill_arena::sync;
use elomill_proto::Digest;
use tokio::task::yield_now;

use crate::store::Store;
use crate::{DataDir, Error};

const HEX_DIGITS_OF_A_DIGEST: usize = 64;

impl DataDir {
    /// Makes `target` a data directory with everything that had been acknowledged when this began.
    /// It appears only once it is whole. A damaged blob is left out, and named by an
    /// [`Error::Damaged`] once the rest is in place.
    pub async fn back_up(&self, target: &Path) -> Result<(), Error> {
        if self.is_new() {
            let cause = io::Error::new(ErrorKind::NotFound, "it has no database to back up");
            return Err(Error::at(self.root())(cause));
        }
        if fs::read_dir(target).is_ok_and(|mut entries| entries.next().is_some()) {
            let cause = io::Error::new(
                ErrorKind::AlreadyExists,
                "it is not empty; name a new folder",
            );
            return Err(Error::at(target)(cause));
        }
        let target = std::path::absolute(target).map_err(Error::at(target))?;
        let parent = target.parent().unwrap_or(&target);
        fs::create_dir_all(parent).map_err(Error::at(parent))?;
        let staging = tempfile::tempdir_in(parent).map_err(Error::at(parent))?;
        let copy = Self::open(&staging.path().join("data"))?;

        // The database goes first: every blob that it names was stored before it named it.
        let (store, _) = Store::open_unchanged(self).await?;
        store.copy_to(&copy.database_path()).await?;
        store.close().await;
        sync(&copy.database_path()).map_err(Error::at(copy.database_path()))?;
        let (sound, damage) = self.check_blobs().await?;
        copy_files(&sound, &copy.blobs_path())
            .await
            .map_err(Error::at(copy.blobs_path()))?;

        // Windows does not rename onto a folder, even an empty one.
        let _ = fs::remove_dir(&target);
        sync(copy.root())
            .and_then(|()| fs::rename(copy.root(), &target))
            .and_then(|()| sync(parent))
            .map_err(Error::at(&target))?;
        let outcome = format!("{} has all but these files", target.display());
        Error::refuse_damage(&damage).map_err(Error::within(outcome))
    }

    /// Reads every blob, and returns the paths of the sound ones and what is wrong with the rest.
    pub(crate) async fn check_blobs(&self) -> Result<(Vec<PathBuf>, Vec<String>), Error> {
        let (mut sound, mut damage) = (Vec::new(), Vec::new());
        let entries = match fs::read_dir(self.blobs_path()) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok((sound, damage)),
            other => other.map_err(Error::at(self.blobs_path()))?,
        };
        for entry in entries {
            let entry = entry.map_err(Error::at(self.blobs_path()))?;
            let name = entry.file_name().to_string_lossy().into_owned();
            // Other files, such as unfinished uploads, are not blobs.
            if name.len() != HEX_DIGITS_OF_A_DIGEST {
                continue;
            }
            // The caller can be interrupted between files.
            yield_now().await;
            match Digest::of_file(&entry.path()) {
                Ok(digest) if digest.to_string() == name => sound.push(entry.path()),
                Ok(_) => damage.push(format!("blobs/{name} does not match its hash")),
                Err(cause) => damage.push(format!("blobs/{name} cannot be read: {cause}")),
            }
        }
        Ok((sound, damage))
    }
}

async fn copy_files(files: &[PathBuf], to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    for file in files {
        let copy = to.join(file.file_name().unwrap_or_default());
        yield_now().await;
        fs::copy(file, &copy)?;
        sync(&copy)?;
    }
    sync(to)
}
