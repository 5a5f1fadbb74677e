//! One search: from `go` to `bestmove`.

use std::fmt::{Display, Write};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use shakmaty::uci::UciMove;
use shakmaty::{ByColor, Chess, Move, Position};

use super::engine::{Engine, NEVER_ABORT};
use super::error::{Fault, SearchError};
use super::lines::Lines;
use super::message::{self, Evaluation};
use super::position::PositionCommand;
use super::process::{NoReply, Wait};
use super::tail::printable;
use crate::legal_move::legal_move;
use crate::timer::{Go, Timer};
use crate::{Limit, Opening, Ply, Score};

/// How long the real answer may take after an engine has repeated its previous one.
const DUPLICATE_TIMEOUT: Duration = Duration::from_secs(2);

/// How long to keep waiting after a loss on time, only to report the size of the overrun.
const OVERRUN_TIMEOUT: Duration = Duration::from_millis(250);

/// How much of the output of one search is kept for a caller that wants it, at least.
const KEPT_OUTPUT_BYTES: usize = 1 << 20;

/// How much of an illegal move's text is reported.
const MAX_MOVE_TEXT_BYTES: usize = 40;

/// An engine's legal move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reply {
    pub mv: Move,
    pub evaluation: Option<Evaluation>,
    pub elapsed: Duration,
}

impl Reply {
    /// What is kept of it, with its move written as `uci`.
    pub fn to_ply(self, uci: UciMove) -> Ply {
        Ply {
            uci,
            score: self.evaluation.map(|evaluation| evaluation.score),
            depth: self.evaluation.map_or(0, |evaluation| evaluation.depth),
            millis: self.elapsed.as_millis().try_into().unwrap_or(u32::MAX),
        }
    }
}

/// A `bestmove` line, not yet checked against the position.
struct Answer {
    /// The move, or the text that stood in its place.
    uci: Result<UciMove, String>,
    evaluation: Option<Evaluation>,
}

impl Answer {
    fn legal_move(&self, position: &Chess) -> Result<Move, Fault> {
        match &self.uci {
            Ok(uci) => {
                legal_move(*uci, position).ok_or_else(|| Fault::IllegalMove(uci.to_string()))
            }
            Err(text) if text.is_empty() => Err(Fault::NoMove),
            Err(text) => Err(Fault::IllegalMove(text.clone())),
        }
    }
}

impl Engine {
    /// The engine's score for the side to move after `opening`, from one search in a new game.
    /// `None` if it gave no exact score, or if there is no legal move to search.
    pub fn evaluate(
        &mut self,
        opening: &Opening,
        limit: Limit,
    ) -> Result<Option<Score>, SearchError> {
        if opening.position().legal_moves().is_empty() {
            return Ok(None);
        }
        let reply = self.search_new_game(opening, limit, &NEVER_ABORT)?;
        Ok(reply.evaluation.map(|evaluation| evaluation.score))
    }

    pub(crate) fn search_new_game(
        &mut self,
        opening: &Opening,
        limit: Limit,
        abort: &AtomicBool,
    ) -> Result<Reply, SearchError> {
        self.new_game(&[], abort)?;
        let command = PositionCommand::new(opening, self.variant);
        let timers = ByColor::new_with(|_| Timer::new(limit));
        let reply = self.search(&opening.position(), &command, &timers, abort);
        reply.map_err(|fault| {
            self.kill();
            SearchError::Failed {
                summary: fault.to_string(),
                stderr: self.process.stderr(),
                replay: self.replay_command(),
            }
        })
    }

    /// Asks for a move in `position`, which `command` leads to. After a fault the engine may
    /// still be searching, and must not be used again.
    pub(crate) fn search(
        &mut self,
        position: &Chess,
        command: &PositionCommand,
        timers: &ByColor<Timer>,
        abort: &AtomicBool,
    ) -> Result<Reply, Fault> {
        let turn = position.turn();
        let go = Go { timers, turn };
        let timeout = go.timeout(&self.timeouts);
        self.search_by(position, command, go, go.time_left(), timeout, abort)
    }

