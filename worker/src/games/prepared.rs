//! A test that is ready to be played.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use elomill_arena::{Book, MatchConfig, Opening};
use elomill_proto::{Failure, Measurement};
use tokio_util::sync::CancellationToken;

use super::Generated;
use crate::failure;
use crate::link::Order;
use crate::pins::Pins;
use crate::prepare::Held;

/// All that a test's games need.
pub struct PreparedTest {
    pub order: Order,
    pub measurement: Measurement,
    /// What the user should know of how the engines start.
    pub warnings: Vec<String>,
    pub config: Arc<MatchConfig>,
    pub book: Arc<Book>,
    /// Keeps its engines, networks and tablebases from being evicted.
    pub _files: Vec<Held>,
    pub pins: Pins,
    pub generated: Generated,
    pub fate: Fate,
}

/// Whether a test's games go on.
#[derive(Default)]
pub struct Fate {
    begun: AtomicBool,
    pub(super) aborted: AtomicBool,
    /// The same, for jobs.
    pub(super) cancel: CancellationToken,
    pub(super) failure: OnceLock<Failure>,
}

impl PreparedTest {
    /// Notes that it has been given a batch, and says whether that is its first.
    pub fn begin(&self) -> bool {
        !self.fate.begun.swap(true, Ordering::Relaxed)
    }

    /// Why this worker can play no more of it, if that is so.
    pub fn failure(&self) -> Option<&Failure> {
        self.fate.failure.get()
    }

    /// Where a pair's games start, and the FENs by which the coordinator learns it if it has to.
    pub(super) fn openings(&self, pair: u64) -> Result<([Opening; 2], Vec<String>), Failure> {
        let from_book = self.order.setup.book_openings(&self.book, pair);
        if let Some(openings) =
            from_book.map_err(|error| failure::machine("read the book", error))?
        {
            return Ok((openings, Vec::new()));
        }
        let openings = self.generated.openings(self, pair)?;
        let fens = openings.iter().map(Opening::fen).collect();
        Ok((openings, fens))
    }

    pub(super) fn is_aborted(&self) -> bool {
        self.fate.aborted.load(Ordering::Relaxed)
    }

    pub(super) fn abort(&self) {
        self.fate.aborted.store(true, Ordering::Relaxed);
        self.fate.cancel.cancel();
    }
}
