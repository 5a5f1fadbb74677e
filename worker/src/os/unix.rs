//! Files and programs on Unix. What a hostile program may have left is read and removed with care.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use rustix::fs::{Mode, OFlags, openat};

/// Makes the second path lead to the first.
pub use std::os::unix::fs::symlink as link;

const OWNER_ONLY: u32 = 0o700;

/// Does nothing here; `systemd-inhibit` and `caffeinate` keep a machine awake.
pub struct KeepAwake;

impl KeepAwake {
    pub fn new() -> Self {
        Self
    }
}

/// The shell for a custom build.
pub fn shell() -> PathBuf {
    "sh".into()
}

/// Has [`shell`] run `line`.
pub fn shell_command(shell: &mut Command, line: &str) {
    shell.args(["-c", line]);
}

/// Whether anybody may run this file.
pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// Lets the file be run.
pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

/// A string that changes whenever the file is replaced or written to.
pub fn file_identity(path: &Path) -> io::Result<String> {
    let file = fs::metadata(path)?;
    let (device, inode, size) = (file.dev(), file.ino(), file.size());
    let (seconds, nanos) = (file.ctime(), file.ctime_nsec());
    Ok(format!("{device}:{inode}:{size}:{seconds}.{nanos}"))
}

/// Whether a signal ended the process, or, if it is a shell, the program that it ran.
pub fn died_of_signal(status: ExitStatus) -> bool {
    const SHELL_SIGNAL_CODES: std::ops::Range<i32> = 129..160;
    let relayed = |code| SHELL_SIGNAL_CODES.contains(&code);
    status.signal().is_some() || status.code().is_some_and(relayed)
}

/// Opens the regular file at `path`, unless links lead it out of `root`, a canonical path.
pub fn open_within(root: &Path, path: &Path) -> io::Result<File> {
    let path = dunce::canonicalize(path)?;
    let outside = |_| io::Error::other("it leads out of the build's folder");
    let mut file = File::open(root)?;
    // Each name is opened without following links, in case one has appeared since the check.
    // `NONBLOCK` keeps a named pipe from blocking the open.
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    for name in path.strip_prefix(root).map_err(outside)? {
        file = openat(&file, name, flags, Mode::empty())?.into();
    }
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(file)
}

/// Makes a folder that only this user can enter.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    fs::set_permissions(path, Permissions::from_mode(OWNER_ONLY))
}

/// Removes a folder whatever its depth and the modes in it, and follows no link.
pub fn remove_tree(root: &Path) -> io::Result<()> {
    if !fs::symlink_metadata(root)?.is_dir() {
        return fs::remove_file(root);
    }
    let mut folders = vec![root.to_owned()];
    let mut emptied = Vec::new();
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder)?.collect::<io::Result<Vec<_>>>()? {
            if entry.file_type()?.is_dir() {
                folders.push(move_to_root(&entry.path(), root)?);
            } else {
                fs::remove_file(entry.path())?;
            }
        }
        emptied.push(folder);
    }
    emptied.iter().rev().try_for_each(fs::remove_dir)
}

/// Moves a folder up into `root`, so that no path grows too long, and lets us into it.
fn move_to_root(folder: &Path, root: &Path) -> io::Result<PathBuf> {
    let mode = fs::symlink_metadata(folder)?.permissions().mode();
    if mode & OWNER_ONLY != OWNER_ONLY {
        fs::set_permissions(folder, Permissions::from_mode(OWNER_ONLY))?;
    }
    let place = root.join(format!("{:x}", fastrand::u128(..)));
    fs::rename(folder, &place)?;
    Ok(place)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_deep_locked_tree_goes_and_what_it_links_to_stays() {
        // Root, as which CI runs, would ignore the mode. This affects only the test's thread.
        #[cfg(target_os = "linux")]
        {
            let mut capabilities = rustix::thread::capabilities(None).unwrap();
            capabilities.effective = rustix::thread::CapabilitySet::empty();
            rustix::thread::set_capabilities(None, capabilities).unwrap();
        }
        let root = tempfile::tempdir().unwrap();
        let [tree, kept] = ["tree", "kept"].map(|name| root.path().join(name));
        fs::create_dir_all(kept.join("inner")).unwrap();
        fs::create_dir_all(tree.join("locked/inner")).unwrap();
        symlink(&kept, tree.join("link")).unwrap();
        fs::set_permissions(tree.join("locked"), Permissions::from_mode(0o0)).unwrap();
        let mut folder = File::open(&tree).unwrap();
        for _ in 0..3000 {
            rustix::fs::mkdirat(&folder, "deep", Mode::RWXU).unwrap();
            let inner = openat(&folder, "deep", OFlags::CLOEXEC, Mode::empty());
            folder = inner.unwrap().into();
        }
        remove_tree(&tree).unwrap();
        assert!(!tree.exists() && kept.join("inner").exists());
    }
}
