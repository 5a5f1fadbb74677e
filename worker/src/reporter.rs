//! Sends the outbox to the coordinator, one report at a time.

use std::{convert::Infallible, time::Duration};

use elomill_proto::{reason_for, v1};
use tokio::time::{Instant, sleep_until, timeout_at};
use tonic::Status;
use tracing::warn;

use crate::outbox::{Outbox, Queue};
use crate::{backoff::Backoff, client::Client, games::Pool};

const MAX_REPORT_PAIRS: usize = 256;
/// Quick pairs gather for a tenth of the time that games have been running, within these bounds, which
/// saves calls and database commits. After a second's silence other workers could take the pairs over.
const SHORTEST_SPACING: Duration = Duration::from_millis(100);
const LONGEST_SPACING: Duration = Duration::from_millis(800);
const SET_ASIDE_SPACING: Duration = Duration::from_secs(5);

/// Reports pairs as they finish, for as long as it is polled.
pub async fn report_forever(client: &Client, outbox: &Outbox, pool: &Pool) -> Infallible {
    let mut reporter = Reporter {
        client,
        outbox,
        most: MAX_REPORT_PAIRS,
        backoff: Backoff::default(),
    };
    let mut fresh_due = Instant::now();
    let mut set_aside_due = Instant::now();
    loop {
        let has_set_aside = outbox.count(Queue::SetAside) > 0;
        tokio::select! {
            () = gather(outbox, pool, fresh_due, reporter.most) => {
                fresh_due = Instant::now() + (pool.busy_for() / 10).clamp(SHORTEST_SPACING, LONGEST_SPACING);
                reporter.report_fresh().await;
            }
            () = sleep_until(set_aside_due), if has_set_aside => {
                if !reporter.retry_set_aside().await {
                    set_aside_due = Instant::now() + SET_ASIDE_SPACING;
                }
            }
        }
    }
}

/// Waits for a pair, and then until `due` if more are likely to join it.
async fn gather(outbox: &Outbox, pool: &Pool, due: Instant, most: usize) {
    outbox.until(|outbox| outbox.count(Queue::Fresh) > 0).await;
    if outbox.count(Queue::Fresh) < most && Instant::now() < due {
        let _ = timeout_at(due, pool.until_empty()).await;
    }
}

struct Reporter<'a> {
    client: &'a Client,
    outbox: &'a Outbox,
    /// Halves with each failed report, which closes in on a pair that causes the failure.
    most: usize,
    backoff: Backoff,
}

impl Reporter<'_> {
    async fn report_fresh(&mut self) {
        let pairs = self.outbox.oldest(Queue::Fresh, self.most);
        let Err(status) = self.send(Queue::Fresh, &pairs).await else {
            self.most = MAX_REPORT_PAIRS.min(2 * self.most);
            self.backoff = Backoff::default();
            return;
        };
        let (count, reason) = (pairs.len(), reason_for(&status));
        warn!("a report of {count} pairs failed, and they stay in the outbox: {reason}");
        if count == 1 {
            self.outbox.set_aside(Queue::Fresh);
        }
        self.most = count.div_ceil(2);
        self.backoff.wait().await;
    }

    /// Whether the oldest pair that was set aside got through this time.
    async fn retry_set_aside(&self) -> bool {
        let pairs = self.outbox.oldest(Queue::SetAside, 1);
        let sent = self.send(Queue::SetAside, &pairs).await;
        if sent.is_err() {
            self.outbox.set_aside(Queue::SetAside);
        }
        sent.is_ok()
    }

    async fn send(&self, queue: Queue, pairs: &[v1::PlayedPair]) -> Result<(), Status> {
        for refusal in self.client.report(pairs).await?.refusals {
            let (index, test, reason) = (refusal.index, refusal.test_id, refusal.reason);
            warn!("the coordinator refused pair {index} of test {test}: {reason}");
        }
        self.outbox.acknowledge(queue, pairs.len());
        Ok(())
    }
}
