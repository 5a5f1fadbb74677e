//! An engine's life: handshake, options, new games and shutdown.

use std::path;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::complaint::Complaint;
use super::error::{Fault, StartCause, StartError};
use super::lines::Lines;
use super::options::{self, Declaration, OptionError};
use super::process::{NoReply, Process, Wait};
use super::stray_output::StrayOutput;
use super::{message, replay};
use crate::{EngineCommand, EngineOption, Evidence, OptionOrigin, Side, Timeouts, Variant};

/// How long an engine gets to leave by itself after `quit`.
const QUIT_GRACE: Duration = Duration::from_millis(300);

/// Declarations beyond this many are ignored, so that endless output cannot fill the memory.
const MAX_OPTIONS: usize = 10_000;
const MAX_COMPLAINTS: usize = 32;

/// The abort flag for waits that cannot be aborted.
pub(crate) static NEVER_ABORT: AtomicBool = AtomicBool::new(false);

/// A running UCI engine. On drop it is asked to quit, and then its process group is killed.
#[derive(Debug)]
pub struct Engine {
    pub(super) process: Process,
    pub(super) variant: Variant,
    pub(super) timeouts: Timeouts,
    pub(super) stray: StrayOutput,
    /// The `position` and `go` lines of the latest search.
    pub(super) request: String,
    /// What it said during that search, if a caller wants it.
    pub(crate) search_output: Option<Vec<u8>>,
    /// Off for a caller that reads the scores in that output itself.
    pub(super) reads_scores: bool,
    /// How it was started, with absolute paths.
    command: EngineCommand,
    declared: Vec<Declaration>,
    /// The options of the test.
    options: Vec<EngineOption>,
    /// The `setoption` lines that were sent for them, and those for the present game.
    option_commands: Vec<String>,
    tuned_commands: Vec<String>,
    /// How the test's options were changed to fit.
    warnings: Vec<String>,
    complaints: Vec<Complaint>,
    asked_to_quit: Option<Instant>,
}

impl Engine {
    /// Starts the program, sets its options and waits until it is ready, unless `abort` is set.
    pub(crate) fn launch(
        abort: &AtomicBool,
        config: &EngineCommand,
        variant: Variant,
        timeouts: Timeouts,
    ) -> Result<Self, StartError> {
        let mut engine = Self::spawn_or_explain(config, variant, timeouts)?;
        let mut outcome = engine.set_up(abort);
        if !matches!(outcome, Err(StartCause::Option(_) | StartCause::Aborted))
            && let Some(refusal) = engine.complaint_caused_by_options(config, abort)
        {
            outcome = Err(Box::new(refusal).into());
        }
        match outcome {
            Ok(()) => Ok(engine),
            Err(cause) => Err(engine.fail_start(cause)),
        }
    }

    /// Starts the program and sets no option. `on_line` gets what it says up to `uciok`.
    pub(super) fn launch_without_options(
        abort: &AtomicBool,
        config: &EngineCommand,
        timeouts: Timeouts,
        on_line: impl FnMut(&[u8]),
    ) -> Result<Self, StartError> {
        let mut engine = Self::spawn_or_explain(config, Variant::Standard, timeouts)?;
        match engine.handshake(abort, on_line) {
            Ok(_) => Ok(engine),
            Err(no_reply) => Err(engine.fail_start(engine.explain(no_reply, "uciok"))),
        }
    }

