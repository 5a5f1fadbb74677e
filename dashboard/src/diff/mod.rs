//! What dev's source changes against base's.

mod changes;
mod compare;
mod snapshot;

use std::collections::VecDeque;
use std::sync::Arc;

use axum::http::StatusCode;
use elomill_arena::Sides;
use elomill_model::Test;
use elomill_proto::{Digest, Program, TestId};
use elomill_server::Coordinator;
use parking_lot::Mutex;

pub use self::changes::Diff;
use crate::error::{Error, Result};

const DIFFS_KEPT: usize = 32;

type Recent = VecDeque<(Sides<Digest>, Result<Diff>)>;

/// Computes one diff at a time, and keeps the latest.
#[derive(Clone, Default)]
pub struct DiffCache {
    recent: Arc<Mutex<Recent>>,
    lock: Arc<tokio::sync::Mutex<()>>,
}

/// Both sides' sources, unless one is a ready executable or the test was imported.
pub fn snapshots(test: &Test) -> Option<Sides<Digest>> {
    let snapshot = |side| match &test.spec.setup.engines[side].program {
        Program::Build(build) if test.imported.is_none() => Ok(build.snapshot),
        _ => Err(()),
    };
    Sides::try_from_fn(snapshot).ok()
}

impl DiffCache {
    /// From the base of `against`, or else the test's own, to the test's dev.
    pub async fn of(
        &self,
        coordinator: &Coordinator,
        test: &Test,
        against: Option<TestId>,
    ) -> Result<Diff> {
        let sources = |test: &Test| {
            let why = format!(
                "test {} has no diff, since it plays a ready executable or was imported",
                test.id
            );
            snapshots(test).ok_or_else(|| Error::not_found(why))
        };
        let mut snapshots = sources(test)?;
        if let Some(id) = against {
            snapshots.base = sources(&coordinator.summary(id).await?)?.base;
        }
        if let Some(diff) = self.get(snapshots) {
            return diff;
        }
        let paths = Sides::from_fn(|side| coordinator.snapshot_path(snapshots[side]));
        // The blocking task owns the lock, because it runs on if the request is cancelled.
        let (lock, cache) = (Arc::clone(&self.lock).lock_owned().await, self.clone());
        let work = tokio::task::spawn_blocking(move || {
            let _lock = lock;
            cache.get(snapshots).unwrap_or_else(|| {
                let diff = compare::compare(&paths);
                // An error of the operating system may be temporary, so it is not cached.
                let is_temporary = matches!(&diff, Err(cause) if cause.raw_os_error().is_some());
                let diff = diff.map_err(|cause| {
                    let message = format!("the sources cannot be compared: {cause}");
                    Error::new(StatusCode::UNPROCESSABLE_ENTITY, message)
                });
                if !is_temporary {
                    cache.insert(snapshots, diff.clone());
                }
                diff
            })
        });
        work.await.map_err(Error::internal)?
    }

    fn get(&self, snapshots: Sides<Digest>) -> Option<Result<Diff>> {
        let recent = self.recent.lock();
        let found = recent.iter().find(|(key, _)| *key == snapshots);
        found.map(|(_, diff)| diff.clone())
    }

    fn insert(&self, snapshots: Sides<Digest>, diff: Result<Diff>) {
        let mut recent = self.recent.lock();
        recent.push_front((snapshots, diff));
        recent.truncate(DIFFS_KEPT);
    }
}
