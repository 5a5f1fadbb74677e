//! Live parts of pages. Each is rendered once a second, however many browsers show it, and only
//! the lines that changed are sent.

mod revision;

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::sleep;

use self::revision::Revision;
use crate::error::{Error, Result};

const INTERVAL: Duration = Duration::from_secs(1);
/// After a render, no other starts for this many times as long. However many different pages are
/// open, they get a quarter of one core, and the rest is left for the workers' reports.
const REST_FACTOR: u32 = 3;
/// Caps the rest, because a render that waited for the database took long without using the core.
const MAX_REST: Duration = Duration::from_millis(500);
const MAX_FEEDS: usize = 4096;

/// When the latest render began, and its revision.
type Latest = watch::Sender<(Instant, Arc<Revision>)>;
type Subscription = watch::Receiver<(Instant, Arc<Revision>)>;

/// The live parts that some browser shows now, by their addresses.
#[derive(Clone, Default)]
pub struct Feeds {
    open: Arc<Mutex<HashMap<String, Latest>>>,
    /// Held during a render and the rest after it, so that only one runs at a time.
    render_lock: Arc<tokio::sync::Mutex<()>>,
}

/// A server-sent event for each revision, with the patch from the one that was sent before.
pub fn event_stream(revisions: Subscription) -> Response {
    // An earlier render may be older than the page that the browser has, and would undo its news.
    let since = Instant::now();
    let events = stream::unfold(
        (revisions, None),
        move |(mut revisions, shown)| async move {
            let next =
                revisions.wait_for(|(began, it)| *began >= since && it.number > shown.unwrap_or(0));
            let revision = Arc::clone(&next.await.ok()?.1);
            let event = Event::default().data(revision.patch_from(shown));
            Some((
                Ok::<_, Infallible>(event),
                (revisions, Some(revision.number)),
            ))
        },
    );
    // Without this header, nginx holds the events back.
    let unbuffered = [("x-accel-buffering", "no")];
    (unbuffered, Sse::new(events).keep_alive(KeepAlive::new())).into_response()
}

impl Feeds {
    pub fn subscribe<R, F>(&self, address: String, render: R) -> Result<Subscription>
    where
        R: Fn() -> F + Send + 'static,
        F: Future<Output = Result<String>> + Send + 'static,
    {
        let mut open = self.open.lock();
        if let Some(latest) = open.get(&address) {
            return Ok(latest.subscribe());
        }
        if open.len() >= MAX_FEEDS {
            let message = "too many different live pages are open; try again later";
            return Err(Error::new(StatusCode::SERVICE_UNAVAILABLE, message));
        }
        let (latest, revisions) = watch::channel((Instant::now(), Arc::default()));
        open.insert(address.clone(), latest.clone());
        tokio::spawn(self.clone().publish(address, latest, render));
        Ok(revisions)
    }

    async fn publish<F>(self, address: String, latest: Latest, render: impl Fn() -> F)
    where
        F: Future<Output = Result<String>>,
    {
        loop {
            let render_lock = self.render_lock.lock().await;
            if self.close_if_unused(&address, &latest) {
                return;
            }
            let started = Instant::now();
            // A failure has been logged, and the next render may well succeed.
            if let Ok(html) = render().await {
                let previous = Arc::clone(&latest.borrow().1);
                latest.send_replace((started, previous.revise(html).map_or(previous, Arc::new)));
            }
            sleep(MAX_REST.min(started.elapsed() * REST_FACTOR)).await;
            drop(render_lock);
            sleep(INTERVAL).await;
        }
    }

    /// Under the lock, so that nobody subscribes to a feed that is closing.
    fn close_if_unused(&self, address: &str, latest: &Latest) -> bool {
        let mut open = self.open.lock();
        latest.is_closed() && open.remove(address).is_some()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use futures_util::StreamExt;

    use super::*;

    #[tokio::test]
    async fn a_crowd_shares_one_render_and_an_unused_feed_closes() {
        let (feeds, renders) = (Feeds::default(), Arc::new(AtomicU64::new(0)));
        let join = |_| {
            let renders = Arc::clone(&renders);
            let render =
                move || std::future::ready(Ok(renders.fetch_add(1, Ordering::Relaxed).to_string()));
            feeds.subscribe("/live".to_owned(), render).unwrap()
        };
        let mut crowd: Vec<_> = (0..500).map(join).collect();
        for viewer in &mut crowd {
            viewer.changed().await.unwrap();
        }
        assert_eq!(renders.load(Ordering::Relaxed), crowd[0].borrow().1.number);

        drop(crowd);
        while Arc::strong_count(&renders) > 1 {
            sleep(INTERVAL / 10).await;
        }
        assert!(feeds.open.lock().is_empty());
    }

    #[tokio::test]
    async fn a_new_viewer_is_sent_nothing_older_than_its_page() {
        let (feeds, text) = (Feeds::default(), Arc::new(Mutex::new("before")));
        let join = || {
            let text = Arc::clone(&text);
            let render = move || std::future::ready(Ok(text.lock().to_string()));
            feeds.subscribe("/live".to_owned(), render).unwrap()
        };
        let mut first = join();
        first.changed().await.unwrap();
        *text.lock() = "after";
        let mut events = event_stream(join()).into_body().into_data_stream();
        let event = events.next().await.unwrap().unwrap();
        assert_eq!(event, "data: [\"after\"]\n\n");
    }
}
