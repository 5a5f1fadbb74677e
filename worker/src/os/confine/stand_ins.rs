//! Opening, on a .NET build's behalf, the few files without which that runtime does not start.
//!
//! A Landlock rule cannot say "each process's own folder in `/proc`", and all of `/proc` would show
//! the worker's command line. So the launcher sees each `open`, answers these, and leaves every
//! other to Landlock. It never opens a path that the build chose, so a race gains nothing.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use libc::seccomp_notif;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{getgid, getuid};

use super::modes::read_path;

const OWN_FILES: [&str; 5] = ["cmdline", "maps", "stat", "status", "task"];

/// The file to give the caller, whose path is at `address`, if it is one of these.
pub fn open(request: &seccomp_notif, address: u64) -> Option<File> {
    let caller = PathBuf::from(format!("/proc/{}", request.pid));
    let path = read_path(&caller, address).ok()?;
    if path == Path::new("/etc/passwd") {
        return made_up_users().ok();
    }
    let (process, name) = path.to_str()?.strip_prefix("/proc/")?.split_once('/')?;
    let name = OWN_FILES.into_iter().find(|own| *own == name)?;
    let is_caller = |id: u32| caller.join(format!("task/{id}")).exists();
    let is_own = process == "self" || process.parse().is_ok_and(is_caller);
    is_own.then(|| File::open(caller.join(name)).ok())?
}

/// `MSBuild` asks for its user's name, but need not learn the real one or who else has an account.
fn made_up_users() -> io::Result<File> {
    let mut file = File::from(memfd_create("passwd", MemfdFlags::CLOEXEC)?);
    let (user, group) = (getuid().as_raw(), getgid().as_raw());
    writeln!(file, "builder:x:{user}:{group}::/:/bin/sh")?;
    file.rewind()?;
    Ok(file)
}
