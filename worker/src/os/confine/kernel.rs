//! The system calls that `rustix` and `seccompiler` do not offer in the form that is needed.

#![allow(unsafe_code, reason = "these calls have no safe wrapper")]

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::{fs::File, io, mem};

use libc::{c_int, c_long, c_uint, c_ulong, seccomp_notif, seccomp_notif_resp, sock_fprog};
use seccompiler::BpfProgramRef;

/// Without this flag, kernels before 5.16 slow a filtered program down with Spectre mitigations.
const FILTER_FLAGS: c_ulong = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
/// `SECCOMP_USER_NOTIF_FLAG_CONTINUE`, in the type that a response has.
const CONTINUE: u32 = 1;
const FIRST_AFTER_STDERR: c_uint = 3;

/// Keeps files that the worker's own parent left open from reaching the confined program.
pub fn close_inherited_files_on_exec() -> io::Result<()> {
    let (first, last, flags) = (FIRST_AFTER_STDERR, c_uint::MAX, libc::CLOSE_RANGE_CLOEXEC);
    // SAFETY: it takes no pointer, and with this flag closes no descriptor.
    checked(unsafe { libc::syscall(libc::SYS_close_range, first, last, flags) }).map(drop)
}

/// The id of a process's group. Unlike `rustix`, this copes with kernel threads, whose group is 0.
pub fn group_of(process: i32) -> Option<i32> {
    // SAFETY: it takes no pointer and changes nothing.
    checked(unsafe { libc::getpgid(process) }).ok()
}

/// Adds a seccomp filter to this thread.
pub fn add_filter(filter: BpfProgramRef) -> io::Result<()> {
    set_filter(filter, FILTER_FLAGS).map(drop)
}

/// Adds a filter that hands system calls to whoever holds the returned listener.
pub fn add_filter_with_listener(filter: BpfProgramRef) -> io::Result<OwnedFd> {
    let flags = FILTER_FLAGS | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    let listener = set_filter(filter, flags)?;
    // SAFETY: with this flag, the result is a descriptor that has just been made for us.
    Ok(unsafe { OwnedFd::from_raw_fd(listener) })
}

/// Waits for a system call, whose caller stays blocked until [`reply`].
pub fn receive(listener: &OwnedFd) -> io::Result<seccomp_notif> {
    // SAFETY: it holds only integers. The kernel insists that they are zero.
    let mut request: seccomp_notif = unsafe { mem::zeroed() };
    let (fd, command) = (listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV);
    // SAFETY: the kernel writes one `seccomp_notif`, which outlives the call.
    checked(unsafe { libc::ioctl(fd, command, &raw mut request) })?;
    Ok(request)
}

/// Ends a received system call with `outcome`.
pub fn reply(listener: &OwnedFd, id: u64, outcome: io::Result<c_int>) -> io::Result<()> {
    match outcome {
        Ok(value) => send(listener, id, value, 0, 0),
        Err(error) => send(
            listener,
            id,
            0,
            error.raw_os_error().unwrap_or(libc::EPERM),
            0,
        ),
    }
}

/// Has the kernel make a received system call itself, with all its checks.
pub fn let_continue(listener: &OwnedFd, id: u64) -> io::Result<()> {
    send(listener, id, 0, 0, CONTINUE)
}

/// Ends a received `open` with a descriptor of `file`.
pub fn reply_with_file(listener: &OwnedFd, id: u64, file: &File) -> io::Result<()> {
    let addition = libc::seccomp_notif_addfd {
        id,
        flags: 0,
        srcfd: file.as_raw_fd().cast_unsigned(),
        newfd: 0,
        newfd_flags: libc::O_CLOEXEC.cast_unsigned(),
    };
    let (fd, command) = (listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD);
    // SAFETY: the kernel reads one `seccomp_notif_addfd`, which outlives the call.
    let added = checked(unsafe { libc::ioctl(fd, command, &raw const addition) });
    reply(listener, id, added)
}

fn send(listener: &OwnedFd, id: u64, value: c_int, errno: c_int, flags: u32) -> io::Result<()> {
    let response = seccomp_notif_resp {
        id,
        val: value.into(),
        error: -errno,
        flags,
    };
    let (fd, command) = (listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND);
    // SAFETY: the kernel reads one `seccomp_notif_resp`, which outlives the call.
    checked(unsafe { libc::ioctl(fd, command, &raw const response) }).map(drop)
}

fn set_filter(filter: BpfProgramRef, flags: c_ulong) -> io::Result<c_int> {
    let program = sock_fprog {
        len: filter.len().try_into().map_err(io::Error::other)?,
        filter: filter.as_ptr().cast_mut().cast(),
    };
    let mode = libc::SECCOMP_SET_MODE_FILTER;
    // SAFETY: the kernel only reads the program and its `repr(C)` instructions, during the call.
    checked(unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program) })
}

fn checked(result: impl Into<c_long>) -> io::Result<c_int> {
    match c_int::try_from(result.into()) {
        Ok(result @ 0..) => Ok(result),
        _ => Err(io::Error::last_os_error()),
    }
}
