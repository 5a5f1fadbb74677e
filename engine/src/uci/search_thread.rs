//! A search in a thread of its own, so that commands such as `stop` are read while it runs.

use std::{
    io, panic,
    sync::{Arc, Mutex, PoisonError},
    thread::{self, JoinHandle},
};

use super::{go::Go, output};
use crate::{
    chess::{Game, Notation},
    human::Style,
    search::{Limits, STACK_BYTES, Search, Signals},
};

pub struct SearchThread {
    thread: JoinHandle<()>,
    signals: Arc<Signals>,
    endless: bool,
}

impl SearchThread {
    /// Starts a search that ends by printing `bestmove`: the tree search if there is a `style`.
    pub fn start(
        go: &Go,
        limits: Limits,
        game: Game,
        search: Arc<Mutex<Search>>,
        style: Option<Style>,
        notation: Notation,
    ) -> io::Result<Self> {
        let infinite = go.infinite;
        let endless = infinite
            || !(limits.is_bounded() || style.as_ref().is_some_and(|it| it.level.is_some()));
        let signals = Arc::new(Signals::default());
        signals.set_pondering(go.ponder);

        let thread_signals = Arc::clone(&signals);
        let thread = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || {
                let mut search = search.lock().unwrap_or_else(PoisonError::into_inner);
                let listener = |report: &_| output::progress(report, notation);
                let report = match style {
                    Some(style) => style.run(&search, &game, &limits, &thread_signals, listener),
                    None => search.run(&game, &limits, &thread_signals, listener),
                };
                while (infinite || thread_signals.is_pondering()) && !thread_signals.is_stopped() {
                    thread::park();
                }
                output::best_move(&report.line, notation);
            })?;
        Ok(Self {
            thread,
            signals,
            endless,
        })
    }

    pub fn stop(&self) {
        self.signals.stop();
        self.thread.thread().unpark();
    }

    /// The time spent pondering counts as spent on the move, so the answer often comes at once.
    pub fn ponder_hit(&self) {
        self.signals.set_pondering(false);
        self.thread.thread().unpark();
    }

    /// Waits for the move. A search that would never end by itself is stopped first.
    pub fn finish(self) {
        if self.endless || self.signals.is_pondering() {
            self.stop();
        }
        if let Err(bug) = self.thread.join() {
            panic::resume_unwind(bug);
        }
    }
}
