//! Reading all of a data directory, to name whatever is damaged.

use std::collections::{BTreeMap, HashSet};

use elomill_arena::{Finding, Grade};
use elomill_model::FileKind;
use elomill_proto::{BlobStore, Digest, TestId};

use crate::checker::CheckerCache;
use crate::store::Store;
use crate::{DataDir, Error, PairFilter};

const PAIRS_PER_READ: u32 = 1000;

/// What has been found so far.
#[derive(Default)]
struct IntegrityCheck {
    database: Vec<String>,
    tests: Vec<String>,
    tests_read: usize,
    pairs_read: usize,
    /// Each blob that is needed, with the first thing that needs it.
    needed: BTreeMap<Digest, String>,
}

impl DataDir {
    /// Checks the database, every test and pair, and every blob. It changes nothing, and a
    /// coordinator may be running.
    #[doc(hidden)]
    pub async fn check(&self) -> Result<Vec<Finding>, Error> {
        if self.is_new() {
            let absence = Err("there is none yet".to_owned());
            return Ok(vec![Finding::of("database", Grade::Warning, absence)]);
        }
        let mut check = IntegrityCheck::default();
        let outcome = check.read_database(self).await;
        let is_read = Error::note_damage(outcome, &mut check.database)?.is_some();
        let (sound, mut blobs) = self.check_blobs().await?;
        for (digest, user) in check.needed {
            if !self.blobs_path().join(digest.to_string()).exists() {
                blobs.push(format!("blobs/{digest} is missing, and {user} needs it"));
            }
        }
        if !is_read {
            check.tests.push("not all could be checked".to_owned());
        }
        let mut seen = HashSet::new();
        check.tests.retain(|what| seen.insert(what.clone()));
        let (tests, pairs) = (check.tests_read, check.pairs_read);
        Ok(vec![
            finding("database", "intact".to_owned(), &check.database),
            finding(
                "tests",
                format!("{tests} intact, with {pairs} pairs"),
                &check.tests,
            ),
            finding("blobs", format!("{} intact", sound.len()), &blobs),
        ])
    }
}

fn finding(check: &'static str, if_intact: String, damage: &[String]) -> Finding {
    let outcome = match damage {
        [] => Ok(if_intact),
        _ => Err(damage.join("\n")),
    };
    Finding::of(check, Grade::Problem, outcome)
}

impl IntegrityCheck {
    async fn read_database(&mut self, dir: &DataDir) -> Result<(), Error> {
        let (store, is_current) = Store::open_unchanged(dir).await?;
        let reading = async {
            let faults = Error::note_damage(store.integrity_faults().await, &mut self.database)?;
            self.database.extend(faults.into_iter().flatten());
            let scratch = tempfile::tempdir().map_err(Error::system)?;
            let copy = DataDir::open(scratch.path())?;
            // Opening a folder of blobs that is missing would create it.
            let blobs = Some(dir.blobs_path()).filter(|blobs| blobs.exists());
            let blobs = blobs.unwrap_or_else(|| scratch.path().to_owned());
            let blobs = BlobStore::open(&blobs).map_err(Error::at(blobs))?;
            let checkers = CheckerCache::new(blobs, copy.tables_path());
            if is_current {
                return self.read_rows(&store, &checkers).await;
            }
            // An older release's database is upgraded in a copy.
            store.copy_to(&copy.database_path()).await?;
            let upgraded = Store::open(&copy).await?;
            let outcome = self.read_rows(&upgraded, &checkers).await;
            upgraded.close().await;
            outcome
        };
        let outcome = reading.await;
        store.close().await;
        outcome
    }

    async fn read_rows(&mut self, store: &Store, checkers: &CheckerCache) -> Result<(), Error> {
        for id in store.test_ids().await? {
            let outcome = self.read_test(store, checkers, id).await;
            self.note(outcome, id)?;
            match store.saved(id).await {
                // An imported test has no pairs to add up.
                Err(Error::Conflict(_)) => {}
                saved => self.note(saved.map(drop), id)?,
            }
            self.tests_read += 1;
            // Neighbouring tests mostly share a book, which is then read once.
            checkers.retain(|test, _| test == id);
        }
        for id in store.newest_series(None, u32::MAX, None).await? {
            let outcome = store.series(id).await.and(store.planned_members(id).await);
            let outcome = outcome.map_err(Error::within(format!("series {id}")));
            let members = Error::note_damage(outcome, &mut self.tests)?;
            for spec in members.iter().flatten().flat_map(|member| &member.spec) {
                self.need(spec.blobs(), &format!("series {id}"));
            }
        }
        for kind in [FileKind::Book, FileKind::Network] {
            for file in store.named_files(kind).await? {
                let user = format!("{kind} {}", file.name);
                self.needed.entry(file.sha256).or_insert(user);
            }
        }
        Ok(())
    }

    async fn read_test(
        &mut self,
        store: &Store,
        checkers: &CheckerCache,
        id: TestId,
    ) -> Result<(), Error> {
        let test = store.summary(id).await?;
        self.need(test.blobs(), &format!("test {id}"));
        self.note(store.test(id).await.map(drop), id)?;
        self.note(store.checkpoints(id).await.map(drop), id)?;
        if test.imported.is_some() {
            return Ok(());
        }
        let checker = checkers.reader(&test).await?;
        let mut first = 0;
        loop {
            let pairs = store.pair_summaries(id, PairFilter::All, first, PAIRS_PER_READ);
            let pairs = pairs.await?;
            let is_last = pairs.len() < PAIRS_PER_READ as usize;
            let mut reader = store.game_reader().await?;
            for (index, pair) in pairs {
                let games = async { checker.games(&mut reader, id, &pair?).await.map(drop) };
                self.note(games.await, id)?;
                self.pairs_read += 1;
                first = index + 1;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    fn note(&mut self, outcome: Result<(), Error>, id: TestId) -> Result<(), Error> {
        Error::note_damage(outcome.map_err(Error::in_test(id)), &mut self.tests).map(drop)
    }

    fn need(&mut self, blobs: impl IntoIterator<Item = Digest>, user: &str) {
        for digest in blobs {
            self.needed.entry(digest).or_insert_with(|| user.to_owned());
        }
    }
}
