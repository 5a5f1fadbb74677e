//! An engine's life: handshake, options, new games and shutdown.

use std::path::{self, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::error::{Fault, StartCause, StartError};
use super::lines::Lines;
use super::options::{self, Declaration};
use super::process::{Process, Silence, Wait};
use super::search::Habits;
use super::{message, replay};
use crate::{EngineConfig, EngineOption, Evidence, Side, Timeouts, Variant};

/// How long an engine gets to leave by itself after `quit`.
const QUIT_GRACE: Duration = Duration::from_millis(300);

/// Declarations beyond this many are ignored, so that endless output cannot fill the memory.
const MAX_OPTIONS: usize = 10_000;

/// For waits that nobody can call off.
pub(super) static NEVER_ABORT: AtomicBool = AtomicBool::new(false);

/// A running UCI engine. On drop it is asked to quit, and then its process group is killed.
#[derive(Debug)]
pub struct Engine {
    pub(super) process: Process,
    pub(super) variant: Variant,
    pub(super) timeouts: Timeouts,
    pub(super) habits: Habits,
    /// The `position` and `go` lines of the latest search.
    pub(super) request: String,
    program: PathBuf,
    working_dir: PathBuf,
    declared: Vec<Declaration>,
    /// The options of the test.
    options: Vec<EngineOption>,
    /// The `setoption` lines that were sent for them, and those for the present game.
    option_commands: Vec<String>,
    trial_commands: Vec<String>,
    asked_to_quit: Option<Instant>,
}

impl Engine {
    /// Starts the program, sets its options and waits until it is ready.
    pub fn start(
        config: &EngineConfig,
        variant: Variant,
        timeouts: Timeouts,
    ) -> Result<Self, StartError> {
        Self::start_unless(&NEVER_ABORT, config, variant, timeouts)
    }

    pub(crate) fn start_unless(
        abort: &AtomicBool,
        config: &EngineConfig,
        variant: Variant,
        timeouts: Timeouts,
    ) -> Result<Self, StartError> {
        let mut engine = Self::spawn(config, variant, timeouts).map_err(|cause| StartError {
            program: config.program.clone(),
            cause,
            stderr: String::new(),
        })?;
        match engine.set_up(abort) {
            Ok(()) => Ok(engine),
            Err(cause) => Err(engine.give_up(cause)),
        }
    }

    /// Sets the `trial` options, which change from game to game, and makes the engine forget
    /// earlier games. One that refuses an option or does not answer is killed.
    pub(crate) fn new_game(
        &mut self,
        trial: &[EngineOption],
        abort: &AtomicBool,
    ) -> Result<(), StartError> {
        let commands = options::commands(&self.declared, trial, Variant::Standard);
        self.trial_commands = commands.map_err(|error| self.give_up(Box::new(error).into()))?;
        self.process.send_each(&self.trial_commands);
        self.process.send("ucinewgame\n");
        self.confirm_options(trial, abort)
            .map_err(|cause| self.give_up(cause))
    }

    /// Sends `quit` without waiting, so that several engines can wind down at once.
    pub(crate) fn ask_to_quit(&mut self) -> Instant {
        *self.asked_to_quit.get_or_insert_with(|| {
            self.process.send("quit\n");
            self.process.close_stdin();
            Instant::now()
        })
    }

    pub(crate) fn kill(&mut self) {
        self.process.kill();
    }

    /// What is known about a fault in the latest search. Must be called before [`Self::kill`].
    pub(crate) fn evidence(&mut self, side: Side, fault: &Fault) -> Evidence {
        Evidence {
            side,
            summary: format!("{side} {fault}"),
            exit: self.process.exit_status().map(|status| status.to_string()),
            stderr: self.process.stderr(),
            transcript: self.process.transcript(),
            replay: self.replay_command(),
        }
    }

    pub(super) fn replay_command(&self) -> String {
        let lines = (["uci"].into_iter())
            .chain(self.option_commands.iter().map(String::as_str))
            .chain(self.trial_commands.iter().map(String::as_str))
            .chain(["ucinewgame", "isready"])
            .chain(self.request.lines());
        replay::command(&self.program, &self.working_dir, lines)
    }

    /// Waits until the engine has dealt with all that it was sent, and drops what it says.
    pub(super) fn synchronize(&mut self, abort: &AtomicBool) -> Result<(), Silence> {
        let patience = self.timeouts.startup_timeout;
        await_ready(&mut self.process, &mut self.habits, patience, abort, |_| {})
    }

    fn spawn(
        config: &EngineConfig,
        variant: Variant,
        timeouts: Timeouts,
    ) -> Result<Self, StartCause> {
        // A path is relative to our directory, not the engine's. A bare name is sought in PATH.
        let program = match config.program.components().count() {
            1 => config.program.clone(),
            _ => path::absolute(&config.program).map_err(StartCause::Spawn)?,
        };
        let working_dir = (path::absolute(&config.working_dir).ok())
            .filter(|dir| dir.is_dir())
            .ok_or_else(|| missing_directory(config))?;
        let process = match &config.confinement {
            None => Process::spawn(Command::new(&program).current_dir(&working_dir)),
            Some(confinement) => Process::spawn_confined(&program, confinement.as_ref()),
        };
        let process = match process {
            Err(_) if program.is_dir() => return Err(StartCause::Folder),
            other => other.map_err(StartCause::Spawn)?,
        };
        Ok(Self {
            process,
            variant,
            timeouts,
            habits: Habits::default(),
            request: String::new(),
            program,
            working_dir,
            declared: Vec::new(),
            options: config.options.clone(),
            option_commands: Vec::new(),
            trial_commands: Vec::new(),
            asked_to_quit: None,
        })
    }

    fn set_up(&mut self, abort: &AtomicBool) -> Result<(), StartCause> {
        self.declared =
            (self.handshake(abort)).map_err(|silence| self.explain(silence, "uciok"))?;
        self.option_commands =
            options::commands(&self.declared, &self.options, self.variant).map_err(Box::new)?;
        self.process.send_each(&self.option_commands);
        self.confirm_options(&[], abort)
    }

    /// Waits until the engine is ready, which must be with no complaint about its options.
    fn confirm_options(
        &mut self,
        trial: &[EngineOption],
        abort: &AtomicBool,
    ) -> Result<(), StartCause> {
        let (patience, mut refusal) = (self.timeouts.startup_timeout, None);
        let hear = |line: &[u8]| {
            if refusal.is_none() {
                refusal = options::refusal(line, self.options.iter().chain(trial));
            }
        };
        await_ready(&mut self.process, &mut self.habits, patience, abort, hear)
            .map_err(|silence| self.explain(silence, "readyok"))?;
        refusal.map_or(Ok(()), |error| Err(Box::new(error).into()))
    }

    fn handshake(&mut self, abort: &AtomicBool) -> Result<Vec<Declaration>, Silence> {
        self.process.send("uci\n");
        let mut wait = Wait::new(Instant::now(), self.timeouts.startup_timeout, abort);
        let mut declared = Vec::new();
        loop {
            for line in Lines(self.process.receive(&mut wait)?) {
                if message::is_uciok(line) {
                    return Ok(declared);
                }
                if declared.len() < MAX_OPTIONS {
                    declared.extend(Declaration::parse(line));
                }
            }
        }
    }

    fn explain(&self, silence: Silence, awaited: &'static str) -> StartCause {
        match silence {
            Silence::TimedOut => StartCause::TimedOut(self.timeouts.startup_timeout, awaited),
            Silence::Exited(status) => StartCause::Exited(status, awaited),
            Silence::Aborted => StartCause::Aborted,
        }
    }

    fn give_up(&mut self, cause: StartCause) -> StartError {
        self.kill();
        StartError {
            program: self.program.clone(),
            cause,
            stderr: self.process.stderr(),
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let asked = self.ask_to_quit();
        let mut wait = Wait::new(asked, QUIT_GRACE, &NEVER_ABORT);
        while self.process.receive(&mut wait).is_ok() {}
    }
}

/// Sends `isready`, and hands each line up to the answer to `hear`.
fn await_ready(
    process: &mut Process,
    habits: &mut Habits,
    patience: Duration,
    abort: &AtomicBool,
    mut hear: impl FnMut(&[u8]),
) -> Result<(), Silence> {
    process.send("isready\n");
    let mut wait = Wait::new(Instant::now(), patience, abort);
    loop {
        let lines = Lines(process.receive(&mut wait)?);
        habits.note_idle_output(lines.clone());
        if lines.inspect(|line| hear(line)).any(message::is_readyok) {
            return Ok(());
        }
    }
}

/// The directory is often the program's own, and then a mistyped program is the real cause.
fn missing_directory(config: &EngineConfig) -> StartCause {
    match config.program.metadata() {
        Err(error) if config.program.is_absolute() => StartCause::Spawn(error),
        _ => StartCause::NoWorkingDir(config.working_dir.clone()),
    }
}
