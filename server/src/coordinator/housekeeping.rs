//! What the coordinator does by the clock.

use std::time::{Duration, Instant};

use tokio::time::{MissedTickBehavior, interval};

use super::Coordinator;
use crate::Error;

const TICK: Duration = Duration::from_millis(500);
const EXPIRY_INTERVAL: Duration = Duration::from_hours(1);

impl Coordinator {
    /// Ends overdue leases and frees the memory of ended tests, for as long as it is polled.
    pub(crate) async fn run_ticks(&self) {
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            ticks.tick().await;
            // Workers cannot report while the database is stalled, which is no fault of theirs.
            if self.flush().await.is_ok() {
                self.with_scheduler(|scheduler| {
                    scheduler.unload_ended(Instant::now());
                    scheduler.tick(Instant::now());
                    self.0.checkers.retain(|test| scheduler.is_loaded(test));
                });
            } else {
                self.with_scheduler(|scheduler| scheduler.renew_leases(Instant::now()));
            }
        }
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