    /// Warnings from its start, each worded to follow the engine's name.
    #[doc(hidden)]
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let said = |complaint: &Complaint| format!("says: {}", complaint.text);
        (self.warnings.iter().cloned()).chain(self.complaints.iter().map(said))
    }

    pub(crate) fn declared(&self) -> &[Declaration] {
        &self.declared
    }

    /// Sets the `tuned` options, which change from game to game, and makes the engine forget
    /// earlier games. One that refuses an option or does not answer is killed.
    pub(crate) fn new_game(
        &mut self,
        tuned: &[EngineOption],
        abort: &AtomicBool,
    ) -> Result<(), StartError> {
        let commands = options::commands(&self.declared, tuned, Variant::Standard);
        self.tuned_commands = commands.map_err(|error| self.fail_start(Box::new(error).into()))?;
        self.process.send_each(&self.tuned_commands);
        self.process.send("ucinewgame\n");
        self.confirm_options(tuned, abort)
            .map_err(|cause| self.fail_start(cause))
    }

    /// Sends `quit` without waiting, so that several engines can wind down at once.
    pub(crate) fn ask_to_quit(&mut self) -> Instant {
        *self.asked_to_quit.get_or_insert_with(|| {
            self.process.send("quit\n");
            self.process.close_stdin();
            Instant::now()
        })
    }

    pub(crate) fn has_searched(&self) -> bool {
        self.stray.searches > 0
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
            .chain(self.tuned_commands.iter().map(String::as_str))
            .chain(["ucinewgame", "isready"])
            .chain(self.request.lines());
        replay::command(&self.command, lines)
    }

    /// Waits until the engine has dealt with all that it was sent, and drops what it says.
    pub(super) fn synchronize(&mut self, abort: &AtomicBool) -> Result<(), NoReply> {
        self.synchronize_within(self.timeouts.startup_timeout, abort)
    }

    pub(super) fn synchronize_within(
        &mut self,
        timeout: Duration,
        abort: &AtomicBool,
    ) -> Result<(), NoReply> {
        await_ready(&mut self.process, &mut self.stray, timeout, abort, |_| {})
    }

    fn spawn_or_explain(
        config: &EngineCommand,
        variant: Variant,
        timeouts: Timeouts,
    ) -> Result<Self, StartError> {
        Self::spawn(config, variant, timeouts).map_err(|cause| StartError {
            program: config.program.clone(),
            cause,
            stderr: String::new(),
        })
    }

    fn spawn(
        config: &EngineCommand,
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
        let command = match &config.confinement {
            None => {
                let mut command = Command::new(&program);
                command.current_dir(&working_dir).envs(config.env.clone());
                Ok((command, None))
            }
            Some(confinement) => (confinement.enclose(&program)).map(|(it, by)| (it, Some(by))),
        };
        let process = command.and_then(|(mut command, enclosure)| {
            Process::spawn(command.args(&config.args), enclosure, config.log.clone())
        });
        let process = match process {
            Err(_) if program.is_dir() => return Err(StartCause::Folder),
            other => other.map_err(StartCause::Spawn)?,
        };
        Ok(Self {
            process,
            variant,
            timeouts,
            stray: StrayOutput::default(),
            request: String::new(),
            search_output: None,
            reads_scores: true,
            command: EngineCommand {
                program,
                working_dir,
                ..config.clone()
            },
            declared: Vec::new(),
            options: config.options.clone(),
            option_commands: Vec::new(),
            tuned_commands: Vec::new(),
            warnings: Vec::new(),
            complaints: Vec::new(),
            asked_to_quit: None,
        })
    }

    fn set_up(&mut self, abort: &AtomicBool) -> Result<(), StartCause> {
        self.declared =
            (self.handshake(abort, |_| {})).map_err(|no_reply| self.explain(no_reply, "uciok"))?;
        self.options = options::fitted(&self.declared, &self.options, &mut self.warnings);
        self.option_commands =
            options::commands(&self.declared, &self.options, self.variant).map_err(Box::new)?;
        self.process.send_each(&self.option_commands);
        let outcome = self.confirm_options(&[], abort);
        let stderr = self.process.stderr();
        for complaint in Lines(stderr.as_bytes()).filter_map(Complaint::parse) {
            note(&mut self.complaints, complaint);
        }
        outcome
    }

    /// Finds a complaint that the user's options caused. Engines also complain of unrelated things,
    /// such as a missing book, so this starts a second copy without those options, and looks for a
    /// complaint that only the first made.
    fn complaint_caused_by_options(
        &self,
        config: &EngineCommand,
        abort: &AtomicBool,
    ) -> Option<OptionError> {
        let may_blame = |complaint: &&Complaint| complaint.may_blame(&self.options);
        let mut suspects = self.complaints.iter().filter(may_blame).peekable();
        suspects.peek()?;
        let mut config = config.clone();
        (config.options).retain(|option| option.origin == OptionOrigin::Default);
        let mut control = Self::spawn(&config, self.variant, self.timeouts).ok()?;
        // The copy may fail to start without the options. Its complaints until then still count.
        let _ = control.set_up(abort);
        let caused = suspects.find(|it| !control.complaints.iter().any(|usual| usual.is_like(it)));
        caused.map(|complaint| OptionError::RefusedSome(complaint.text.clone()))
    }

    /// Waits until the engine is ready, and fails if it complains about one of its options.
    fn confirm_options(
        &mut self,
        tuned: &[EngineOption],
        abort: &AtomicBool,
    ) -> Result<(), StartCause> {
        let (timeout, mut refusal) = (self.timeouts.startup_timeout, None);
        let on_line = |line: &[u8]| {
            let Some(complaint) = Complaint::parse(line) else {
                return;
            };
            if let Some(option) = complaint.blames(self.options.iter().chain(tuned)) {
                let (name, words) = (option.name.clone(), complaint.text.clone());
                refusal.get_or_insert(OptionError::Refused { name, words });
            }
            note(&mut self.complaints, complaint);
        };
        let ready = await_ready(&mut self.process, &mut self.stray, timeout, abort, on_line);
        match refusal {
            Some(error) => Err(Box::new(error).into()),
            None => ready.map_err(|no_reply| self.explain(no_reply, "readyok")),
        }
    }

    fn handshake(
        &mut self,
        abort: &AtomicBool,
        mut on_line: impl FnMut(&[u8]),
    ) -> Result<Vec<Declaration>, NoReply> {
        self.process.send("uci\n");
        let mut wait = Wait::new(Instant::now(), self.timeouts.startup_timeout, abort);
        let mut declared = Vec::new();
        loop {
            for line in Lines(self.process.receive(&mut wait)?) {
                if message::is_uciok(line) {
                    return Ok(declared);
                }
                if let Some(complaint) = Complaint::parse(line) {
                    note(&mut self.complaints, complaint);
                }
                if declared.len() < MAX_OPTIONS {
                    on_line(line);
                    declared.extend(Declaration::parse(line));
                }
            }
        }
    }

    fn explain(&self, no_reply: NoReply, awaited: &'static str) -> StartCause {
        match no_reply {
            NoReply::TimedOut => StartCause::TimedOut(self.timeouts.startup_timeout, awaited),
            NoReply::Exited(status) => StartCause::Exited(status, awaited),
            NoReply::Aborted => StartCause::Aborted,
        }
    }

    fn fail_start(&mut self, cause: StartCause) -> StartError {
        self.kill();
        StartError {
            program: self.command.program.clone(),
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

fn note(complaints: &mut Vec<Complaint>, new: Complaint) {
    if complaints.len() < MAX_COMPLAINTS && !complaints.iter().any(|old| old.text == new.text) {
        complaints.push(new);
    }
}

/// Sends `isready`, and hands each line up to the answer to `on_line`.
fn await_ready(
    process: &mut Process,
    stray: &mut StrayOutput,
    timeout: Duration,
    abort: &AtomicBool,
    mut on_line: impl FnMut(&[u8]),
) -> Result<(), NoReply> {
    process.send("isready\n");
    let mut wait = Wait::new(Instant::now(), timeout, abort);
    loop {
        let lines = Lines(process.receive(&mut wait)?);
        stray.note_idle_output(lines.clone());
        if lines.inspect(|line| on_line(line)).any(message::is_readyok) {
            return Ok(());
        }
    }
}

/// Explains a missing working directory. That is often the program's own folder, and then the user
/// has mistyped the program's path, so the error names that.
fn missing_directory(config: &EngineCommand) -> StartCause {
    match config.program.metadata() {
        Err(error) if config.program.is_absolute() => StartCause::Spawn(error),
        _ => StartCause::NoWorkingDir(config.working_dir.clone()),
    }
}
