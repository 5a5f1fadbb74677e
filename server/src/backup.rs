//! Copying a data directory while its coordinator runs.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::store::Store;
use crate::{DataDir, Error};

impl DataDir {
    /// Makes `target` a data directory with everything that had been acknowledged when this began.
    /// It appears only once it is whole.
    pub async fn back_up(&self, target: &Path) -> Result<(), Error> {
        self.database_path()
            .metadata()
            .map_err(Error::at(self.database_path()))?;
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
        let store = Store::open(self).await?;
        store.copy_to(&copy.database_path()).await?;
        store.close().await;
        sync(&copy.database_path()).map_err(Error::at(copy.database_path()))?;
        copy_blobs(&self.blobs_path(), &copy.blobs_path()).map_err(Error::at(self.blobs_path()))?;

        sync(copy.root())
            .and_then(|()| fs::rename(copy.root(), &target))
            .and_then(|()| sync(parent))
            .map_err(Error::at(&target))
    }
}

fn copy_blobs(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(from)?;
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        let is_unfinished_upload = name.as_encoded_bytes().starts_with(b".");
        if !is_unfinished_upload {
            fs::copy(from.join(&name), to.join(&name))?;
            sync(&to.join(name))?;
        }
    }
    sync(to)
}

fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}
