//! Changing files' modes on a build's behalf.
//!
//! Landlock does not cover `chmod`, and seccomp cannot see paths. Yet linkers need the call, and
//! it could lay open any file of the user's. So the launcher makes it, inside the build's folder.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use libc::seccomp_notif;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

/// Leaves out the set-user-id, set-group-id and sticky bits.
const PERMISSION_BITS: u32 = 0o777;
const MAX_PATH_BYTES: usize = 4096;

/// Makes the change that `request` asks for, if the file is within `folder`.
pub fn change(request: &seccomp_notif, folder: &Path) -> io::Result<()> {
    let (path, mode) = decode(request)?;
    // The file is checked and changed through one descriptor, so that it cannot be swapped.
    let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let file_path = format!("/proc/self/fd/{}", file.as_raw_fd());
    let place = fs::read_link(&file_path)?;
    if !place.starts_with(folder) || place == folder {
        return Err(Errno::PERM.into());
    }
    fs::set_permissions(file_path, Permissions::from_mode(mode & PERMISSION_BITS))
}

/// The file that the caller means, by a path that holds in this process, and the mode.
#[expect(clippy::cast_possible_truncation, reason = "the kernel reads 32 bits")]
fn decode(request: &seccomp_notif) -> io::Result<(PathBuf, u32)> {
    let caller = PathBuf::from(format!("/proc/{}", request.pid));
    let descriptor = |number: u64| match number as i32 {
        libc::AT_FDCWD => caller.join("cwd"),
        number => caller.join(format!("fd/{number}")),
    };
    let named = |start: PathBuf, address| {
        let path = read_path(&caller, address)?;
        io::Result::Ok(match path.strip_prefix("/proc/self") {
            Ok(rest) => caller.join(rest),
            Err(_) => start.join(path),
        })
    };
    let [first, second, third, ..] = request.data.args;
    Ok(match request.data.nr.into() {
        libc::SYS_fchmod => (descriptor(first), second as u32),
        libc::SYS_fchmodat => (named(descriptor(first), second)?, third as u32),
        _ => (named(caller.join("cwd"), first)?, second as u32),
    })
}

/// The path at `address` in the memory of the process whose folder in `/proc` is `caller`.
pub fn read_path(caller: &Path, address: u64) -> io::Result<PathBuf> {
    let mut bytes = [0; MAX_PATH_BYTES];
    let count = File::open(caller.join("mem"))?.read_at(&mut bytes, address)?;
    let path = CStr::from_bytes_until_nul(&bytes[..count]).map_err(|_| Errno::NAMETOOLONG)?;
    Ok(OsStr::from_bytes(path.to_bytes()).into())
}
