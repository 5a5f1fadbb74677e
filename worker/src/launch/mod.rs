//! Running other programs. Every build, bench and version probe runs through [`Job`],
//! and every engine is described to the arena by [`engine`].

mod environment;
mod output;

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use elomill_arena::{Enclosure, EngineCommand, EngineOption, ProcessGroup};
use tokio_util::sync::CancellationToken;

pub use elomill_arena::Stream;
pub use environment::{command, confined_flag_variables};
pub use output::LogTail;
use output::Output;

use crate::os;

/// How soon a cancellation or the end of a process is noticed.
const TICK: Duration = Duration::from_millis(20);
/// The same once a process has closed its output, when it is most likely about to exit.
const CLOSING_TICK: Duration = Duration::from_millis(1);
/// How long output is read after the end, in case a process outside the group keeps writing.
const DRAIN_LIMIT: Duration = Duration::from_secs(1);

/// An unconfined engine that runs in the folder of its executable.
pub fn engine(program: &Path, options: Vec<EngineOption>) -> EngineCommand {
    EngineCommand {
        program: program.to_owned(),
        working_dir: program.parent().unwrap_or(program).to_owned(),
        options,
        ..EngineCommand::default()
    }
}

/// A program to run to its end, in a process group of its own.
pub struct Job {
    /// Takes the arguments and further variables.
    pub command: Command,
    /// Is given the most bytes that the job is seen to use.
    pub peak_memory: Option<Arc<AtomicU64>>,
    /// Is all that the job reads. It must fit in a pipe.
    pub input: Option<&'static str>,
    program: OsString,
    /// How many of the command's first arguments are the sandbox's.
    launcher_arguments: usize,
    enclosure: Option<Box<dyn Enclosure>>,
    time_limit: Duration,
    sleep_limit: Option<Duration>,
}

/// How a [`Job`] ended. None of its processes is left, whichever it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// By itself.
    Status(ExitStatus),
    /// It ran past its time limit.
    TimedOut(Duration),
    /// It wrote nothing and used no processor time for this long.
    Asleep(Duration),
    /// The reader of its output stopped it.
    Stopped,
}

impl Job {
    /// A job that runs `program` in `folder`.
    pub fn new(program: impl AsRef<OsStr>, folder: &Path, time_limit: Duration) -> Self {
        let mut command = command(&program);
        command.current_dir(folder);
        Self::of(program.as_ref(), command, None, time_limit)
    }

    /// A job that runs an engine as its games would.
    pub fn of_engine(engine: &EngineCommand, time_limit: Duration) -> io::Result<Self> {
        let mut job = if let Some(confinement) = &engine.confinement {
            let (command, enclosure) = confinement.enclose(&engine.program)?;
            Self::of(
                engine.program.as_ref(),
                command,
                Some(enclosure),
                time_limit,
            )
        } else {
            let mut job = Self::new(&engine.program, &engine.working_dir, time_limit);
            job.command.envs(engine.env.clone());
            job
        };
        job.command.args(&engine.args);
        Ok(job)
    }

    /// A job for a `command` that runs `program`, directly or through the sandbox's launcher.
    pub fn of(
        program: &OsStr,
        mut command: Command,
        enclosure: Option<Box<dyn Enclosure>>,
        time_limit: Duration,
    ) -> Self {
        command.stdin(Stdio::null());
        Self {
            launcher_arguments: command.get_args().len(),
            command,
            program: program.to_owned(),
            enclosure,
            time_limit,
            sleep_limit: None,
            peak_memory: None,
            input: None,
        }
    }

    /// The program and its arguments, as a person would type them.
    pub fn command_line(&self) -> String {
        let arguments = self.command.get_args().skip(self.launcher_arguments);
        let words: Vec<_> = [&*self.program].into_iter().chain(arguments).collect();
        words.join(" ".as_ref()).display().to_string()
    }

    /// Ends the job once it has done nothing at all for `limit`.
    #[must_use]
    pub fn with_sleep_limit(mut self, limit: Duration) -> Self {
        self.sleep_limit = Some(limit);
        self
    }

