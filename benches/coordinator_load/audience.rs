//! Browsers that keep live pages open.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{bail, ensure};
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use elomill_bench_support::{Coordinator, page_request};

type Feed = Lines<BufReader<TcpStream>>;

pub struct Audience {
    readers: JoinSet<anyhow::Result<()>>,
    events: Arc<AtomicU64>,
}

impl Audience {
    /// Every second page is the index, and the others are spread over the tests.
    pub async fn gather(coordinator: &Coordinator, pages: u32, tests: u32) -> anyhow::Result<Self> {
        let (mut readers, events) = (JoinSet::new(), Arc::default());
        for page in 0..pages {
            let path = match page % 2 {
                0 => "/live/tests".to_owned(),
                _ => format!("/live/tests/{}", 1 + page / 2 % tests),
            };
            let mut feed = BufReader::new(page_request(&coordinator.address, &path).await?).lines();
            let status = feed.next_line().await?.unwrap_or_default();
            ensure!(status.ends_with("200 OK"), "{path} gave {status:?}");
            readers.spawn(count_events(feed, Arc::clone(&events)));
        }
        Ok(Self { readers, events })
    }

    /// The events received so far. Fails if a page has lost its feed.
    pub fn events(&mut self) -> anyhow::Result<u64> {
        if let Some(ended) = self.readers.try_join_next() {
            ended??;
        }
        Ok(self.events.load(Ordering::Relaxed))
    }
}

async fn count_events(mut feed: Feed, events: Arc<AtomicU64>) -> anyhow::Result<()> {
    let mut has_data = false;
    while let Some(line) = feed.next_line().await? {
        has_data |= line.starts_with("data:");
        if line.is_empty() && std::mem::take(&mut has_data) {
            events.fetch_add(1, Ordering::Relaxed);
        }
    }
    bail!("a live page was cut off")
}
