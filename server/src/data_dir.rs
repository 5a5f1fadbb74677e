//! The folder in which a coordinator keeps everything.

use std::fs::{self, File, TryLockError};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use elomill_arena::{create_private_folder, text_of_lock};
use elomill_proto::BlobStore;

use crate::{Error, os};

/// A data directory. Any number of processes may open it, but only one can be its coordinator.
#[derive(Clone, Debug)]
pub struct DataDir {
    root: PathBuf,
}

/// The right to be a data directory's coordinator, until this is dropped or the process ends.
#[derive(Debug)]
pub struct DataDirLock {
    pub(crate) dir: DataDir,
    _lock: File,
}

impl DataDir {
    /// Opens the directory, and creates it for the user's eyes only if need be.
    pub fn open(root: &Path) -> Result<Self, Error> {
        create_private_folder(root).map_err(Error::at(root))?;
        let root = dunce::canonicalize(root).map_err(Error::at(root))?;
        Ok(Self { root })
    }

    /// The directory itself.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Becomes the coordinator, or fails with [`Error::Occupied`].
    pub fn occupy(&self) -> Result<DataDirLock, Error> {
        let path = self.lock_path();
        let lock = os::open_private(&path).map_err(Error::at(&path))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(Error::Occupied(self.root.clone())),
            Err(TryLockError::Error(cause)) => return Err(Error::File { path, cause }),
        }
        fs::write(text_of_lock(&path), "").map_err(Error::at(path))?;
        Ok(DataDirLock {
            dir: self.clone(),
            _lock: lock,
        })
    }

    /// Where the latest coordinator said that it listens.
    pub fn address(&self) -> Option<SocketAddr> {
        fs::read_to_string(text_of_lock(&self.lock_path()))
            .ok()?
            .strip_suffix('\n')?
            .parse()
            .ok()
    }

    /// The admin token of whoever can read this directory. A coordinator writes it when it starts.
    pub fn local_token(&self) -> Result<String, Error> {
        let path = self.token_path();
        Ok(fs::read_to_string(&path)
            .map_err(Error::at(path))?
            .trim()
            .to_owned())
    }

    pub(crate) fn database_path(&self) -> PathBuf {
        self.root.join("elomill.db")
    }

    /// SQLite's write-ahead log.
    pub(crate) fn log_path(&self) -> PathBuf {
        self.root.join("elomill.db-wal")
    }

    /// Locked while the schema is brought up to date.
    pub(crate) fn schema_lock_path(&self) -> PathBuf {
        self.root.join("schema.lock")
    }

    pub(crate) fn blobs_path(&self) -> PathBuf {
        self.root.join("blobs")
    }

    pub(crate) fn blobs(&self) -> Result<BlobStore, Error> {
        BlobStore::open(&self.blobs_path()).map_err(Error::at(self.blobs_path()))
    }

    /// Holds links to blobs under the names that tablebases must have.
    pub(crate) fn tables_path(&self) -> PathBuf {
        self.root.join("tables")
    }

    fn lock_path(&self) -> PathBuf {
        self.root.join("coordinator.lock")
    }

    pub(crate) fn token_path(&self) -> PathBuf {
        self.root.join("local.token")
    }
}

impl DataDirLock {
    /// Tells other commands on this machine where to find the coordinator.
    pub(crate) fn announce(&self, address: SocketAddr) -> Result<(), Error> {
        let line = format!("{}\n", reachable(address));
        let path = text_of_lock(&self.dir.lock_path());
        fs::write(&path, line).map_err(Error::at(path))
    }
}

/// Where this machine finds a port that listens on `address`.
pub(crate) fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(match address {
            SocketAddr::V4(_) => std::net::Ipv4Addr::LOCALHOST.into(),
            SocketAddr::V6(_) => std::net::Ipv6Addr::LOCALHOST.into(),
        });
    }
    address
}
