//! Whether listing and showing tests slows down as a coordinator's database grows.
//!
//! Two coordinators, one with ten times the tests and games of the other, answer the same requests
//! in turn, so that noise falls on both alike. The last line is JSON.

mod history;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::ensure;
use clap::{Parser, value_parser};
use elomill_proto::{Connection, v1};
use serde::Serialize;
use serde_json::json;
use tokio::io::AsyncReadExt;

use elomill_bench_support::{Coordinator, Repertoire, Timings, page_request, rounded};

const TESTS_PER_PAGE: u32 = 50;

/// Test 1 is large, and grows with the database. Test 2 is small in both.
const REQUESTS: [(&str, Request); 9] = [
    ("grpc_list", Request::List),
    ("grpc_large_test", Request::Get(1)),
    ("grpc_small_test", Request::Get(2)),
    ("api_list", Request::Page("/api/v1/tests")),
    ("api_large_test", Request::Page("/api/v1/tests/1")),
    ("page_index", Request::Page("/")),
    ("page_large_test", Request::Page("/tests/1")),
    ("page_small_test", Request::Page("/tests/2")),
    ("page_games", Request::Page("/tests/1/games")),
];

/// Times the listing and showing of tests on a small and a large database.
#[derive(Parser)]
struct Settings {
    /// The tests in the large database, which has 100 games for each
    #[arg(long, default_value_t = 10_000, value_parser = value_parser!(u64).range(100..))]
    tests: u64,
    /// How often each request is timed on each database
    #[arg(long, default_value_t = 200, value_parser = value_parser!(u32).range(1..))]
    samples: u32,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy)]
enum Request {
    List,
    Get(u64),
    /// On a new connection, whose opening is timed too.
    Page(&'static str),
}

#[derive(Serialize)]
struct Comparison {
    small_p50_ms: f64,
    large_p50_ms: f64,
    large_p99_ms: f64,
    /// Of the medians.
    ratio: f64,
}

struct Site {
    coordinator: Coordinator,
    connection: Connection,
}

fn main() -> anyhow::Result<()> {
    elomill_bench_support::run(Box::pin(async {
        Ok(json!(measure(&Settings::parse()).await?))
    }))
}

async fn measure(settings: &Settings) -> anyhow::Result<BTreeMap<&'static str, Comparison>> {
    let folder = tempfile::tempdir()?;
    let games = Arc::new(Repertoire::new(folder.path())?);
    let small = Site::with(settings.tests / 10, &games).await?;
    let large = Site::with(settings.tests, &games).await?;

    let mut figures = BTreeMap::new();
    println!("milliseconds     small p50  large p50  large p99  ratio");
    for (name, request) in REQUESTS {
        let found = compare(&small, &large, request, settings.samples).await?;
        println!(
            "{name:15} {:10.2} {:10.2} {:10.2} {:6.2}",
            found.small_p50_ms, found.large_p50_ms, found.large_p99_ms, found.ratio
        );
        figures.insert(name, found);
    }
    Ok(figures)
}

async fn compare(
    small: &Site,
    large: &Site,
    request: Request,
    samples: u32,
) -> anyhow::Result<Comparison> {
    let (mut on_small, mut on_large) = (Vec::new(), Vec::new());
    for _ in 0..samples {
        on_small.push(small.time(request).await?);
        on_large.push(large.time(request).await?);
    }
    let (small, large) = (Timings::new(on_small), Timings::new(on_large));
    Ok(Comparison {
        small_p50_ms: small.percentile_ms(50),
        large_p50_ms: large.percentile_ms(50),
        large_p99_ms: large.percentile_ms(99),
        ratio: rounded(large.percentile_ms(50) / small.percentile_ms(50)),
    })
}

impl Site {
    async fn with(tests: u64, games: &Arc<Repertoire>) -> anyhow::Result<Self> {
        println!("Playing {tests} tests");
        let coordinator = history::coordinator_with(tests, games).await?;
        Ok(Self {
            connection: coordinator.connect()?,
            coordinator,
        })
    }

    async fn time(&self, request: Request) -> anyhow::Result<Duration> {
        let (mut client, started) = (self.connection.tests(), Instant::now());
        match request {
            Request::List => {
                let (before, limit) = (0, TESTS_PER_PAGE);
                client
                    .list(v1::ListRequest {
                        before,
                        limit,
                        deleted: false,
                    })
                    .await?;
            }
            Request::Get(test_id) => _ = client.get(v1::TestRequest { test_id }).await?,
            Request::Page(path) => {
                let mut answer = String::new();
                let mut socket = page_request(&self.coordinator.address, path).await?;
                socket.read_to_string(&mut answer).await?;
                let status = answer.lines().next().unwrap_or_default();
                ensure!(status.ends_with("200 OK"), "{path} gave {status:?}");
            }
        }
        Ok(started.elapsed())
    }
}
