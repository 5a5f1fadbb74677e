//! How many workers and pairs one coordinator takes.
//!
//! `cargo bench --bench coordinator_load -- --help` lists the settings. The last line is JSON. It
//! fails if a pair is refused, or if those that survive a SIGKILL are not the acknowledged ones.

mod audience;
mod fleet;
#[path = "../support/mod.rs"]
mod support;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::ensure;
use clap::{Parser, value_parser};
use elomill_proto::v1;
use serde::Serialize;

use crate::audience::Audience;
use crate::fleet::{Fleet, Phase};
use crate::support::{Coordinator, PairId, Process, Repertoire, rounded};

/// Drives `elomill serve` on loopback with simulated workers.
#[derive(Parser)]
struct Settings {
    /// Workers, each with a connection of its own
    #[arg(long, default_value_t = 10_000, value_parser = value_parser!(u32).range(1..))]
    workers: u32,
    /// The pairs a second that they offer together
    #[arg(long, default_value_t = 2100, value_parser = value_parser!(u32).range(1..))]
    rate: u32,
    /// For how long they do
    #[arg(long, default_value_t = 60, value_parser = value_parser!(u64).range(1..))]
    seconds: u64,
    /// The SPRTs that run at once
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u32).range(1..))]
    tests: u32,
    /// Dashboard pages that stay open and are updated meanwhile
    #[arg(long, default_value_t = 0)]
    live_pages: u32,
    /// The pairs a second that are offered afterwards, to overload the coordinator
    #[arg(long, default_value_t = 50_000, value_parser = value_parser!(u32).range(1..))]
    overload_rate: u32,
    /// For how long they are; 0 for no overload
    #[arg(long, default_value_t = 10)]
    overload_seconds: u64,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Serialize)]
struct Figures {
    #[serde(flatten)]
    steady: Steady,
    /// The coordinator's peak over the whole run.
    rss_mb: u64,
    overload: Option<Overload>,
    join_seconds: f64,
    stored_pairs: usize,
    plies_per_game: f64,
    bytes_per_game: u64,
}

#[derive(Serialize)]
struct Steady {
    /// As the coordinator counts them at the end of the phase.
    workers: usize,
    pairs_per_second: f64,
    p50_ack_ms: f64,
    p99_ack_ms: f64,
    max_ack_ms: f64,
    rss_mb_before_overload: u64,
    coordinator_cores: f64,
    generator_cores: f64,
    live_pages: u32,
    live_events: u64,
}

#[derive(Serialize)]
struct Overload {
    offered_pairs_per_second: u32,
    pairs_per_second: f64,
    /// The workers that are still connected afterwards.
    workers: usize,
}

fn main() -> anyhow::Result<()> {
    support::run(async { measure(&Settings::parse()).await })
}

async fn measure(settings: &Settings) -> anyhow::Result<Figures> {
    let folder = tempfile::tempdir()?;
    let games = Arc::new(Repertoire::new(folder.path())?);
    let mut coordinator = Coordinator::start()?;
    submit_tests(&coordinator, &games, settings.tests).await?;

    println!("{} workers join", settings.workers);
    let started = Instant::now();
    let mut fleet = Fleet::join(&coordinator, settings.workers, &games).await?;
    let join_seconds = rounded(started.elapsed().as_secs_f64());

    let steady = steady_load(&coordinator, &mut fleet, settings).await?;
    let overload = overload(&coordinator, &mut fleet, settings).await?;
    let rss_mb = coordinator.process().peak_rss_mb()?;

    println!("The coordinator is killed, and its pairs are counted");
    coordinator.crash_and_restart()?;
    check_stored(&coordinator, &fleet.acknowledged, settings.tests).await?;
    let stored_pairs = fleet.acknowledged.len();
    Ok(Figures {
        steady,
        rss_mb,
        overload,
        join_seconds,
        stored_pairs,
        plies_per_game: rounded(games.mean_plies()),
        bytes_per_game: coordinator.shut_down()? / (2 * stored_pairs as u64).max(1),
    })
}

