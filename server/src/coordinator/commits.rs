//! Making the scheduler's changes durable, many to a commit.
//!
//! The scheduler is always a little ahead of the database. One task takes whatever has gathered and
//! writes it in one transaction, while callers wait for the commit that holds their change. If a
//! write fails, the same changes are tried again until it succeeds, and until then nothing is
//! acknowledged and no new change is taken.

use std::time::{Duration, Instant};

use elomill_model::Severity;

use super::Coordinator;
use super::journal::Status;
use crate::Error;
use crate::scheduler::Changes;

const RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// Most of a commit's cost is the same for one report as for fifty. So after a commit with many
/// reports the next waits for more to gather, while a few workers never wait.
const GATHERING_PER_REPORT: Duration = Duration::from_millis(1);
const MAX_GATHERING: Duration = Duration::from_millis(75);

impl Coordinator {
    /// Waits until everything that has happened in the scheduler so far is durable.
    pub(crate) async fn flush(&self) -> Result<(), Error> {
        let commit = {
            let live = self.0.live.lock();
            // With nothing pending, the latest changes are in the commit that has begun.
            live.next_commit - u64::from(live.scheduler.effects.changes.is_empty())
        };
        let mut status = self.0.journal.status.subscribe();
        let status = status
            .wait_for(|status| status.committed >= commit || status.failure.is_some())
            .await;
        match status.as_deref() {
            Ok(status) if status.committed >= commit => Ok(()),
            Ok(status) => Err(Error::Stalled(status.failure.clone().unwrap_or_default())),
            Err(closed) => Err(Error::Stalled(closed.to_string())),
        }
    }

    /// Runs for as long as the coordinator does.
    pub(crate) async fn write_journal(&self) {
        let journal = &self.0.journal;
        loop {
            journal.pending.notified().await;
            let Some((commit, changes)) = self.take_changes() else {
                continue;
            };
            let started = Instant::now();
            while let Err(error) = self.0.store.write(&changes).await {
                tracing::error!(%error, "cannot store results; nothing is acknowledged until this passes");
                journal
                    .status
                    .send_modify(|status| status.failure = Some(error.to_string()));
                tokio::time::sleep(RETRY_INTERVAL).await;
            }
            journal.status.send_replace(Status {
                committed: commit,
                failure: None,
            });
            self.0
                .metrics
                .note_commit(changes.pairs.len(), started.elapsed());
            self.announce(&changes);
            if let reports @ 2.. = u32::try_from(reporting_workers(&changes)).unwrap_or(u32::MAX) {
                let gathering = MAX_GATHERING.min(GATHERING_PER_REPORT * reports);
                tokio::time::sleep(gathering.saturating_sub(started.elapsed())).await;
            }
        }
    }

    fn take_changes(&self) -> Option<(u64, Changes)> {
        let mut live = self.0.live.lock();
        if live.scheduler.effects.changes.is_empty() {
            return None;
        }
        let commit = live.next_commit;
        live.next_commit += 1;
        Some((commit, std::mem::take(&mut live.scheduler.effects.changes)))
    }

    fn announce(&self, changes: &Changes) {
        for test in &changes.new_tests {
            tracing::info!(test = %test.id, author = test.author, name = test.spec.name, "test submitted");
            self.0.journal.updates.send_replace(());
        }
        for (test, severity, text) in &changes.events {
            tracing::info!(%test, warning = *severity == Severity::Warning, text, "test event");
        }
        for (test, (progress, _)) in &changes.progress {
            if !progress.state.is_active() {
                tracing::info!(%test, state = %progress.state, games = progress.tally.games(), "test ended");
                self.0.journal.updates.send_replace(());
            }
        }
    }
}

/// The pairs of one report follow each other.
fn reporting_workers(changes: &Changes) -> usize {
    (changes
        .pairs
        .chunk_by(|a, b| a.entry.worker == b.entry.worker))
    .count()
}
