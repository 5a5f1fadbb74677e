//! An engine's process: lines in and out, and no wait without a deadline.

use std::io::{self, ErrorKind, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::lines::{LineBuffer, Lines};
use super::log::{EngineLog, Stream};
use super::tail::{Tail, Transcript};
use crate::Enclosure;
use crate::os::{Pipes, ProcessGroup};

/// How often a wait checks for an abort and for the engine's exit. An exit does not close the pipes
/// if a child of the engine has inherited them.
const TICK: Duration = Duration::from_millis(50);

/// The interval once standard output has closed, when the exit is most likely imminent.
const CLOSING_TICK: Duration = Duration::from_millis(2);

/// Longer waits are cut to this, so that adding one to an [`Instant`] cannot overflow.
const LONGEST_WAIT: Duration = Duration::from_hours(365 * 24);

/// Why a wait ended with no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoReply {
    TimedOut,
    Exited(ExitStatus),
    Aborted,
}

/// The wait for one answer, which may take many reads.
#[derive(Debug)]
pub(super) struct Wait<'a> {
    abort: &'a AtomicBool,
    deadline: Instant,
    next_tick: Instant,
    /// Set before the last look at the pipes, so that an answer that is already there counts
    /// even if this thread was kept from running until after the deadline.
    over: Option<NoReply>,
}

impl<'a> Wait<'a> {
    pub fn new(start: Instant, timeout: Duration, abort: &'a AtomicBool) -> Self {
        Self {
            abort,
            deadline: start + timeout.min(LONGEST_WAIT),
            next_tick: start + TICK,
            over: None,
        }
    }

    /// Brings the deadline forward to `timeout` from now, unless it is nearer than that.
    pub fn shorten(&mut self, timeout: Duration) {
        self.deadline = self.deadline.min(Instant::now() + timeout);
    }
}

/// A running program that reads and writes lines. Dropping it kills its process group.
#[derive(Debug)]
pub(super) struct Process {
    group: ProcessGroup,
    /// Fields are dropped in order, so the group is killed before its sandbox is removed.
    enclosure: Option<Box<dyn Enclosure>>,
    pipes: Pipes,
    /// Input for which the pipe had no room yet.
    unsent: Vec<u8>,
    output: LineBuffer,
    errors: LineBuffer,
    stderr: Tail,
    transcript: Transcript,
    log: Option<(Arc<dyn EngineLog>, u32)>,
}

impl Process {
    pub fn spawn(
        command: &mut Command,
        mut enclosure: Option<Box<dyn Enclosure>>,
        log: Option<Arc<dyn EngineLog>>,
    ) -> io::Result<Self> {
        command.stdin(Stdio::piped());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group = ProcessGroup::spawn(command)?;
        if let Some(enclosure) = &mut enclosure {
            enclosure.admit(group.child_mut());
        }
        Ok(Self {
            pipes: Pipes::take_from(group.child_mut())?,
            log: log.map(|log| (log, group.child_mut().id())),
            group,
            enclosure,
            unsent: Vec::new(),
            output: LineBuffer::new(),
            errors: LineBuffer::new(),
            stderr: Tail::default(),
            transcript: Transcript::default(),
        })
    }

    /// Sends whole lines without blocking. What does not fit goes out during the next wait,
    /// which is also where a process that has died or stopped reading is found out.
    pub fn send(&mut self, lines: &str) {
        self.transcript.sent(lines.as_bytes());
        self.unsent.extend_from_slice(lines.as_bytes());
        self.write_stdin();
        self.log(Stream::Stdin, lines.as_bytes());
    }

    /// Sends each command as a line.
    pub fn send_each(&mut self, commands: &[String]) {
        for command in commands {
            self.send(&format!("{command}\n"));
        }
    }

    /// Waits for one or more whole lines.
    pub fn receive(&mut self, wait: &mut Wait) -> Result<&[u8], NoReply> {
        self.output.consume();
        while self.output.whole_lines().is_empty() {
            if wait.abort.load(Ordering::Relaxed) {
                return Err(NoReply::Aborted);
            }
            if let Some(no_reply) = wait.over {
                return Err(no_reply);
            }
            let timeout = self.next_sleep(wait);
            self.exchange(timeout, wait.over.is_some());
        }
        Ok(self.output.whole_lines())
    }

