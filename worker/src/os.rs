//! All that depends on the operating system. Off Linux, what needs `/proc` finds nothing.

#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "os/no_confine.rs"
)]
mod confine;
mod untrusted;
mod usage;

use std::fs::{self, File, Metadata, OpenOptions, Permissions, TryLockError};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, ExitStatus};
use std::{io, ops::Deref, time::Duration};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, getpgid};

pub use confine::{THIS_PROGRAM, landlock_abi, run_confined};
pub use std::os::unix::fs::symlink;
pub use untrusted::{create_private_folder, open_within, remove_tree};
pub use usage::{Group, Usage, usage_of};

/// Whether a compiler on `PATH` is usually the real thing. On macOS it is a stub that picks one.
pub const TOOLS_ARE_PLAIN_FILES: bool = cfg!(target_os = "linux");

/// Whether anybody may run this file.
pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// Lets the file be run.
pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

/// A text that changes whenever the file is replaced or written to.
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

/// A file to lock. Dropping it unlocks it, even while a child that is just starting has it open.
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

/// Whether a try for a lock got it.
pub fn got_lock(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Whether a signal ended the process, or the one that it ran as a shell.
pub fn died_of_signal(status: ExitStatus) -> bool {
    const AS_SHELLS_TELL_IT: std::ops::Range<i32> = 129..160;
    let relayed = |code| AS_SHELLS_TELL_IT.contains(&code);
    status.signal().is_some() || status.code().is_some_and(relayed)
}

/// Waits up to `patience`, then says of each pipe whether a read would return at once.
pub fn readable(pipes: &[&io::PipeReader], patience: Duration) -> io::Result<Vec<bool>> {
    let watch = |pipe| PollFd::new(pipe, PollFlags::IN);
    let mut watched: Vec<_> = pipes.iter().map(watch).collect();
    let patience = Timespec::try_from(patience).map_err(io::Error::other)?;
    rustix::io::retry_on_intr(|| poll(&mut watched, Some(&patience)))?;
    Ok(watched.iter().map(|fd| !fd.revents().is_empty()).collect())
}

/// The processor time that a child's process group has used, in ticks, if all of it is asleep.
pub fn ticks_if_asleep(child: &Child) -> Option<u64> {
    // Counted from the field after the command's name; see proc_pid_stat(5).
    const STATE: usize = 0;
    const GROUP: usize = 2;
    const TIMES: std::ops::Range<usize> = 11..15;

    let group = getpgid(Some(Pid::from_child(child))).ok()?;
    let group = group.as_raw_pid().to_string();
    let mut ticks = None;
    for process in fs::read_dir("/proc").ok()?.flatten() {
        let stat = fs::read_to_string(process.path().join("stat")).unwrap_or_default();
        let after_name = stat.rsplit_once(") ").unwrap_or_default().1;
        let fields: Vec<_> = after_name.split(' ').collect();
        if fields.get(GROUP) != Some(&group.as_str()) {
            continue;
        }
        if matches!(fields[STATE], "R" | "D") {
            return None;
        }
        let times = fields.get(TIMES)?.iter();
        *ticks.get_or_insert(0) += times.flat_map(|time| time.parse::<u64>()).sum::<u64>();
    }
    ticks
}

/// The tightest memory limit, in bytes, on this process's control groups and those above them.
pub fn memory_limit() -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    memory_limit_in(Path::new("/sys/fs/cgroup"), &groups)
}

fn memory_limit_in(root: &Path, groups: &str) -> Option<u64> {
    let tightest = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (root.to_owned(), "memory.max"),
            "memory" => (root.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        Path::new(group.trim_start_matches('/'))
            .ancestors()
            .flat_map(|group| fs::read_to_string(root.join(group).join(file)))
            .flat_map(|limit| limit.trim().parse::<u64>())
            .min()
    };
    groups.lines().filter_map(tightest).min()
}

/// Sets whether this thread, and what it starts from now on, waits for a free core when it is woken.
/// An engine can then write its whole answer before it is read. Where that is not possible, or the
/// user has chosen how the worker is scheduled, nothing changes.
pub fn set_patient(is_patient: bool) {
    #[cfg(not(target_os = "linux"))]
    let _ = is_patient;
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code, reason = "scheduling policies have no safe wrapper")]
    // SAFETY: zeros are a valid `sched_param`, and the calls touch no other memory.
    unsafe {
        if libc::sched_getscheduler(libc::getpid()) == libc::SCHED_OTHER {
            let policy = if is_patient {
                libc::SCHED_BATCH
            } else {
                libc::SCHED_OTHER
            };
            libc::sched_setscheduler(0, policy, &std::mem::zeroed());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_memory_limit_above_the_process_holds() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("jobs/memory.max", "4096\n"),
            ("jobs/step/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "2048\n"),
        ] {
            let file = root.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, limit).unwrap();
        }
        let limit = |groups| memory_limit_in(root.path(), groups);
        assert_eq!(limit("0::/jobs/step\n"), Some(4096));
        assert_eq!(limit("5:cpu:/\n4:memory:/not/mounted\n0::/\n"), Some(2048));
        assert_eq!(limit("0::/other\n"), None);
    }
}
