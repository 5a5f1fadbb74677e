//! What people do with tests.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use elomill_arena::{PgnTags, Side, Sides, write_pair};
use elomill_proto::{Invalid, Location, TestId, WorkerId};
use futures_util::{Stream, stream};
use tokio::sync::watch;

use super::Coordinator;
use super::library::Umpire;
use super::moderation::{check_priority, deed};
use crate::access::Deed;
use crate::board::Submitted;
use crate::{Action, Caller, Error, Role, Spec, Test};

const MAX_TESTS_PER_PAGE: u32 = 200;
const PAIRS_PER_PAGE: u32 = 200;
/// Keeps a page of very long games well inside the size of a message.
const MAX_PAGE_BYTES: usize = 1 << 20;
/// How often a follower hears of new games. It hears of the end at once.
const WATCH_INTERVAL: Duration = Duration::from_millis(500);

/// Some of a test's counted games.
#[derive(Debug, Default)]
pub struct PgnPage {
    /// The games.
    pub pgn: String,
    /// Where the next page starts, if there is one.
    pub next_pair: Option<u64>,
    /// The pairs that are left out because their moves are no longer kept.
    pub expired_pairs: u64,
}

impl Coordinator {
    /// Queues a test whose blobs are stored. A second call with the same `key` finds the first's.
    /// It waits for approval unless the caller is trusted.
    pub async fn submit(&self, caller: &Caller, spec: Spec, key: String) -> Result<Test, Error> {
        caller.require(Role::Developer)?;
        check_priority(caller, spec.priority)?;
        if let Some(id) = self.0.store.submitted_with(caller.name(), &key).await? {
            return self.test(id).await;
        }
        let umpire = self.check_inputs(caller, &spec).await?;
        let id = self.commit(|board| {
            if let Some(id) = board.submitted_with(caller.name(), &key) {
                return Ok(id);
            }
            if !caller.is_trusted() {
                board.check_room_to_wait(caller.name())?;
            }
            let id = TestId(self.0.last_test_id.fetch_add(1, Ordering::Relaxed) + 1);
            let submitted = Submitted {
                id,
                author: caller.name().to_owned(),
                key,
                spec: Arc::new(spec),
                openings: umpire.book.len(),
            };
            board.submit(submitted, Instant::now());
            if !caller.is_trusted() {
                board.hold_for_approval(id);
            }
            board
                .effects
                .changes
                .deeds
                .push(deed(caller, Action::SubmitTest, id));
            self.0.library.keep(id, umpire);
            Ok(id)
        });
        self.test(id.await?).await
    }

    /// A test with its details.
    pub async fn test(&self, id: TestId) -> Result<Test, Error> {
        Ok(self.with_activity(self.0.store.test(id).await?))
    }

    /// The newest tests, or the newest of those `before` one, without their details.
    pub async fn tests(&self, before: Option<TestId>, limit: u32) -> Result<Vec<Test>, Error> {
        let tests = self
            .0
            .store
            .newest_tests(before, limit.min(MAX_TESTS_PER_PAGE))
            .await?;
        Ok(tests
            .into_iter()
            .map(|test| self.with_activity(test))
            .collect())
    }

    /// Ends a test for now. Its games are abandoned and its counted pairs kept.
    pub async fn stop(&self, caller: &Caller, id: TestId) -> Result<Test, Error> {
        self.require_author_of(caller, id).await?;
        let deed = deed(caller, Action::StopTest, id);
        self.act_on(id, deed, |board| board.stop(id, caller.name()))
            .await
    }

    /// Goes on with a test that was stopped or ended in an error. Unless the caller is trusted, it
    /// waits for approval again.
    pub async fn resume(&self, caller: &Caller, id: TestId) -> Result<Test, Error> {
        self.require_author_of(caller, id).await?;
        self.act_on(id, deed(caller, Action::ResumeTest, id), |board| {
            if caller.is_trusted() {
                board.resume(id, caller.name())
            } else {
                board.resume_for_approval(id, caller.name())
            }
        })
        .await
    }

