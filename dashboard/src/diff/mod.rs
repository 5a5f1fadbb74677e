//! What dev's source changes against base's.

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
use serde::Serialize;

use crate::error::{Error, Result};

const DIFFS_KEPT: usize = 32;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Diff {
    pub files: Vec<FileDiff>,
    /// The changed files beyond those that are listed.
    pub more_files: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct FileDiff {
    pub path: String,
    pub change: Change,
    /// None if the file is binary or the diff too long.
    pub hunks: Option<Vec<Vec<Line>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    Added,
    Removed,
    Changed,
}

/// A line, with its number on each side that has it.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub base: Option<usize>,
    pub dev: Option<usize>,
    pub text: String,
}

type Recent = VecDeque<(Sides<Digest>, Result<Diff>)>;

/// Computes one diff at a time, and keeps the latest.
#[derive(Clone, Default)]
pub struct Diffs {
    recent: Arc<Mutex<Recent>>,
    turn: Arc<tokio::sync::Mutex<()>>,
}

/// Both sides' sources, unless one is a ready executable.
pub fn snapshots(test: &Test) -> Option<Sides<Digest>> {
    let snapshot = |side| match &test.spec.setup.engines[side].program {
        Program::Build(build) => Ok(build.snapshot),
        Program::Executable(_) => Err(()),
    };
    Sides::try_from_fn(snapshot).ok()
}

impl Diffs {
    /// From the base of `against`, or else the test's own, to the test's dev.
    pub async fn of(
        &self,
        coordinator: &Coordinator,
        test: &Test,
        against: Option<TestId>,
    ) -> Result<Diff> {
        let sources = |test: &Test| {
            let why = format!(
                "test {} has no diff, since it plays a ready executable",
                test.id
            );
            snapshots(test).ok_or_else(|| Error::not_found(why))
        };
        let mut snapshots = sources(test)?;
        if let Some(id) = against {
            snapshots.base = sources(&coordinator.summary(id).await?)?.base;
        }
        if let Some(diff) = self.recall(snapshots) {
            return diff;
        }
        let paths = Sides::from_fn(|side| coordinator.snapshot_path(snapshots[side]));
        // The work goes on if the browser leaves, so it is the work that holds the turn.
        let (turn, diffs) = (Arc::clone(&self.turn).lock_owned().await, self.clone());
        let work = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            diffs.recall(snapshots).unwrap_or_else(|| {
                let diff = compare::compare(&paths);
                let may_pass = matches!(&diff, Err(cause) if cause.raw_os_error().is_some());
                let diff = diff.map_err(|cause| {
                    let message = format!("the sources cannot be compared: {cause}");
                    Error::new(StatusCode::UNPROCESSABLE_ENTITY, message)
                });
                if !may_pass {
                    diffs.keep(snapshots, diff.clone());
                }
                diff
            })
        });
        work.await.map_err(Error::internal)?
    }

    fn recall(&self, snapshots: Sides<Digest>) -> Option<Result<Diff>> {
        let recent = self.recent.lock();
        let found = recent.iter().find(|(key, _)| *key == snapshots);
        found.map(|(_, diff)| diff.clone())
    }

    fn keep(&self, snapshots: Sides<Digest>, diff: Result<Diff>) {
        let mut recent = self.recent.lock();
        recent.push_front((snapshots, diff));
        recent.truncate(DIFFS_KEPT);
    }
}

impl FileDiff {
    pub fn added(&self) -> usize {
        self.lines().filter(|line| line.base.is_none()).count()
    }

    pub fn removed(&self) -> usize {
        self.lines().filter(|line| line.dev.is_none()).count()
    }

    fn lines(&self) -> impl Iterator<Item = &Line> {
        self.hunks.iter().flatten().flatten()
    }
}