async fn submit_tests(
    coordinator: &Coordinator,
    games: &Repertoire,
    tests: u32,
) -> anyhow::Result<()> {
    // The games are level, so these bounds are never reached, but each pair is tested against them.
    let spec = coordinator.submit_first(games, "--sprt=-1,1").await?;
    let mut client = coordinator.connect()?.tests();
    for number in 1..tests {
        let (spec, key) = (Some(spec.clone()), number.to_string());
        client.submit(v1::SubmitRequest { spec, key }).await?;
    }
    Ok(())
}

async fn steady_load(
    coordinator: &Coordinator,
    fleet: &mut Fleet,
    settings: &Settings,
) -> anyhow::Result<Steady> {
    let (rate, seconds) = (settings.rate, settings.seconds);
    let mut audience = Audience::gather(coordinator, settings.live_pages, settings.tests).await?;
    println!("They offer {rate} pairs a second for {seconds} s");
    let (server, generator) = (coordinator.process(), Process::current());
    let before = (server.cpu_time()?, generator.cpu_time()?);
    let phase = Phase {
        pairs_per_second: rate,
        duration: Duration::from_secs(seconds),
        overtime: Duration::from_secs(seconds),
    };
    let played = fleet.play(phase).await?;
    let cores = |process: Process, before| {
        let used = process.cpu_time()?.saturating_sub(before);
        anyhow::Ok(rounded(used.div_duration_f64(played.elapsed)))
    };
    Ok(Steady {
        coordinator_cores: cores(server, before.0)?,
        generator_cores: cores(generator, before.1)?,
        rss_mb_before_overload: server.peak_rss_mb()?,
        pairs_per_second: played.pairs_per_second(),
        p50_ack_ms: played.delays.percentile_ms(50),
        p99_ack_ms: played.delays.percentile_ms(99),
        max_ack_ms: played.delays.percentile_ms(100),
        live_pages: settings.live_pages,
        live_events: audience.events()?,
        workers: online_workers(coordinator).await?,
    })
}

/// Workers fall behind their timetables, and what they could not report in time is never played.
async fn overload(
    coordinator: &Coordinator,
    fleet: &mut Fleet,
    settings: &Settings,
) -> anyhow::Result<Option<Overload>> {
    let (rate, seconds) = (settings.overload_rate, settings.overload_seconds);
    if seconds == 0 {
        return Ok(None);
    }
    println!("They offer {rate} pairs a second for {seconds} s");
    let phase = Phase {
        pairs_per_second: rate,
        duration: Duration::from_secs(seconds),
        overtime: Duration::ZERO,
    };
    Ok(Some(Overload {
        offered_pairs_per_second: rate,
        pairs_per_second: fleet.play(phase).await?.pairs_per_second(),
        workers: online_workers(coordinator).await?,
    }))
}

async fn online_workers(coordinator: &Coordinator) -> anyhow::Result<usize> {
    let mut client = coordinator.connect()?.tests();
    let reply = client.list_workers(v1::Done {}).await?;
    Ok(reply.into_inner().workers.len())
}

/// Stopping a test after a restart gives its counts as they were rebuilt from the stored pairs.
async fn check_stored(
    coordinator: &Coordinator,
    acknowledged: &HashSet<PairId>,
    tests: u32,
) -> anyhow::Result<()> {
    let mut client = coordinator.connect()?.tests();
    for test_id in 1..=u64::from(tests) {
        let mut expected = [0; 5];
        for &(_, index) in acknowledged.iter().filter(|&&(test, _)| test == test_id) {
            expected[Repertoire::half_points(index).iter().sum::<usize>()] += 1;
        }
        let test = client.stop(v1::TestRequest { test_id }).await?.into_inner();
        let stored = test.tally.unwrap_or_default().pentanomial;
        ensure!(
            stored == expected,
            "test {test_id} has the pairs {stored:?}, but {expected:?} were acknowledged"
        );
    }
    Ok(())
}
