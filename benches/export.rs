//! How fast games are read out, and in how much memory. Linux only. The last line is JSON.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use clap::Parser;
use elomill_bench_support::{
    Coordinator, Fleet, Phase, Process, Program, Repertoire, built, rounded,
};
use serde_json::{Value, json};

/// Exports a test of simulated games from `elomill serve`, in each format.
#[derive(Parser)]
struct Settings {
    /// About so many pairs are stored
    #[arg(long, default_value_t = 20_000)]
    pairs: u32,
    /// Another `elomill`, which is measured first, and whose figures go under `baseline`
    #[arg(long, value_name = "PATH")]
    baseline: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

const FORMATS: [&str; 5] = ["pgn", "text", "bullet", "viriformat", "binpack"];
/// The first release has only so many of them.
const OLD_FORMATS: usize = 3;
const PAIRS_PER_SECOND: u32 = 5000;

fn main() -> anyhow::Result<()> {
    elomill_bench_support::run(Box::pin(async {
        let Settings {
            pairs, baseline, ..
        } = Settings::parse();
        let mut figures = json!({});
        if let Some(executable) = baseline {
            let program = Program {
                executable,
                ..built!()
            };
            measure(
                program,
                pairs,
                &FORMATS[..OLD_FORMATS],
                &mut figures["baseline"],
            )
            .await?;
        }
        measure(built!(), pairs, &FORMATS, &mut figures).await?;
        Ok(figures)
    }))
}

async fn measure(
    program: Program,
    pairs: u32,
    formats: &[&str],
    figures: &mut Value,
) -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let games = Arc::new(Repertoire::new(folder.path())?);
    let mut coordinator = Coordinator::start(program)?;
    coordinator.submit_first(&games, "--sprt=-1,1").await?;
    // One worker leaves no gap among the pairs, so all of them count.
    let mut fleet = Fleet::join(&coordinator, 1, &games).await?;
    let phase = Phase {
        pairs_per_second: PAIRS_PER_SECOND,
        duration: Duration::from_secs(pairs.into()) / PAIRS_PER_SECOND,
        overtime: Duration::from_hours(1),
    };
    let positions = 2.0 * games.mean_plies * fleet.play(phase).await?.pairs as f64;
    ensure!(coordinator.command("stop 1").output()?.status.success());

    for format in formats {
        // A new process has neither the test in its memory nor an earlier peak.
        coordinator.crash_and_restart()?;
        let before = coordinator.process().cpu_time()?;
        let keep = "--keep-checks --keep-captures --keep-mates";
        let keep = if *format == "pgn" { "" } else { keep };
        let mut command = coordinator.command(&format!("export 1 --format {format} {keep}"));
        let mut child = command.stdout(Stdio::null()).spawn()?;
        let (client, mut command_mb) = (Process::of(&child), 0);
        // A process that has ended has no memory, but keeps its times until it is reaped.
        while let Ok(peak) = client.peak_rss_mb() {
            command_mb = peak;
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        let time = (client.cpu_time()? + coordinator.process().cpu_time()?).saturating_sub(before);
        ensure!(child.wait()?.success(), "the export as {format} failed");
        figures[format] = json!({
            "million_positions_per_core_second": rounded(positions / time.as_secs_f64() / 1e6),
            "coordinator_mb": coordinator.process().peak_rss_mb()?,
            "command_mb": command_mb,
        });
    }
    Ok(())
}
