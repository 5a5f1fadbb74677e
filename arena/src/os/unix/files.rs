//! Files' owners, identities and durability.

use std::fs::{self, DirBuilder, File, Metadata};
use std::os::fd::AsFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, fchown};
use std::{io, path::Path};

use rustix::fs::{Access, access};

/// Makes a folder, and any above it, that only this user can enter. One that exists stays as it is.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Makes a file, or a folder's list of names, durable.
pub fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

pub fn check_writable(path: &Path) -> io::Result<()> {
    Ok(access(path, Access::WRITE_OK)?)
}

/// Errors are ignored: only root may change the owner, and some file systems have no modes.
pub fn copy_ownership(old: &Metadata, new: &File) {
    _ = fchown(new, Some(old.uid()), None);
    _ = fchown(new, None, Some(old.gid()));
    _ = new.set_permissions(old.permissions());
}

/// Our stdout or stderr, if `path` leads to it. A second descriptor would have its own offset, and
/// overwrite what is printed.
pub fn open_stream(path: &Path) -> io::Result<Option<File>> {
    for stream in [io::stdout().as_fd(), io::stderr().as_fd()] {
        let stream = File::from(stream.try_clone_to_owned()?);
        if leads_to(path, &stream.metadata()?) {
            return Ok(Some(stream));
        }
    }
    Ok(None)
}

pub fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/proc") || path.starts_with("/dev/fd")
}

/// It opens neither, since that would block on a named pipe.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    fs::metadata(other).is_ok_and(|other| leads_to(one, &other))
}

fn leads_to(path: &Path, file: &Metadata) -> bool {
    fs::metadata(path).is_ok_and(|found| (found.dev(), found.ino()) == (file.dev(), file.ino()))
}
