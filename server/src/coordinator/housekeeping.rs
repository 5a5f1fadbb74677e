//! What the coordinator does by the clock.

use std::time::{Duration, Instant};

use tokio::time::{MissedTickBehavior, interval};

use super::Coordinator;
use crate::Error;

const TICK: Duration = Duration::from_millis(500);
/// An ended test's book stays in memory for this long after each use, because an export asks for
/// its games a page at a time and would otherwise read the book again after every tick.
const CHECKER_LINGER: Duration = Duration::from_mins(2);
const EXPIRY_INTERVAL: Duration = Duration::from_hours(1);

impl Coordinator {
    /// Ends overdue leases and frees the memory of ended tests, for as long as it is polled.
    pub(crate) async fn run_ticks(&self) {
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            ticks.tick().await;
            self.0.lag.review(Instant::now());
            // Workers cannot report while the database is stalled, so their leases must not lapse.
            if self.flush().await.is_ok() {
                self.tick(Instant::now());
            } else {
                self.with_scheduler(|scheduler| scheduler.renew_leases(Instant::now()));
            }
        }
    }

    /// All changes must have been stored, since ended tests are dropped from memory.
    pub(super) fn tick(&self, now: Instant) {
        self.with_scheduler(|scheduler| {
            scheduler.unload_ended(now);
            scheduler.tick(now);
            let is_wanted = |test, used| scheduler.is_loaded(test) || now - used < CHECKER_LINGER;
            self.0.checkers.retain(is_wanted);
        });
    }

    /// Applies the retention setting now and every hour, for as long as it is polled.
    pub(crate) async fn expire_old_records(&self) {
        loop {
            if let Err(error) = self.expire().await {
                tracing::warn!(%error, "cannot drop old records");
            }
            tokio::time::sleep(EXPIRY_INTERVAL).await;
        }
    }

    pub(crate) async fn close(&self) {
        self.0.store.close().await;
    }

    async fn expire(&self) -> Result<(), Error> {
        if let Some(age) = self.0.options.keep_moves {
            let pairs = self.0.store.expire_moves(age).await?;
            tracing::info!(pairs, "dropped the moves of old tests");
        }
        self.0.store.expire_sessions_and_invitations().await?;
        self.0.store.expire_leases().await
    }
}
