//! Watching a test or a series until it has ended.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use elomill_model::{Series, Test};
use elomill_proto::TestId;
use futures_util::{Stream, stream};
use tokio::sync::watch;

use super::Coordinator;
use crate::Error;

/// A watcher hears of new games after a tenth of the time that it has watched, within these bounds.
/// It hears of the end at once.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(500);
const LONGEST_INTERVAL: Duration = Duration::from_secs(2);

impl Coordinator {
    /// The test now and after each change, until it has ended. It counts as watched meanwhile.
    pub(crate) fn watch(&self, id: TestId) -> impl Stream<Item = Result<Test, Error>> + use<> {
        changes(WatchedTest::new(self, id), self.0.journal.updates())
    }

    /// The series now and after each change, until it has ended. Its tests count as watched.
    pub(crate) fn watch_series(
        &self,
        id: TestId,
    ) -> impl Stream<Item = Result<Series, Error>> + use<> {
        let series = WatchedSeries {
            coordinator: self.clone(),
            id,
            tests: BTreeMap::new(),
        };
        changes(series, self.0.journal.updates())
    }
}

trait Watched: Send {
    type View: Clone + PartialEq + Send;

    fn look(&mut self) -> impl Future<Output = Result<Self::View, Error>> + Send;
    fn is_active(view: &Self::View) -> bool;
}

fn changes<F: Watched>(
    watched: F,
    updates: watch::Receiver<()>,
) -> impl Stream<Item = Result<F::View, Error>> {
    let (start, began) = ((watched, updates, None), Instant::now());
    stream::try_unfold(start, move |(mut watched, mut updates, seen)| async move {
        loop {
            let interval = (began.elapsed() / 10).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
            match &seen {
                Some(seen) if !F::is_active(seen) => return Ok(None),
                Some(_) => _ = tokio::time::timeout(interval, updates.changed()).await,
                None => {}
            }
            let view = watched.look().await?;
            if seen.as_ref() != Some(&view) {
                return Ok(Some((view.clone(), (watched, updates, Some(view)))));
            }
        }
    })
}

/// The scheduler counts the test as watched until this is dropped.
struct WatchedTest {
    coordinator: Coordinator,
    id: TestId,
}

impl WatchedTest {
    fn new(coordinator: &Coordinator, id: TestId) -> Self {
        coordinator.with_scheduler(|scheduler| scheduler.watch(id));
        Self {
            coordinator: coordinator.clone(),
            id,
        }
    }
}

impl Drop for WatchedTest {
    fn drop(&mut self) {
        self.coordinator
            .with_scheduler(|scheduler| scheduler.unwatch(self.id));
    }
}

impl Watched for WatchedTest {
    type View = Test;

    async fn look(&mut self) -> Result<Test, Error> {
        let mut test = self.coordinator.test(self.id).await?;
        if let Err(stalled) = self.coordinator.0.journal.check_health() {
            test.activity.waiting = Some(stalled.to_string());
        }
        Ok(test)
    }

    fn is_active(test: &Test) -> bool {
        test.progress.state.is_active()
    }
}

struct WatchedSeries {
    coordinator: Coordinator,
    id: TestId,
    /// Those that are active.
    tests: BTreeMap<TestId, WatchedTest>,
}

impl Watched for WatchedSeries {
    type View = Series;

    /// The series once its active tests are watched. Read any earlier, they would say that no
    /// command is running them.
    async fn look(&mut self) -> Result<Series, Error> {
        loop {
            let series = self.coordinator.get_series(self.id).await?;
            let active = series
                .tests()
                .filter(|test| test.progress.state.is_active());
            let mut is_stale = false;
            let watch = |id| {
                let kept = self.tests.remove(&id);
                is_stale |= kept.is_none();
                let start = || WatchedTest::new(&self.coordinator, id);
                (id, kept.unwrap_or_else(start))
            };
            self.tests = active.map(|test| test.id).map(watch).collect();
            if !is_stale {
                return Ok(series);
            }
        }
    }

    fn is_active(series: &Series) -> bool {
        series.status().state.is_active()
    }
}
