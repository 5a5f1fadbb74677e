//! Process groups that cannot outlive this process.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{fs, io};

use backon::{BlockingRetryable, ConstantBuilder};
use rustix::process::{Pid, Signal};

use super::signals::{Recipient, kill_child, send_signal};

/// Waits for its standard input to close, then kills the group whose id is its own pid. So it can
/// kill only a group that it leads. It ignores the signals that a wrapper script or a terminal may
/// send to the whole group, or it would die before it had done that.
const GUARD_SCRIPT: &str =
    "trap '' HUP INT QUIT TERM TTIN TTOU; read -r _; [ $$ -gt 1 ] && kill -s KILL -- -$$";

/// A program and all that it starts, killed together on drop or when this process dies.
///
/// The group's leader is a guard that reads from a pipe of ours. The kernel closes that pipe
/// however we end, even by `kill -9`. Ctrl-C at the terminal does not reach the group.
#[derive(Debug)]
pub struct ProcessGroup {
    /// `None` once reaped, after which the group's id may belong to someone else.
    guard: Option<Child>,
    child: Child,
    /// Whether the program was reaped behind the back of `child`, whose id is then stale.
    is_reaped: bool,
}

impl ProcessGroup {
    /// Starts `command` in a new group.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut guard = spawn_guard()?;
        command.process_group(Pid::from_child(&guard).as_raw_pid());
        match retry_while_busy(|| command.spawn()) {
            Ok(child) => Ok(Self {
                guard: Some(guard),
                child,
                is_reaped: false,
            }),
            Err(error) => {
                kill_group(&mut guard);
                Err(error)
            }
        }
    }

    /// The program itself, for its pipes and its exit status.
    pub fn child_mut(&mut self) -> &mut Child {
        &mut self.child
    }

    /// If the program has ended, its status and the processor time that it and the children that
    /// it waited for have used. After that, its `Child` must not be waited for or killed.
    #[doc(hidden)]
    #[allow(unsafe_code, reason = "`wait4` has no safe wrapper")]
    pub fn try_wait_timed(&mut self) -> io::Result<Option<(ExitStatus, Duration)>> {
        let (id, mut status) = (self.child.id().cast_signed(), 0);
        // SAFETY: zeros are a valid `rusage`, and the call writes only to it and to `status`.
        let (found, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (
                libc::wait4(id, &raw mut status, libc::WNOHANG, &raw mut usage),
                usage,
            )
        };
        let time = |it: libc::timeval| {
            Duration::from_secs(it.tv_sec.try_into().unwrap_or_default())
                + Duration::from_micros(it.tv_usec.try_into().unwrap_or_default())
        };
        self.is_reaped |= found > 0;
        match found {
            ..0 => Err(io::Error::last_os_error()),
            0 => Ok(None),
            _ => Ok(Some((
                ExitStatus::from_raw(status),
                time(usage.ru_utime) + time(usage.ru_stime),
            ))),
        }
    }

    fn is_running(&mut self) -> bool {
        !self.is_reaped && matches!(self.child.try_wait(), Ok(None))
    }

    /// Kills every process of the group and reaps the program.
    pub fn kill(&mut self) {
        let Some(mut guard) = self.guard.take() else {
            return;
        };
        // Wrappers such as `timeout` move to a group of their own, which killing ours would miss.
        if self.is_running() {
            kill_groups_of_children(&self.child);
        }
        kill_group(&mut guard);
        if self.is_running() {
            kill_group(&mut self.child);
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
    }
}

fn spawn_guard() -> io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", GUARD_SCRIPT])
        .env_clear()
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .map_err(|error| io::Error::other(format!("cannot run /bin/sh: {error}")))
}

/// Repeats `start` on `ETXTBSY`. A process that another thread forks while we write an executable
/// inherits the open file, and the executable cannot be run until that process has called `exec`.
pub fn retry_while_busy<T>(start: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let delays = ConstantBuilder::new().with_delay(Duration::from_millis(10));
    let is_busy = |error: &io::Error| error.kind() == io::ErrorKind::ExecutableFileBusy;
    start.retry(delays.with_max_times(100)).when(is_busy).call()
}

/// Kills and reaps a live or unreaped process, with the group that it leads, if any.
fn kill_group(leader: &mut Child) {
    // An error means that there is nothing left to kill.
    let group = Recipient::Group(Pid::from_child(leader).as_raw_pid());
    let _ = send_signal(group, Some(Signal::KILL));
    let _ = kill_child(leader);
}

/// Kills the groups that a live process's children lead. Only Linux lists them.
fn kill_groups_of_children(parent: &Child) {
    let list = fs::read_to_string(format!("/proc/{0}/task/{0}/children", parent.id()));
    let list = list.unwrap_or_default();
    for id in list.split_whitespace().flat_map(str::parse) {
        let _ = send_signal(Recipient::Group(id), Some(Signal::KILL));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guard_spares_a_group_that_it_does_not_lead() {
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", GUARD_SCRIPT]).stdin(Stdio::null());
        let mut group = ProcessGroup::spawn(guard.stderr(Stdio::null())).unwrap();
        // Had it killed the group, it would have died of that signal itself.
        assert_eq!(group.child_mut().wait().unwrap().code(), Some(1));
    }
}