    /// Like [`Self::search`], with any `go` command. Without `time_left`, to miss the `timeout` is
    /// a stall.
    pub(super) fn search_by(
        &mut self,
        position: &Chess,
        command: &PositionCommand,
        go: impl Display,
        time_left: Option<Duration>,
        timeout: Duration,
        abort: &AtomicBool,
    ) -> Result<Reply, Fault> {
        self.request.clear();
        // Writing to a string cannot fail.
        let _ = writeln!(self.request, "{}\n{go}", command.as_str());
        self.discard_stray_output(abort)?;

        let start = Instant::now();
        self.process.send(&self.request);
        // The deadline counts from after the write, so that a delay of ours cannot lose the engine
        // the game on time.
        let mut wait = Wait::new(Instant::now(), timeout, abort);
        match (self.await_answer(position, &mut wait), time_left) {
            (Ok(answer), _) => self.accept(answer, position, start, &mut wait),
            (Err(NoReply::TimedOut), Some(had)) => {
                let mut wait = Wait::new(Instant::now(), OVERRUN_TIMEOUT, abort);
                let answer = self.await_answer(position, &mut wait);
                Err(Fault::Overtime {
                    had,
                    answered_after: answer.is_ok().then(|| start.elapsed()),
                })
            }
            (Err(no_reply), _) => Err(fault_for(no_reply, timeout, "bestmove")),
        }
    }

    fn discard_stray_output(&mut self, abort: &AtomicBool) -> Result<(), Fault> {
        let pending = Lines(self.process.receive_pending());
        self.stray.note_idle_output(pending);
        if self.stray.needs_sync() {
            self.synchronize(abort).map_err(|no_reply| {
                fault_for(no_reply, self.timeouts.startup_timeout, "readyok")
            })?;
        }
        self.stray.searches += 1;
        Ok(())
    }

    fn await_answer(&mut self, position: &Chess, wait: &mut Wait) -> Result<Answer, NoReply> {
        let mut evaluation = None;
        self.search_output.iter_mut().for_each(Vec::clear);
        loop {
            let text = self.process.receive(wait)?;
            let mut after = Lines(text);
            let mut best_move = after.find_map(message::best_move);
            // The real answer may have come in the same read as a late copy of the last one.
            while best_move.is_some_and(|word| {
                self.stray
                    .is_duplicate(UciMove::from_ascii(word).ok(), position)
            }) && after.clone().any(|line| message::best_move(line).is_some())
            {
                self.stray.was_seen = true;
                best_move = after.find_map(message::best_move);
            }
            // Only the last score matters, so earlier lines are seldom parsed.
            let before = Lines(&text[..text.len() - after.0.len()]);
            if self.reads_scores {
                evaluation = before.rev().find_map(message::evaluation).or(evaluation);
            }
            if let Some(kept) = &mut self.search_output {
                keep(kept, &text[..text.len() - after.0.len()]);
            }
            if let Some(word) = best_move {
                let uci = UciMove::from_ascii(word)
                    .map_err(|_| printable(&word[..word.len().min(MAX_MOVE_TEXT_BYTES)]));
                self.stray.note_idle_output(after);
                return Ok(Answer { uci, evaluation });
            }
        }
    }

    /// Checks an answer. An illegal one that repeats the engine's previous move may be a late
    /// copy of it, so the engine gets a moment to send another.
    fn accept(
        &mut self,
        mut answer: Answer,
        position: &Chess,
        start: Instant,
        wait: &mut Wait,
    ) -> Result<Reply, Fault> {
        loop {
            let elapsed = start.elapsed();
            let uci = answer.uci.as_ref().ok().copied();
            match answer.legal_move(position) {
                Ok(mv) => {
                    self.stray.last_move = uci;
                    let evaluation = answer.evaluation;
                    return Ok(Reply {
                        mv,
                        evaluation,
                        elapsed,
                    });
                }
                Err(fault) if self.stray.is_duplicate(uci, position) => {
                    self.stray.was_seen = true;
                    wait.shorten(DUPLICATE_TIMEOUT);
                    answer =
                        self.await_answer(position, wait)
                            .map_err(|no_reply| match no_reply {
                                NoReply::Aborted => Fault::Aborted,
                                _ => fault,
                            })?;
                }
                Err(fault) => return Err(fault),
            }
        }
    }
}

/// Appends whole lines, and drops the first ones once there are too many.
fn keep(kept: &mut Vec<u8>, lines: &[u8]) {
    if kept.len() > 2 * KEPT_OUTPUT_BYTES {
        let early = &kept[..kept.len() - KEPT_OUTPUT_BYTES];
        kept.drain(..memchr::memrchr2(b'\n', b'\r', early).unwrap_or(early.len()));
    }
    kept.extend_from_slice(lines);
}

pub(super) fn fault_for(no_reply: NoReply, timeout: Duration, awaited: &'static str) -> Fault {
    match no_reply {
        NoReply::TimedOut => Fault::Stall(timeout, awaited),
        NoReply::Exited(status) => Fault::Crash(status),
        NoReply::Aborted => Fault::Aborted,
    }
}
