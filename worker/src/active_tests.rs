//! The tests that a worker is preparing or has prepared.

use std::collections::BTreeSet;
use std::sync::Arc;

use elomill_proto::{Failure, TestId};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tracing::info;

use crate::{games::Pool, prepare::PreparedTest};

/// The largest race, and some tests beside it. Each holds a book in memory and files in the cache.
const MAX_PREPARED: usize = 80;
/// So many are kept even if their files overfill the cache. Coordinators rely on this number.
const MIN_PREPARED: usize = 16;

/// The worker's tests, through which a cancellation reaches builds and games.
pub struct ActiveTests {
    pool: Arc<Pool>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    preparing: Option<(TestId, CancellationToken)>,
    /// The one that was used longest ago comes first.
    prepared: Vec<Arc<PreparedTest>>,
    /// Remembered because a test's cancellation can arrive before an assignment of that test.
    just_cancelled: BTreeSet<TestId>,
}

impl ActiveTests {
    pub fn new(pool: Arc<Pool>) -> Self {
        let state = Mutex::default();
        Self { pool, state }
    }

    pub fn ids(&self) -> BTreeSet<TestId> {
        let state = self.state.lock();
        let prepared = state.prepared.iter().map(|prepared| prepared.request.test);
        let preparing = state.preparing.iter().map(|(test, _)| *test);
        prepared.chain(preparing).collect()
    }

    /// A prepared test, which now counts as the last to be used.
    pub fn get(&self, test: TestId) -> Option<Arc<PreparedTest>> {
        let mut state = self.state.lock();
        let prepared = state.remove(test)?;
        state.prepared.push(Arc::clone(&prepared));
        Some(prepared)
    }

    /// Notes that a preparation begins. The token tells when it is cancelled.
    pub fn begin(&self, test: TestId) -> CancellationToken {
        let cancel = CancellationToken::new();
        self.state.lock().preparing = Some((test, cancel.clone()));
        cancel
    }

    /// Notes that the preparation is over, and keeps its result unless it was cancelled.
    pub fn finish(&self, prepared: Option<PreparedTest>) {
        let is_overfull = prepared.as_ref().is_some_and(|it| !it.fits_cache);
        let most = if is_overfull {
            MIN_PREPARED
        } else {
            MAX_PREPARED
        };
        let mut state = self.state.lock();
        if let Some((test, _)) = state.preparing.take() {
            state.remove(test);
            state.prepared.extend(prepared.map(Arc::new));
        }
        let excess = state.prepared.len().saturating_sub(most);
        state.prepared.drain(..excess);
    }

    /// Abandons a test's preparation and games, and forgets it.
    pub fn cancel(&self, test: TestId) {
        let mut state = self.state.lock();
        state.just_cancelled.insert(test);
        if let Some((_, cancel)) = state.preparing.take_if(|(id, _)| *id == test) {
            info!("test {test} has ended, so its preparation is abandoned");
            cancel.cancel();
        }
        if let Some(prepared) = state.remove(test) {
            let games = self.pool.games_played(Some(test));
            info!("test {test} has ended for this worker, which played {games} games in it");
            self.pool.abort(&prepared);
        }
    }

    /// The tests that were cancelled since this was last asked.
    pub fn take_cancelled(&self) -> BTreeSet<TestId> {
        std::mem::take(&mut self.state.lock().just_cancelled)
    }

    /// Forgets and returns a test whose games cannot go on.
    pub fn take_failed(&self) -> Option<(TestId, Failure)> {
        let mut state = self.state.lock();
        let mut prepared = state.prepared.iter();
        let (test, failure) = prepared.find_map(|prepared| {
            Some((prepared.request.test, prepared.state.failure.get()?.clone()))
        })?;
        state.remove(test);
        Some((test, failure))
    }
}

impl State {
    fn remove(&mut self, test: TestId) -> Option<Arc<PreparedTest>> {
        let mut prepared = self.prepared.iter();
        let place = prepared.position(|prepared| prepared.request.test == test)?;
        Some(self.prepared.remove(place))
    }
}
