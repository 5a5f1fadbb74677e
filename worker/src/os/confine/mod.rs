//! Confining a program on Linux. This is the work of the launcher, a fresh copy of this program
//! that has no other job.

mod calls;
mod filters;
mod kernel;
mod listener;
mod modes;
mod rules;
mod stand_ins;

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode};
use std::{fs, io, sync::mpsc, thread};

use elomill_arena::retry_while_busy;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};

pub use kernel::group_of;
pub use rules::landlock_abi;

use crate::os::policy::{Limits, Policy, Purpose};

/// This program, even after an upgrade has replaced its file.
pub const THIS_PROGRAM: &str = "/proc/self/exe";

/// Room for thread stacks and an allocator's reserves, which are mapped but hardly touched.
const UNTOUCHED_BYTES: u64 = 4 << 30;
/// Room for whatever else the user starts later, since `RLIMIT_NPROC` counts that too.
const OTHER_TASKS: u64 = 4096;
const MAX_OOM_SCORE_ADJ: &str = "1000";
/// What shells add to the number of a signal to make an exit status.
const SIGNAL_STATUS: i32 = 128;

/// Runs `command` under `policy`. An engine replaces this process. A build runs as a child,
/// because this process must stay to answer some of its system calls.
pub fn run_confined(policy: &Policy, command: &mut Command) -> io::Result<ExitCode> {
    kernel::close_inherited_files_on_exec()?;
    set_limits(policy.limits)?;
    drop_privileges()?;
    let (server, listeners) = mpsc::channel();
    let restrict_thread = || {
        rules::enforce(policy).map_err(io::Error::other)?;
        filters::enforce(policy, &server)
    };
    if policy.purpose == Purpose::Engine {
        restrict_thread()?;
        return retry_while_busy(|| Err(command.exec()));
    }
    let folder = policy.folder.clone();
    let serve = move || listeners.recv().map(|it| listener::serve(&it, &folder));
    thread::Builder::new().spawn(serve)?;
    // Landlock and seccomp bind only the thread that asks for them, and its children.
    let start = || restrict_thread().and_then(|()| command.spawn());
    let started = thread::scope(|scope| scope.spawn(start).join());
    let mut child = started.map_err(|_| io::Error::other("a thread panicked"))??;
    let status = child.wait()?;
    let code = (status.code()).or(status.signal().map(|signal| SIGNAL_STATUS + signal));
    let code = code.and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Leaves root with no more power than the owner of its files, and set-user-id programs with none.
fn drop_privileges() -> io::Result<()> {
    set_no_new_privs(true)?;
    let none = CapabilitySets {
        effective: CapabilitySet::empty(),
        permitted: CapabilitySet::empty(),
        inheritable: CapabilitySet::empty(),
    };
    Ok(set_capabilities(None, none)?)
}

/// Sets the rlimits. Those on memory and tasks are loose, and only stop growth that is too fast
/// for the sandbox's usage monitor.
fn set_limits(limits: Limits) -> io::Result<()> {
    let data = limits.memory_bytes.saturating_add(UNTOUCHED_BYTES);
    lower(Resource::Data, data)?;
    lower(Resource::Fsize, limits.file_bytes)?;
    lower(Resource::Core, 0)?;
    if let Some(running) = tasks_on_this_machine() {
        lower(Resource::Nproc, running + limits.tasks + OTHER_TASKS)?;
    }
    // Some containers forbid this, and nothing else depends on it.
    let _ = fs::write("/proc/self/oom_score_adj", MAX_OOM_SCORE_ADJ);
    Ok(())
}

fn lower(resource: Resource, limit: u64) -> io::Result<()> {
    let old = getrlimit(resource);
    let capped = |old: Option<u64>| Some(old.map_or(limit, |old| old.min(limit)));
    let new = Rlimit {
        current: capped(old.current),
        maximum: capped(old.maximum),
    };
    Ok(setrlimit(resource, new)?)
}

fn tasks_on_this_machine() -> Option<u64> {
    let load = fs::read_to_string("/proc/loadavg").ok()?;
    load.split_once('/')?.1.split(' ').next()?.parse().ok()
}
