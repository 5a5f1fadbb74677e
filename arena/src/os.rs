//! Everything that depends on the operating system: process groups, pipes and core affinity.

use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::thread;
use std::time::Duration;
use std::{fs, io};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::process::{Pid, Signal};

/// Waits for its standard input to close, then kills its process group. It is deaf to the signals
/// that a wrapper script or a terminal may send to the whole group.
const GUARD_SCRIPT: &str = "trap '' HUP INT QUIT TERM TTIN TTOU; read -r _; kill -s KILL 0";

const BUSY_RETRIES: u32 = 100;
const BUSY_PAUSE: Duration = Duration::from_millis(10);

/// A program and all that it starts, killed together on drop or when this process dies.
///
/// The group's leader is a guard that reads from a pipe of ours. The kernel closes that pipe
/// however we end, even by `kill -9`. Ctrl-C at the terminal does not reach the group.
#[derive(Debug)]
pub struct ProcessGroup {
    /// `None` once reaped, after which the group's id may belong to someone else.
    guard: Option<Child>,
    child: Child,
}

impl ProcessGroup {
    /// Starts `command` in a new group.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut guard = spawn_guard()?;
        command.process_group(Pid::from_child(&guard).as_raw_pid());
        match spawn_when_free(command) {
            Ok(child) => Ok(Self {
                guard: Some(guard),
                child,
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

    /// Kills every process of the group and reaps the program.
    pub fn kill(&mut self) {
        let Some(mut guard) = self.guard.take() else {
            return;
        };
        // Wrappers such as `timeout` move to a group of their own.
        if matches!(self.child.try_wait(), Ok(None)) {
            kill_groups_of_children(&self.child);
        }
        kill_group(&mut guard);
        if matches!(self.child.try_wait(), Ok(None)) {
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

/// An executable that was just written stays busy while another thread's fork holds it open.
fn spawn_when_free(command: &mut Command) -> io::Result<Child> {
    for _ in 0..BUSY_RETRIES {
        match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                thread::sleep(BUSY_PAUSE);
            }
            result => return result,
        }
    }
    command.spawn()
}

/// Kills and reaps a live or unreaped process, with the group that it leads, if any.
fn kill_group(leader: &mut Child) {
    // An error means that there is nothing left to kill.
    let _ = rustix::process::kill_process_group(Pid::from_child(leader), Signal::KILL);
    let _ = leader.kill();
    let _ = leader.wait();
}

/// Kills the groups that a live process's children lead. Only Linux lists them.
fn kill_groups_of_children(parent: &Child) {
    let list = fs::read_to_string(format!("/proc/{0}/task/{0}/children", parent.id()));
    let list = list.unwrap_or_default();
    for pid in list
        .split_whitespace()
        .filter_map(|pid| Pid::from_raw(pid.parse().ok()?))
    {
        let _ = rustix::process::kill_process_group(pid, Signal::KILL);
    }
}

/// Our non-blocking ends of a child's standard streams; `None` once closed.
#[derive(Debug)]
pub(crate) struct Pipes {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
}

/// The streams that have something to read, be it only their end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Readable {
    pub stdout: bool,
    pub stderr: bool,
}

impl Pipes {
    pub fn take_from(child: &mut Child) -> io::Result<Self> {
        let pipes = Self {
            stdin: child.stdin.take(),
            stdout: child.stdout.take(),
            stderr: child.stderr.take(),
        };
        for fd in pipes.descriptors().into_iter().flatten() {
            rustix::io::ioctl_fionbio(fd, true)?;
        }
        Ok(pipes)
    }

    /// Sleeps until there is output, or room for input if `has_input`, or `timeout` has passed.
    pub fn poll(&self, has_input: bool, timeout: Duration) -> io::Result<Readable> {
        let [stdin, stdout, stderr] = self.descriptors();
        let wanted = [
            (stdout, PollFlags::IN),
            (stderr, PollFlags::IN),
            (stdin.filter(|_| has_input), PollFlags::OUT),
        ];
        // The open pipes go to the front; the filler behind them is never polled.
        let mut polled = wanted.map(|(_, flags)| PollFd::from_borrowed_fd(rustix::fs::CWD, flags));
        let mut count = 0;
        for (fd, flags) in wanted {
            if let Some(fd) = fd {
                polled[count] = PollFd::from_borrowed_fd(fd, flags);
                count += 1;
            }
        }
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        match rustix::event::poll(&mut polled[..count], Some(&timeout)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let has_event = |index: usize| !polled[index].revents().is_empty();
        Ok(Readable {
            stdout: stdout.is_some() && has_event(0),
            stderr: stderr.is_some() && has_event(usize::from(stdout.is_some())),
        })
    }

    fn descriptors(&self) -> [Option<BorrowedFd<'_>>; 3] {
        [
            self.stdin.as_ref().map(AsFd::as_fd),
            self.stdout.as_ref().map(AsFd::as_fd),
            self.stderr.as_ref().map(AsFd::as_fd),
        ]
    }
}

/// Confines this thread, and the engines that it starts from now on, to the `cores` cores that
/// belong to game slot number `slot` (from 0) among those that the process may use.
#[cfg(target_os = "linux")]
pub fn pin_current_thread(slot: usize, cores: usize) -> io::Result<()> {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    // The main thread's set, since this thread may have been pinned before.
    let allowed = sched_getaffinity(Some(rustix::process::getpid()))?;
    let mut own = CpuSet::new();
    (0..CpuSet::MAX_CPU)
        .filter(|&core| allowed.is_set(core))
        .skip(slot.saturating_mul(cores))
        .take(cores)
        .for_each(|core| own.set(core));
    if (own.count() as usize) < cores {
        let message = format!(
            "the {} available cores are too few to give each game {cores} of its own; \
             lower the concurrency or turn pinning off",
            allowed.count()
        );
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    Ok(sched_setaffinity(None, &own)?)
}

/// Fails: only Linux can pin a thread to cores.
#[cfg(not(target_os = "linux"))]
pub fn pin_current_thread(_slot: usize, _cores: usize) -> io::Result<()> {
    let message = "pinning games to cores needs Linux";
    Err(io::Error::new(io::ErrorKind::Unsupported, message))
}