    /// Runs the job and hands each line of its output to `read`. To be cancelled is an error.
    pub fn run(
        self,
        cancel: &CancellationToken,
        read: impl FnMut(Stream, &str) -> ControlFlow<()>,
    ) -> io::Result<Exit> {
        self.run_timed(cancel, read).map(|(exit, _)| exit)
    }

    /// Like [`Self::run`], with the processor time of a job that ends by itself.
    pub fn run_timed(
        mut self,
        cancel: &CancellationToken,
        mut read: impl FnMut(Stream, &str) -> ControlFlow<()>,
    ) -> io::Result<(Exit, Duration)> {
        check(cancel)?;
        if let Some(input) = self.input {
            let (reader, mut writer) = io::pipe()?;
            writer.write_all(input.as_bytes())?;
            self.command.stdin(reader);
        }
        self.command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group = ProcessGroup::spawn(&mut self.command)?;
        let mut pipes = Output::take_from(group.child_mut())?;
        if let Some(enclosure) = &mut self.enclosure {
            enclosure.admit(group.child_mut());
        }

        let start = Instant::now();
        let (deadline, mut next_look) = (start + self.time_limit, start);
        let mut sleep = self.sleep_limit.map(HangDetector::new);
        let exit = loop {
            check(cancel)?;
            let timeout = if pipes.is_open() { TICK } else { CLOSING_TICK };
            let ControlFlow::Continue(wrote) = pipes.pump(timeout, &mut read)? else {
                return Ok((Exit::Stopped, Duration::ZERO));
            };
            if let Some((status, time)) = group.try_wait_timed()? {
                break (Exit::Status(status), time);
            }
            if let Some(peak) = self
                .peak_memory
                .as_ref()
                .filter(|_| Instant::now() > next_look)
            {
                peak.fetch_max(os::memory_of(&mut group), Ordering::Relaxed);
                // The looks grow rarer, since each takes time from the job.
                next_look = Instant::now() + TICK.max(start.elapsed() / 4);
            }
            if Instant::now() > deadline {
                break (Exit::TimedOut(self.time_limit), Duration::ZERO);
            }
            if let Some(sleep) = &mut sleep
                && sleep.is_hung(&mut group, wrote)
            {
                break (Exit::Asleep(sleep.limit), Duration::ZERO);
            }
        };
        drop(group);
        pipes.drain(DRAIN_LIMIT, &mut read)?;
        if let Some(breach) = self.enclosure.and_then(|enclosure| enclosure.breach()) {
            let _ = read(Stream::Stderr, &breach);
        }
        Ok(exit)
    }
}

impl Exit {
    /// Whether the job ended by itself, with status 0.
    pub fn is_success(self) -> bool {
        matches!(self, Self::Status(status) if status.success())
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Status(status) => write!(f, "ended with {status}"),
            Self::TimedOut(limit) => write!(f, "did not end within {limit:?}"),
            Self::Asleep(limit) => write!(f, "hung, doing nothing for {limit:?}"),
            Self::Stopped => write!(f, "wrote without end"),
        }
    }
}

/// Turns a cancellation into an error, so that `?` abandons the work.
pub fn check(cancel: &CancellationToken) -> io::Result<()> {
    if cancel.is_cancelled() {
        return Err(io::Error::other("the work was cancelled"));
    }
    Ok(())
}

/// Detects a process group that neither writes nor uses processor time.
struct HangDetector {
    limit: Duration,
    last_look: Instant,
    last_active: Instant,
    ticks: Option<u64>,
}

impl HangDetector {
    const LOOKS_PER_LIMIT: u32 = 5;

    fn new(limit: Duration) -> Self {
        Self {
            limit,
            last_look: Instant::now(),
            last_active: Instant::now(),
            ticks: None,
        }
    }

    fn is_hung(&mut self, group: &mut ProcessGroup, wrote: bool) -> bool {
        let now = Instant::now();
        if wrote {
            (self.last_look, self.last_active) = (now, now);
        }
        if now - self.last_look < self.limit / Self::LOOKS_PER_LIMIT {
            return false;
        }
        let ticks = os::ticks_if_asleep(group);
        if ticks.is_none() || ticks != self.ticks {
            self.last_active = now;
        }
        (self.last_look, self.ticks) = (now, ticks);
        now - self.last_active >= self.limit
    }
}

// They run shell scripts.
#[cfg(all(test, unix))]
mod tests;
