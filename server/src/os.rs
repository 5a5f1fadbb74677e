//! What the coordinator needs of a Unix system.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::{env, io};

use rustix::process::{Resource, getrlimit, setrlimit};

pub(crate) fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Opens a file for writing without emptying it. A new file is readable by its owner alone.
pub(crate) fn open_private(path: &Path) -> io::Result<File> {
    File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .mode(0o600)
        .open(path)
}

/// Makes a file, or a folder's list of names, durable.
pub(crate) fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

pub(crate) fn user_name() -> String {
    let name = env::var("USER").or_else(|_| env::var("LOGNAME")).ok();
    name.filter(|name| !name.is_empty())
        .unwrap_or_else(|| "local".to_owned())
}

/// Allows as many open files as the system will, since each worker has a connection of its own.
pub fn raise_open_file_limit() -> io::Result<()> {
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.maximum;
    Ok(setrlimit(Resource::Nofile, limit)?)
}
