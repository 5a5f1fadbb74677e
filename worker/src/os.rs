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
mod untrusted;
mod usage;

use std::fs::{self, File, Metadata, OpenOptions, Permissions, TryLockError};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::{env, io, ops::Deref, time::Duration};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

pub use confine::{THIS_PROGRAM, landlock_abi, run_confined};
pub use std::os::unix::fs::symlink;
pub use untrusted::{PrivateFolder, create_private_folder, open_within, remove_tree};
pub use usage::{Group, Usage, memory_limit, ticks_if_asleep, usage_of};

/// Whether a compiler on `PATH` is usually the real thing. On macOS it is a stub that picks one.
pub const TOOLS_ARE_PLAIN_FILES: bool = cfg!(target_os = "linux");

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

/// Whether anybody may run this file.
pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// Lets the file be run.
pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

/// A string that changes whenever the file is replaced or written to.
pub fn file_identity(file: &Metadata) -> String {
    let (device, inode, size) = (file.dev(), file.ino(), file.size());
    let (seconds, nanos) = (file.ctime(), file.ctime_nsec());
    format!("{device}:{inode}:{size}:{seconds}.{nanos}")
}

/// Whether `path` still leads to this open file.
pub fn is_at(file: &File, path: &Path) -> bool {
    let inode = |file: Metadata| (file.dev(), file.ino());
    let open = file.metadata().map(inode);
    open.is_ok_and(|open| fs::metadata(path).is_ok_and(|named| inode(named) == open))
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

/// Whether a signal ended the process, or, if it is a shell, the program that it ran.
pub fn died_of_signal(status: ExitStatus) -> bool {
    const SHELL_SIGNAL_CODES: std::ops::Range<i32> = 129..160;
    let relayed = |code| SHELL_SIGNAL_CODES.contains(&code);
    status.signal().is_some() || status.code().is_some_and(relayed)
}

/// Waits up to `timeout`, then says of each pipe whether a read would return at once.
pub fn readable(pipes: &[&io::PipeReader], timeout: Duration) -> io::Result<Vec<bool>> {
    let watch = |pipe| PollFd::new(pipe, PollFlags::IN);
    let mut watched: Vec<_> = pipes.iter().map(watch).collect();
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    rustix::io::retry_on_intr(|| poll(&mut watched, Some(&timeout)))?;
    Ok(watched.iter().map(|fd| !fd.revents().is_empty()).collect())
}

/// Sets `SCHED_BATCH` for this thread and what it starts from now on. Such a thread preempts no
/// other when it wakes, so an engine writes its whole answer before it is read. Off Linux, or if
/// the user has chosen how the worker is scheduled, nothing changes.
pub fn set_batch_scheduling(is_batch: bool) {
    #[cfg(not(target_os = "linux"))]
    let _ = is_batch;
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code, reason = "scheduling policies have no safe wrapper")]
    // SAFETY: zeros are a valid `sched_param`, and the calls touch no other memory.
    unsafe {
        if libc::sched_getscheduler(libc::getpid()) == libc::SCHED_OTHER {
            let policy = if is_batch {
                libc::SCHED_BATCH
            } else {
                libc::SCHED_OTHER
            };
            libc::sched_setscheduler(0, policy, &std::mem::zeroed());
        }
    }
}
