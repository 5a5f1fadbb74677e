//! All that depends on the operating system. Off Linux, what needs `/proc` finds nothing.

#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "os/no_confine.rs"
)]
mod confine;
pub mod policy;
#[cfg_attr(unix, path = "os/unix.rs")]
#[cfg_attr(windows, path = "os/windows.rs")]
mod system;
mod usage;

use std::fs::{self, File, OpenOptions, TryLockError};
use std::path::{Path, PathBuf};
use std::{env, io, ops::Deref};

pub use confine::{THIS_PROGRAM, landlock_abi, run_confined};
pub use system::{
    KeepAwake, died_of_signal, file_identity, is_executable, link, make_executable,
    make_private_folder, open_within, remove_tree, shell, shell_command,
};
pub use usage::{Group, Usage, memory_limit, memory_of, ticks_if_asleep, usage_of};

/// Whether a compiler on `PATH` is usually the real thing. On macOS it is a stub that picks one.
pub const TOOLS_ARE_PLAIN_FILES: bool = cfg!(target_os = "linux");

/// The program for a build tool. On Windows, MinGW's `make` and Python have other names.
pub fn tool_program(name: &str) -> &str {
    match name {
        "make" if cfg!(windows) && which::which_global("make.exe").is_err() => "mingw32-make",
        // `python3.exe` is most often a stub that opens the Microsoft Store.
        "python3" if cfg!(windows) => "python",
        _ => name,
    }
}

/// A command line that, if it begins with `python3`, has this system's name for that instead.
pub fn with_python(line: &str) -> String {
    match line.strip_prefix("python3 ") {
        Some(rest) => format!("{} {rest}", tool_program("python3")),
        None => line.to_owned(),
    }
}

/// A path for a build, with the forward slashes that Makefiles and C strings need on Windows too.
pub fn build_path(path: &Path) -> PathBuf {
    let text = path.to_str().filter(|_| cfg!(windows));
    text.map_or_else(|| path.into(), |it| it.replace('\\', "/").into())
}

/// The folders on `PATH`, less those that depend on the working directory.
pub fn search_path() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path);
    folders.filter(|folder| folder.is_absolute()).collect()
}

/// What is in `folder`, as far as it can be read.
pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let children = fs::read_dir(folder).into_iter().flatten().flatten();
    children.map(|child| child.path())
}

/// Drops a file that is not in use from the page cache. Off Linux it stays there.
pub fn drop_from_page_cache(path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    #[cfg(target_os = "linux")]
    {
        // Pages that are not yet on the disk would be kept.
        file.sync_data()?;
        rustix::fs::fadvise(&file, 0, None, rustix::fs::Advice::DontNeed)?;
    }
    drop(file);
    Ok(())
}

/// Whether `path` still leads to this open file.
pub fn is_at(file: &File, path: &Path) -> bool {
    let open = file.try_clone().and_then(same_file::Handle::from_file);
    open.is_ok_and(|open| same_file::Handle::from_path(path).is_ok_and(|named| named == open))
}

/// A folder that only this user can enter, removed on drop by [`remove_tree`].
#[derive(Debug)]
pub struct PrivateFolder(PathBuf);

impl PrivateFolder {
    pub fn create(parent: &Path) -> io::Result<Self> {
        let folder = Self(parent.join(format!("{:016x}", fastrand::u64(..))));
        make_private_folder(&folder.0)?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for PrivateFolder {
    fn drop(&mut self) {
        let _ = remove_tree(&self.0);
    }
}

/// A file to lock. It is unlocked explicitly on drop, because a child between `fork` and `exec`
/// shares the descriptor, and closing ours would then not release the lock.
#[derive(Debug)]
pub struct LockFile(File);

impl LockFile {
    /// Opens or creates the file, for both reading and writing since locks on NFS need that.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        options.read(true).write(true).create(true);
        options.open(path).map(Self)
    }
}

impl Deref for LockFile {
    type Target = File;

    fn deref(&self) -> &File {
        &self.0
    }
}

impl Drop for LockFile {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// Whether `try_lock` succeeded. A lock that another holds is no error.
pub fn got_lock(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