    /// Takes a worker's pairs out of a test, or puts them back, and computes the result again.
    pub async fn set_excluded(
        &self,
        caller: &Caller,
        id: TestId,
        worker: WorkerId,
        excluded: bool,
    ) -> Result<Test, Error> {
        caller.require(Role::Admin)?;
        self.load(id).await?;
        let action = if excluded {
            Action::ExcludeWorker
        } else {
            Action::RestoreWorker
        };
        let deed = Deed::new(caller.name(), action, format!("test {id}: worker {worker}"));
        self.act_on(id, deed, |board| {
            board.set_excluded(id, worker, excluded, caller.name())
        })
        .await
    }

    /// The test now and after each change, until it has ended. It counts as followed meanwhile.
    pub(crate) fn follow(&self, id: TestId) -> impl Stream<Item = Result<Test, Error>> + use<> {
        self.with_board(|board| board.follow(id));
        let follower = Follower {
            coordinator: self.clone(),
            id,
            endings: self.0.journal.endings(),
            seen: None,
        };
        stream::try_unfold(follower, async |mut follower| {
            Ok(follower.next_change().await?.map(|test| (test, follower)))
        })
    }

    /// A page of the counted games, in the order of their pairs, from the index `first_pair` on.
    pub async fn pgn_page(&self, id: TestId, first_pair: u64) -> Result<PgnPage, Error> {
        let test = self.0.store.summary(id).await?;
        let setup = &test.spec.setup;
        let umpire = self.0.library.umpire(id, setup).await?;
        let names =
            Sides::from_fn(|side: Side| format!("{side} ({})", test.spec.origins[side].label));
        let tags = PgnTags {
            event: &test.spec.name,
            site: "Elomill",
            date: &test.created_at.strftime("%Y.%m.%d").to_string(),
            names: Sides::from_fn(|side| names[side].as_str()),
            limits: Sides::from_fn(|side| setup.engines[side].limit),
            variant: setup.rules.variant,
        };
        let mut page = PgnPage::default();
        let pairs = self
            .0
            .store
            .counted_pairs(id, first_pair, PAIRS_PER_PAGE + 1)
            .await?;
        for (written, (index, pair)) in (0..).zip(pairs) {
            if written == PAIRS_PER_PAGE || page.pgn.len() > MAX_PAGE_BYTES {
                page.next_pair = Some(index);
                break;
            }
            match pair {
                Some(pair) => {
                    write_pair(&mut page.pgn, &tags, index, &umpire.opening(index)?, &pair);
                }
                None => page.expired_pairs += 1,
            }
        }
        Ok(page)
    }

    pub(super) fn with_activity(&self, mut test: Test) -> Test {
        if test.progress.state.is_active() {
            test.activity = self.0.live.lock().board.activity(test.id, Instant::now());
        }
        test
    }

    async fn check_inputs(&self, caller: &Caller, spec: &Spec) -> Result<Arc<Umpire>, Error> {
        for location in spec.setup.locations() {
            match location {
                Location::Local(_) => caller.require(Role::Admin)?,
                Location::Blob(digest) if self.0.blobs.path(digest).is_file() => {}
                Location::Blob(digest) => {
                    return Err(
                        Invalid::new("test", format!("file {digest} was not uploaded")).into(),
                    );
                }
            }
        }
        let umpire = self
            .0
            .library
            .read(&spec.setup)
            .await
            .map_err(|error| match error {
                Error::Damaged(why) => Invalid::new("book or tablebases", why).into(),
                other => other,
            })?;
        if umpire.book.variant() != spec.setup.rules.variant {
            return Err(Invalid::new("book", "it was packed for another variant").into());
        }
        Ok(umpire)
    }
}

struct Follower {
    coordinator: Coordinator,
    id: TestId,
    endings: watch::Receiver<()>,
    seen: Option<Test>,
}

impl Follower {
    async fn next_change(&mut self) -> Result<Option<Test>, Error> {
        loop {
            match &self.seen {
                Some(seen) if !seen.progress.state.is_active() => return Ok(None),
                Some(_) => _ = tokio::time::timeout(WATCH_INTERVAL, self.endings.changed()).await,
                None => {}
            }
            let mut test = self.coordinator.test(self.id).await?;
            if let Err(stalled) = self.coordinator.0.journal.check_health() {
                test.activity.waiting = Some(stalled.to_string());
            }
            if self.seen.as_ref() != Some(&test) {
                self.seen = Some(test.clone());
                return Ok(Some(test));
            }
        }
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.coordinator.with_board(|board| board.unfollow(self.id));
    }
}
