//! Bringing the games of an older database into the smaller, packed form, while the coordinator serves.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use elomill_proto::TestId;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::Coordinator;
use crate::Error;
use crate::checker::GameChecker;
use crate::store::OldRow;

const LOG_INTERVAL: Duration = Duration::from_secs(5);
const RETRY_INTERVAL: Duration = Duration::from_mins(1);

impl Coordinator {
    /// Goes on from where the last coordinator stopped, and ends when all is done.
    pub(crate) async fn repack_old_games(&self) {
        while let Err(error) = self.repack().await {
            tracing::warn!(%error, "cannot repack older games for now; they can be read as they are");
            sleep(RETRY_INTERVAL).await;
        }
    }

    async fn repack(&self) -> Result<(), Error> {
        let store = &self.0.store;
        let Some((mut done, last)) = store.repacking().await? else {
            return Ok(());
        };
        let (mut next_log, mut pairs) = (Instant::now(), 0);
        while done < last {
            if next_log <= Instant::now() {
                tracing::info!("repacking older games: {}% done", 100 * done / last);
                next_log = Instant::now() + LOG_INTERVAL;
            }
            // The fleet's reports come first.
            while self.0.lag.is_behind() || store.is_log_held().await? {
                sleep(LOG_INTERVAL).await;
            }
            let rows;
            (rows, done) = store.old_rows(done).await?;
            let checkers = self.checkers_of(&rows).await?;
            // A row that cannot be repacked stays as it is, for `doctor` to name.
            let repack = move |row: OldRow| {
                let games = checkers[&row.test]
                    .as_ref()?
                    .repack(row.index, &row.games)
                    .ok()?;
                Some(OldRow { games, ..row })
            };
            let repacking = spawn_blocking(|| rows.into_iter().filter_map(repack).collect());
            let rows: Vec<_> = repacking.await.map_err(Error::system)?;
            pairs += rows.len();
            store.replace_rows(rows, done).await?;
        }
        tracing::info!(pairs, "repacking older games: finished");
        Ok(())
    }

    /// A test that is damaged or gone has none.
    async fn checkers_of(
        &self,
        rows: &[OldRow],
    ) -> Result<HashMap<TestId, Option<Arc<GameChecker>>>, Error> {
        let mut checkers = HashMap::new();
        for &OldRow { test: id, .. } in rows {
            if checkers.contains_key(&id) {
                continue;
            }
            let reading = async {
                let test = self.0.store.summary(id).await?;
                self.0.checkers.reader(&test).await
            };
            let checker = match reading.await {
                Err(Error::Damaged(_) | Error::NoSuchTest(_)) => None,
                other => Some(other?),
            };
            checkers.insert(id, checker);
        }
        Ok(checkers)
    }
}
