//! Following a test or a series until it has ended.

use std::collections::BTreeMap;
use std::time::Duration;

use elomill_model::{Series, Test};
use elomill_proto::TestId;
use futures_util::{Stream, stream};
use tokio::sync::watch;

use super::Coordinator;
use crate::Error;

/// How often a follower hears of new games. It hears of the end at once.
const WATCH_INTERVAL: Duration = Duration::from_millis(500);

impl Coordinator {
    /// The test now and after each change, until it has ended. It counts as followed meanwhile.
    pub(crate) fn follow(&self, id: TestId) -> impl Stream<Item = Result<Test, Error>> + use<> {
        changes(FollowedTest::new(self, id), self.0.journal.news())
    }

    /// The series now and after each change, until it has ended. Its tests count as followed.
    pub(crate) fn follow_series(
        &self,
        id: TestId,
    ) -> impl Stream<Item = Result<Series, Error>> + use<> {
        let series = FollowedSeries {
            coordinator: self.clone(),
            id,
            tests: BTreeMap::new(),
        };
        changes(series, self.0.journal.news())
    }
}

trait Followed: Send {
    type View: Clone + PartialEq + Send;

    fn look(&mut self) -> impl Future<Output = Result<Self::View, Error>> + Send;
    fn is_active(view: &Self::View) -> bool;
}

fn changes<F: Followed>(
    followed: F,
    news: watch::Receiver<()>,
) -> impl Stream<Item = Result<F::View, Error>> {
    let start = (followed, news, None);
    stream::try_unfold(start, |(mut followed, mut news, seen)| async move {
        loop {
            match &seen {
                Some(seen) if !F::is_active(seen) => return Ok(None),
                Some(_) => _ = tokio::time::timeout(WATCH_INTERVAL, news.changed()).await,
                None => {}
            }
            let view = followed.look().await?;
            if seen.as_ref() != Some(&view) {
                return Ok(Some((view.clone(), (followed, news, Some(view)))));
            }
        }
    })
}

/// The board counts the test as followed until this is dropped.
struct FollowedTest {
    coordinator: Coordinator,
    id: TestId,
}

impl FollowedTest {
    fn new(coordinator: &Coordinator, id: TestId) -> Self {
        coordinator.with_board(|board| board.follow(id));
        Self {
            coordinator: coordinator.clone(),
            id,
        }
    }
}

impl Drop for FollowedTest {
    fn drop(&mut self) {
        self.coordinator.with_board(|board| board.unfollow(self.id));
    }
}

impl Followed for FollowedTest {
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

struct FollowedSeries {
    coordinator: Coordinator,
    id: TestId,
    /// Those that are active.
    tests: BTreeMap<TestId, FollowedTest>,
}

impl Followed for FollowedSeries {
    type View = Series;

    /// The series once its active tests are followed. Before that, they say that nobody runs them.
    async fn look(&mut self) -> Result<Series, Error> {
        loop {
            let series = self.coordinator.get_series(self.id).await?;
            let active = series
                .tests()
                .filter(|test| test.progress.state.is_active());
            let mut is_stale = false;
            let follow = |id| {
                let kept = self.tests.remove(&id);
                is_stale |= kept.is_none();
                let start = || FollowedTest::new(&self.coordinator, id);
                (id, kept.unwrap_or_else(start))
            };
            self.tests = active.map(|test| test.id).map(follow).collect();
            if !is_stale {
                return Ok(series);
            }
        }
    }

    fn is_active(series: &Series) -> bool {
        series.status().state.is_active()
    }
}
