//! A test that is ready to be played.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use elomill_arena::{Book, MatchConfig, Opening};
use elomill_proto::{Failure, Measurement, v1};
use tokio_util::sync::CancellationToken;

use super::genfens::{Genfens, GenfensCache};
use super::{cache::CachedFile, log_file::LogFile, pins::Pins};
use crate::{assignment::PrepareRequest, failure};

/// All that a test's games need.
pub struct PreparedTest {
    pub request: PrepareRequest,
    pub measurement: Measurement,
    /// The most games to play at once, which may be fewer than the request allows.
    pub concurrency: std::num::NonZeroU32,
    /// What the user should know of how the engines start.
    pub warnings: Vec<String>,
    /// What is sent in place of Ready, if the request is not for games.
    pub answer: Option<v1::ProgressRequest>,
    pub config: Arc<MatchConfig>,
    pub book: Arc<Book>,
    /// Keeps its engines, networks and tablebases from being evicted.
    pub _files: Vec<CachedFile>,
    /// Whether the cache was within its size with those in it.
    pub fits_cache: bool,
    pub pins: Pins,
    pub log: Option<Arc<LogFile>>,
    pub genfens: GenfensCache,
    pub state: PlayState,
}

/// Whether a test's games go on.
#[derive(Default)]
pub struct PlayState {
    begun: AtomicBool,
    pub aborted: AtomicBool,
    /// Cancelled along with `aborted`, to end a run of `genfens`.
    cancel: CancellationToken,
    /// Why this worker can play no more of the test.
    pub failure: OnceLock<Failure>,
}

impl PreparedTest {
    /// Notes that it has been given a batch, and says whether that is its first.
    pub fn begin(&self) -> bool {
        !self.state.begun.swap(true, Ordering::Relaxed)
    }

    /// Where a pair's games start, and their FENs if the coordinator cannot get them from the book.
    pub fn openings(&self, pair: u64) -> Result<([Opening; 2], Vec<String>), Failure> {
        let from_book =
            (self.request.setup).openings_in(self.request.settings.book_order, &self.book, pair);
        if let Some(openings) =
            from_book.map_err(|error| failure::machine("read the book", error))?
        {
            return Ok((openings, Vec::new()));
        }
        let genfens = Genfens {
            setup: &self.request.setup,
            engine: &self.config.engines.dev,
            book: &self.book,
            cancel: &self.state.cancel,
        };
        let openings = self.genfens.openings(&genfens, pair)?;
        let fens = openings.iter().map(Opening::fen).collect();
        Ok((openings, fens))
    }

    pub fn is_aborted(&self) -> bool {
        self.state.aborted.load(Ordering::Relaxed)
    }

    pub fn abort(&self) {
        self.state.aborted.store(true, Ordering::Relaxed);
        self.state.cancel.cancel();
    }
}
