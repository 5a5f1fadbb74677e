//! The system calls that `rustix` and `seccompiler` do not offer in the form that is needed.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use libc::{c_long, c_uint, c_ulong, seccomp_data, seccomp_notif, seccomp_notif_resp, sock_fprog};
use seccompiler::BpfProgramRef;

/// Without this flag, kernels before 5.16 slow a filtered program down with Spectre mitigations.
pub const FILTER_FLAGS: c_ulong = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
const FIRST_AFTER_STDERR: c_uint = 3;

/// Keeps files that the worker's own parent left open from reaching the confined program.
pub fn close_inherited_files_on_exec() -> io::Result<()> {
    call(Call::CloseOnExec).map(drop)
}

/// The id of a process's group. Unlike `rustix`, this copes with kernel threads, whose group is 0.
pub fn group_of(process: i32) -> Option<i32> {
    let mut group = 0;
    call(Call::GroupOf(process, &mut group)).ok()?;
    Some(group)
}

/// Adds a seccomp filter to this thread.
pub fn add_filter(filter: BpfProgramRef) -> io::Result<()> {
    call(Call::Filter(filter, FILTER_FLAGS)).map(drop)
}

/// Adds a filter that hands system calls to whoever holds the returned listener.
pub fn add_filter_with_listener(filter: BpfProgramRef) -> io::Result<Option<OwnedFd>> {
    let flags = FILTER_FLAGS | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    call(Call::Filter(filter, flags))
}

/// Waits for a system call, whose caller stays blocked until [`reply`].
pub fn receive(listener: &OwnedFd) -> io::Result<seccomp_notif> {
    let mut request = seccomp_notif {
        id: 0,
        pid: 0,
        flags: 0,
        data: seccomp_data {
            nr: 0,
            arch: 0,
            instruction_pointer: 0,
            args: [0; 6],
        },
    };
    call(Call::Receive(listener, &mut request))?;
    Ok(request)
}

/// Ends a received system call with `outcome`.
pub fn reply(listener: &OwnedFd, id: u64, outcome: io::Result<()>) -> io::Result<()> {
    let error = outcome.err();
    let response = seccomp_notif_resp {
        id,
        val: 0,
        error: error.map_or(0, |error| -error.raw_os_error().unwrap_or(libc::EPERM)),
        flags: 0,
    };
    call(Call::Reply(listener, &response)).map(drop)
}

enum Call<'a> {
    CloseOnExec,
    GroupOf(i32, &'a mut i32),
    Filter(BpfProgramRef<'a>, c_ulong),
    Receive(&'a OwnedFd, &'a mut seccomp_notif),
    Reply(&'a OwnedFd, &'a seccomp_notif_resp),
}

/// Makes the call, and returns the listener if it asked for one.
#[allow(unsafe_code, reason = "seccomp's listener has no safe wrapper")]
fn call(call: Call) -> io::Result<Option<OwnedFd>> {
    let checked = |result: c_long| match i32::try_from(result) {
        Ok(result @ 0..) => Ok(result),
        _ => Err(io::Error::last_os_error()),
    };
    // SAFETY: each pointer comes from a reference that outlives the call, to the `repr(C)` type
    // that the kernel expects, and only the mutable one is written to. No descriptor is closed,
    // and the one that is adopted has just been made for us.
    unsafe {
        match call {
            Call::CloseOnExec => checked(libc::syscall(
                libc::SYS_close_range,
                FIRST_AFTER_STDERR,
                c_uint::MAX,
                libc::CLOSE_RANGE_CLOEXEC,
            ))?,
            Call::GroupOf(process, group) => {
                *group = checked(libc::getpgid(process).into())?;
                *group
            }
            Call::Filter(filter, flags) => {
                let program = sock_fprog {
                    len: filter.len().try_into().map_err(io::Error::other)?,
                    filter: filter.as_ptr().cast_mut().cast(),
                };
                let mode = libc::SECCOMP_SET_MODE_FILTER;
                let result = libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program);
                let result = checked(result)?;
                if flags & libc::SECCOMP_FILTER_FLAG_NEW_LISTENER != 0 {
                    return Ok(Some(OwnedFd::from_raw_fd(result)));
                }
                result
            }
            Call::Receive(listener, request) => {
                let (fd, request) = (listener.as_raw_fd(), std::ptr::from_mut(request));
                checked(libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_RECV, request).into())?
            }
            Call::Reply(listener, response) => {
                let (fd, response) = (listener.as_raw_fd(), std::ptr::from_ref(response));
                checked(libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_SEND, response).into())?
            }
        }
    };
    Ok(None)
}
