//! An engine for a caller that has its own rules for options, clocks and games.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use shakmaty::{Chess, Move};

use super::search::fault_for;
use super::{Engine, Fault, OutputLine, PositionCommand, StartError, lines::Lines};
use crate::{EngineCommand, Timeouts};

/// A running engine that is sent only what its caller asks for. It ends as an [`Engine`] does.
#[derive(Debug)]
pub struct DirectEngine(Engine);

impl DirectEngine {
    /// Starts the program, and gives `on_line` what it says up to `uciok`, for which it has
    /// `startup`. Before a search it has `ping` to show that it is idle.
    pub fn start(
        command: &EngineCommand,
        startup: Duration,
        ping: Duration,
        abort: &AtomicBool,
        on_line: impl FnMut(&[u8]),
    ) -> Result<Self, StartError> {
        let timeouts = Timeouts {
            startup_timeout: startup,
            ..Timeouts::default()
        };
        let mut engine = Engine::launch_without_options(abort, command, timeouts, on_line)?;
        engine.timeouts.startup_timeout = ping;
        engine.search_output = Some(Vec::new());
        engine.reads_scores = false;
        Ok(Self(engine))
    }

    /// Sends whole lines, if any, and waits until the engine has dealt with them.
    pub fn tell(
        &mut self,
        lines: &str,
        timeout: Duration,
        abort: &AtomicBool,
    ) -> Result<(), Fault> {
        if !lines.is_empty() {
            self.0.process.send(lines);
        }
        (self.0.synchronize_within(timeout, abort))
            .map_err(|no_reply| fault_for(no_reply, timeout, "readyok"))
    }

    /// A legal move in `position`, which `command` leads to, and the time that it took. After a
    /// fault the engine may still be searching, and must not search again.
    pub fn search(
        &mut self,
        position: &Chess,
        command: &PositionCommand,
        go: &str,
        timeout: Duration,
        abort: &AtomicBool,
    ) -> Result<(Move, Duration), Fault> {
        let reply = self
            .0
            .search_by(position, command, go, None, timeout, abort)?;
        Ok((reply.mv, reply.elapsed))
    }

    /// What it said in its latest search. Of more than a megabyte, the first lines may be missing.
    pub fn output(&self) -> &[u8] {
        self.0.search_output.as_deref().unwrap_or_default()
    }

    /// The same, line by line.
    pub fn lines(&self) -> impl Iterator<Item = OutputLine<'_>> {
        Lines(self.output()).map(OutputLine)
    }
}
