//! A test that is ready to be played.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use elomill_arena::{Book, Pairing};
use elomill_proto::{Failure, Measurement};

use crate::link::Order;
use crate::prepare::Held;

/// All that a test's games need.
pub struct PreparedTest {
    pub order: Order,
    pub measurement: Measurement,
    pub pairing: Arc<Pairing>,
    pub book: Arc<Book>,
    /// Keeps its engines, networks and tablebases from being evicted.
    pub _files: Vec<Held>,
    pub fate: Fate,
}

/// Whether a test's games go on.
#[derive(Default)]
pub struct Fate {
    pub(super) aborted: AtomicBool,
    pub(super) failure: OnceLock<Failure>,
}

impl PreparedTest {
    /// Why this worker can play no more of it, if that is so.
    pub fn failure(&self) -> Option<&Failure> {
        self.fate.failure.get()
    }

    pub(super) fn is_aborted(&self) -> bool {
        self.fate.aborted.load(Ordering::Relaxed)
    }

    pub(super) fn abort(&self) {
        self.fate.aborted.store(true, Ordering::Relaxed);
    }
}