    /// The whole lines that have arrived since the last wait.
    pub fn receive_pending(&mut self) -> &[u8] {
        self.output.consume();
        self.read_stdout();
        self.output.whole_lines()
    }

    pub fn close_stdin(&mut self) {
        self.pipes.stdin = None;
    }

    pub fn kill(&mut self) {
        self.group.kill();
    }

    pub fn stderr(&self) -> String {
        // If the sandbox killed the engine, its reason is shown instead, since the engine's own
        // output does not explain that.
        let breach = self
            .enclosure
            .as_ref()
            .and_then(|enclosure| enclosure.breach());
        breach.unwrap_or_else(|| self.stderr.text())
    }

    pub fn transcript(&self) -> String {
        self.transcript.text(self.output.unfinished_line())
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.group.child_mut().try_wait().ok().flatten()
    }

    /// Notes in `wait` whether it is over, and returns how long the next poll may sleep.
    fn next_sleep(&mut self, wait: &mut Wait) -> Duration {
        let now = Instant::now();
        let is_closing = self.pipes.stdout.is_none();
        let is_late = now >= wait.deadline;
        if is_closing || is_late || now >= wait.next_tick {
            wait.next_tick = now + if is_closing { CLOSING_TICK } else { TICK };
            let exit = self.exit_status().map(NoReply::Exited);
            if exit.is_some() {
                self.pipes.settle();
            }
            wait.over = exit.or(is_late.then_some(NoReply::TimedOut));
        }
        match wait.over {
            Some(_) => Duration::ZERO,
            None => wait.deadline.min(wait.next_tick) - now,
        }
    }

    /// Sleeps until a pipe is ready, and serves those that are.
    fn exchange(&mut self, timeout: Duration, is_last: bool) {
        // A poll that fails or is cut short by a signal must not hide an answer: try every pipe.
        let polled = self.pipes.poll(!self.unsent.is_empty(), timeout);
        let [stdout, stderr] = polled.ok().filter(|_| !is_last).unwrap_or([true; 2]);
        if stdout {
            self.read_stdout();
        }
        if stderr {
            self.read_stderr();
        }
        if !self.unsent.is_empty() {
            self.write_stdin();
        }
    }

    fn write_stdin(&mut self) {
        let written = transfer(&mut self.pipes.stdin, |pipe| pipe.write(&self.unsent));
        self.unsent.drain(..written);
    }

    fn read_stdout(&mut self) {
        transfer(&mut self.pipes.stdout, |pipe| self.output.read_from(pipe));
        self.transcript.received(self.output.whole_lines());
        self.log(Stream::Stdout, self.output.whole_lines());
    }

    fn read_stderr(&mut self) {
        self.errors.consume();
        let count = transfer(&mut self.pipes.stderr, |pipe| self.errors.read_from(pipe));
        self.stderr.push(self.errors.latest(count));
        self.log(Stream::Stderr, self.errors.whole_lines());
    }

    fn log(&self, stream: Stream, text: &[u8]) {
        if let Some((log, process_id)) = self.log.as_ref().filter(|_| !text.is_empty()) {
            log.record(*process_id, stream, &mut Lines(text));
        }
    }
}

impl Drop for Process {
    /// Logs the last words of an engine that died in the middle of a line.
    fn drop(&mut self) {
        self.log(Stream::Stdout, self.output.unfinished_line());
        self.log(Stream::Stderr, self.errors.unfinished_line());
    }
}

/// Reads or writes once and returns the byte count. Closes a pipe whose other end is gone.
fn transfer<P>(pipe: &mut Option<P>, attempt: impl FnOnce(&mut P) -> io::Result<usize>) -> usize {
    match pipe.as_mut().map(attempt) {
        Some(Ok(count @ 1..)) => count,
        Some(Err(e)) if matches!(e.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => 0,
        _ => {
            *pipe = None;
            0
        }
    }
}
