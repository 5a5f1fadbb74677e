//! Waiting on all of a child's standard streams at once.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;

/// Our non-blocking ends of a child's standard streams; `None` once closed.
#[derive(Debug)]
#[expect(missing_docs, reason = "the fields are those of `Child`")]
pub struct Pipes {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
}

impl Pipes {
    /// Takes those streams of `child` that are piped.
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
    /// Says of stdout and stderr whether each has data or an end of file to read.
    pub fn poll(&self, has_input: bool, timeout: Duration) -> io::Result<[bool; 2]> {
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
        Ok([
            stdout.is_some() && has_event(0),
            stderr.is_some() && has_event(usize::from(stdout.is_some())),
        ])
    }

    /// Does nothing, since all that a child wrote before it exited is in its pipes.
    pub fn settle(&self) {}

    fn descriptors(&self) -> [Option<BorrowedFd<'_>>; 3] {
        [
            self.stdin.as_ref().map(AsFd::as_fd),
            self.stdout.as_ref().map(AsFd::as_fd),
            self.stderr.as_ref().map(AsFd::as_fd),
        ]
    }
}
