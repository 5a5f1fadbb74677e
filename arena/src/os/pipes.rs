//! Waiting on all of a child's standard streams at once.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;

/// Our non-blocking ends of a child's standard streams; `None` once closed.
#[derive(Debug)]
pub(crate) struct Pipes {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
}

/// The streams that have data or an end of file to read.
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
