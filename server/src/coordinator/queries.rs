//! The questions that pages ask. None of them changes anything.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Instant;

use elomill_model::{Test, Waypoint};
use elomill_proto::{Digest, TestId, WorkerId};
use elomill_stats::Pentanomial;

use super::Coordinator;
use crate::store::Grouping;
use crate::view::{MachineReport, PageNumber};
use crate::{
    Contributor, Error, Facets, Fleet, Page, PairFilter, PairList, PairRecord, WorkerProfile,
    internal::TestFilter,
};

impl Coordinator {
    /// The running tests, then those that wait, then those that ended last, without their details.
    #[doc(hidden)]
    pub async fn find_tests(
        &self,
        filter: &TestFilter,
        page: NonZeroU32,
    ) -> Result<Page<Test>, Error> {
        self.search_tests(filter, Grouping::EachTest, page).await
    }

    /// The same with one test for each series, unless the filter is on the state of each test.
    #[doc(hidden)]
    pub async fn find_rows(
        &self,
        filter: &TestFilter,
        page: NonZeroU32,
    ) -> Result<Page<Test>, Error> {
        let grouping = filter
            .state
            .map_or(Grouping::FirstOfSeries, |_| Grouping::EachTest);
        self.search_tests(filter, grouping, page).await
    }

    async fn search_tests(
        &self,
        filter: &TestFilter,
        grouping: Grouping,
        page: NonZeroU32,
    ) -> Result<Page<Test>, Error> {
        let mut page = self
            .0
            .store
            .search(filter, grouping, PageNumber(page))
            .await?;
        let tests = page.items.into_iter();
        page.items = tests.map(|test| self.with_activity(test)).collect();
        Ok(page)
    }

    /// The engines and authors that tests can be filtered by.
    pub async fn facets(&self) -> Result<Facets, Error> {
        self.0.store.facets().await
    }

    /// A test without its details.
    pub async fn summary(&self, id: TestId) -> Result<Test, Error> {
        Ok(self.with_activity(self.0.store.summary(id).await?))
    }

    /// The test's counts at up to 256 even steps in the order of arrival, ending with its own.
    pub async fn path(&self, test: &Test) -> Result<Vec<Pentanomial>, Error> {
        let counts = test.progress.tally.pentanomial;
        let mut path = self.0.store.checkpoints(test.id).await?;
        // The test may have moved on since it was read.
        path.retain(|earlier| earlier.pairs() < counts.pairs());
        path.extend((counts.pairs() > 0).then_some(counts));
        Ok(path)
    }

    /// A page of the test's pairs that pass the filter, from the index `first` on. Those whose
    /// result is damaged are left out, and named in the second list.
    #[doc(hidden)]
    pub async fn undamaged_pairs(
        &self,
        test: &Test,
        filter: PairFilter,
        first: u64,
    ) -> Result<(PairList, Vec<String>), Error> {
        let store = &self.0.store;
        let found = store.pair_summaries(test.id, filter, first, PageNumber::SIZE + 1);
        let mut found = found.await?.into_iter();
        let (mut items, mut damage) = (Vec::new(), Vec::new());
        for (_, pair) in found.by_ref().take(PageNumber::SIZE as usize) {
            items.extend(Error::note_damage(pair, &mut damage)?);
        }
        let next = found.next().map(|(index, _)| index);
        Ok((PairList { items, next }, damage))
    }

    /// The pair with this index, if it has been played.
    pub async fn pair(&self, test: &Test, index: u64) -> Result<Option<PairRecord>, Error> {
        let store = &self.0.store;
        let mut found = store
            .pair_summaries(test.id, PairFilter::All, index, 1)
            .await?;
        let Some((_, summary)) = found.pop_if(|(found, _)| *found == index) else {
            return Ok(None);
        };
        let summary = summary?;
        let checker = self.0.checkers.reader(test).await?;
        let games = checker
            .games(&mut store.game_reader().await?, test.id, &summary)
            .await?;
        let games = games.map(|(games, _notes)| games);
        Ok(Some(PairRecord { summary, games }))
    }

    /// A tune's values at up to 200 even steps, from its start to where it stands.
    pub async fn waypoints(&self, id: TestId) -> Result<Vec<Waypoint>, Error> {
        self.0.store.waypoints(id).await
    }

    /// Where a source snapshot is stored.
    pub fn snapshot_path(&self, snapshot: Digest) -> PathBuf {
        self.0.blobs.path(snapshot)
    }

    /// The totals of the workers and the queue.
    pub fn fleet(&self) -> Fleet {
        Fleet {
            behind: self.0.lag.is_behind(),
            ..self.scheduler().fleet(Instant::now())
        }
    }

    /// The connected workers, in the order of their numbers.
    pub async fn workers(&self, page: NonZeroU32) -> Result<Page<WorkerProfile>, Error> {
        let number = PageNumber(page);
        // The sorting is done outside the scheduler's lock, which would hold up reports.
        let mut online = self.scheduler().online_ids();
        online.sort_unstable();
        let shown = online.iter().copied().skip(number.offset() as usize);
        let shown: Vec<_> = shown.take(PageNumber::SIZE as usize).collect();
        let given = self.0.store.given_by(&shown).await?;

        let scheduler = self.scheduler();
        let profiles = shown.iter().filter_map(|id| {
            Some(WorkerProfile {
                given: given.get(id).copied().unwrap_or_default(),
                ..scheduler.profile(*id)?
            })
        });
        Ok(number.page(profiles.collect(), online.len() as u64))
    }

    /// One worker, connected or not.
    #[doc(hidden)]
    pub async fn machine(&self, id: WorkerId) -> Result<MachineReport, Error> {
        let mut machine = self.0.store.machine(id).await?;
        machine.status = self.scheduler().profile(id).map(|it| it.worker.status);
        Ok(machine)
    }

    /// Those whose workers have played, by the core-hours that they have given.
    pub async fn contributors(&self, page: NonZeroU32) -> Result<Page<Contributor>, Error> {
        self.0.store.contributors(PageNumber(page)).await
    }
}
