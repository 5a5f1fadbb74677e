//! How many workers and pairs one coordinator takes.
//!
//! `cargo bench --bench coordinator_load -- --help` lists the settings. The last line is JSON. It
//! fails if a pair is refused, or if those that survive a SIGKILL are not the acknowledged ones.

mod audience;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::ensure;
use clap::{Parser, value_parser};
use elomill_proto::v1;
use serde::Serialize;
use serde_json::json;
use sqlx::{ConnectOptions, Connection, sqlite::SqliteConnectOptions};

use crate::audience::Audience;
use elomill_bench_support::{
    Coordinator, Fleet, PairId, Phase, Process, Program, Repertoire, built, rounded,
};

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
    /// Another `elomill`, which is measured first, and whose figures go under `baseline`
    #[arg(long, value_name = "PATH")]
    baseline: Option<PathBuf>,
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
    /// From the kill until the next coordinator listens, and from then until every worker has a batch.
    restart_seconds: f64,
    rejoin_seconds: f64,
    rss_mb_after_restart: u64,
    stored_pairs: usize,
    plies_per_game: f64,
    bytes_per_game: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Box<Self>>,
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
    coordinator_us_per_pair: f64,
    calls_per_pair: f64,
    generator_cores: f64,
    live_pages: u32,
    live_events: u64,
}

#[derive(Serialize)]
struct Overload {
    offered_pairs_per_second: u32,
    pairs_per_second: f64,
    coordinator_us_per_pair: f64,
    calls_per_pair: f64,
    /// The workers that are still connected afterwards.
    workers: usize,
}

fn main() -> anyhow::Result<()> {
    elomill_bench_support::run(Box::pin(async {
        Ok(json!(measure(&Settings::parse()).await?))
    }))
}

async fn measure(settings: &Settings) -> anyhow::Result<Figures> {
    let folder = tempfile::tempdir()?;
    let games = Arc::new(Repertoire::new(folder.path())?);
    let mut baseline = None;
    if let Some(executable) = settings.baseline.clone() {
        let program = Program {
            executable,
            ..built!()
        };
        baseline = Some(Box::new(measure_one(program, &games, settings).await?));
    }
    let figures = measure_one(built!(), &games, settings).await?;
    Ok(Figures {
        baseline,
        ..figures
    })
}

async fn measure_one(
    program: Program,
    games: &Arc<Repertoire>,
    settings: &Settings,
) -> anyhow::Result<Figures> {
    println!(
        "{} workers join {}",
        settings.workers,
        program.executable.display()
    );
    let mut coordinator = Coordinator::start(program)?;
    submit_tests(&coordinator, games, settings.tests).await?;
    let started = Instant::now();
    let mut fleet = Fleet::join(&coordinator, settings.workers, games).await?;
    let join_seconds = seconds_since(started);

    let steady = steady_load(&coordinator, &mut fleet, settings).await?;
    let overload = overload(&coordinator, &mut fleet, settings).await?;
    let rss_mb = coordinator.process().peak_rss_mb()?;

    println!("The coordinator is killed, the workers join the next, and its pairs are counted");
    let killed = Instant::now();
    coordinator.crash_and_restart()?;
    let restart_seconds = seconds_since(killed);
    let acknowledged = fleet.disband().await;
    let restarted = Instant::now();
    let fleet = Fleet::join(&coordinator, settings.workers, games).await?;
    let rejoin_seconds = seconds_since(restarted);
    let rss_mb_after_restart = coordinator.process().peak_rss_mb()?;
    fleet.disband().await;

    check_stored(&coordinator, &acknowledged).await?;
    let stored_pairs = acknowledged.len();
    Ok(Figures {
        steady,
        rss_mb,
        overload,
        join_seconds,
        restart_seconds,
        rejoin_seconds,
        rss_mb_after_restart,
        stored_pairs,
        plies_per_game: rounded(games.mean_plies),
        bytes_per_game: coordinator.shut_down()? / (2 * stored_pairs as u64).max(1),
        baseline: None,
    })
}

fn seconds_since(start: Instant) -> f64 {
    rounded(start.elapsed().as_secs_f64())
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
    let used = server.cpu_time()?.saturating_sub(before.0);
    let cores = |used: Duration| rounded(used.div_duration_f64(played.elapsed));
    Ok(Steady {
        coordinator_cores: cores(used),
        coordinator_us_per_pair: played.micros_per_pair(used),
        calls_per_pair: rounded(played.calls as f64 / played.pairs as f64),
        generator_cores: cores(generator.cpu_time()?.saturating_sub(before.1)),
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
    let before = coordinator.process().cpu_time()?;
    let played = fleet.play(phase).await?;
    let used = coordinator.process().cpu_time()?.saturating_sub(before);
    Ok(Some(Overload {
        offered_pairs_per_second: rate,
        pairs_per_second: played.pairs_per_second(),
        coordinator_us_per_pair: played.micros_per_pair(used),
        calls_per_pair: rounded(played.calls as f64 / played.pairs as f64),
        workers: online_workers(coordinator).await?,
    }))
}

async fn online_workers(coordinator: &Coordinator) -> anyhow::Result<usize> {
    let mut client = coordinator.connect()?.tests();
    let reply = client.list_workers(v1::Done {}).await?;
    Ok(reply.into_inner().workers.len())
}

/// Compares the number of pairs with each result in each test, and the sum of their indices. The
/// tests' own counts would not do, since they leave out the pairs that wait for an earlier one.
async fn check_stored(coordinator: &Coordinator, acknowledged: &[PairId]) -> anyhow::Result<()> {
    let mut expected = BTreeMap::<_, (u64, u64)>::new();
    for &(test, index) in acknowledged {
        let points = Repertoire::half_points(index).iter().sum::<usize>() as u64;
        let (count, sum) = expected.entry((test, points)).or_default();
        (*count, *sum) = (*count + 1, *sum + index);
    }
    let options = SqliteConnectOptions::new().filename(coordinator.data().join("elomill.db"));
    let mut database = options.read_only(true).connect().await?;
    let query = sqlx::query_as(
        "SELECT test_id, white_points + black_points, count(*), sum(pair_index)
         FROM pairs JOIN moves USING (test_id, pair_index) GROUP BY 1, 2",
    );
    let rows = query.fetch_all(&mut database).await?.into_iter();
    database.close().await?;
    let stored: BTreeMap<_, _> = rows
        .map(|(test, points, count, sum)| ((test, points), (count, sum)))
        .collect();
    ensure!(
        stored == expected,
        "{stored:?} are stored, but {expected:?} were acknowledged"
    );
    Ok(())
}
