//! `elomill pgn` and `elomill export`, and the flags `--pgn` and `--out`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use elomill_arena::SampleFilter;
use elomill_proto::TestId;
use elomill_server::{Export, Format};

use crate::client::Client;
use crate::job::Job;
use crate::place::PlaceArgs;
use crate::terminal;

#[derive(clap::Args)]
pub struct PgnArgs {
    /// The number of a test or a series
    id: TestId,
    #[command(flatten)]
    place: PlaceArgs,
    /// Print one JSON object, with the games under `pgn`
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// The number of a test or a series, which may still be running
    id: TestId,
    #[command(flatten)]
    place: PlaceArgs,
    /// text, bullet or pgn [default: bullet for a .bin or .data file, pgn for .pgn, or else text]
    #[arg(long, value_parser = format)]
    format: Option<Format>,
    /// Write to this file, and not to the standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Keep positions in which the side to move is in check
    #[arg(long)]
    keep_checks: bool,
    /// Keep positions in which the engine captured or promoted
    #[arg(long)]
    keep_captures: bool,
    /// Keep positions with a mate score
    #[arg(long)]
    keep_mates: bool,
    /// Drop positions whose score is beyond this, either way
    #[arg(long, value_name = "CENTIPAWNS")]
    max_score: Option<u32>,
    /// Drop this many positions from the start of each game
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip_plies: u32,
}

pub async fn pgn(args: PgnArgs) -> anyhow::Result<()> {
    Client::with(args.place.resolve()?, async |client| {
        let (job, export) = (client.get(args.id).await?, Export::of(Format::Pgn));
        if !args.json {
            return write(client, &job, export, io::stdout()).await.map(drop);
        }
        let mut pgn = Vec::new();
        write(client, &job, export, &mut pgn).await?;
        let object = serde_json::json!({ "id": args.id, "pgn": String::from_utf8(pgn)? });
        Ok(terminal::print_json(&object)?)
    })
    .await
}

pub async fn run(args: ExportArgs) -> anyhow::Result<()> {
    let ExportArgs {
        keep_checks,
        keep_captures,
        keep_mates,
        max_score,
        skip_plies,
        ..
    } = args;
    let filter = SampleFilter {
        keep_checks,
        keep_captures,
        keep_mates,
        max_score,
        skip_plies,
    };
    let format = args
        .format
        .or(args.out.as_deref().map(format_of))
        .unwrap_or_default();
    anyhow::ensure!(
        format != Format::Pgn || filter == SampleFilter::default(),
        "PGN holds whole games, so positions cannot be filtered; choose --format text or bullet"
    );
    anyhow::ensure!(
        format != Format::Bullet || args.out.is_some() || !io::stdout().is_terminal(),
        "bulletformat is binary; give --out FILE"
    );
    let export = Export { format, filter };
    Client::with(args.place.resolve()?, async |client| {
        let job = client.get(args.id).await?;
        match &args.out {
            Some(path) if has_no_games(&job) => {
                anyhow::bail!(
                    "{} has no games, so {} was not written",
                    job.title(),
                    path.display()
                )
            }
            Some(path) => save(client, &job, export, path).await,
            None => write(client, &job, export, io::stdout()).await.map(drop),
        }
    })
    .await
}

/// The form that a file's name suggests.
pub fn format_of(path: &Path) -> Format {
    match path
        .extension()
        .unwrap_or_default()
        .to_ascii_lowercase()
        .to_str()
    {
        Some("pgn") => Format::Pgn,
        Some("bin" | "data") => Format::Bullet,
        _ => Format::Text,
    }
}

/// Finds out before any game is played, and without touching a file that is there.
pub fn check_writable(path: &Path) -> anyhow::Result<()> {
    let is_new = !path.exists();
    let opened = File::options().append(true).create(true).open(path);
    let tidied = opened.and_then(|_| {
        if is_new {
            fs::remove_file(path)
        } else {
            Ok(())
        }
    });
    tidied.with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces the file with the job's games or positions, if it has any.
pub async fn save(
    client: &mut Client,
    job: &Job,
    export: Export,
    path: &Path,
) -> anyhow::Result<()> {
    if has_no_games(job) && path.exists() {
        terminal::warn(format!(
            "there are no games, so {} is as it was",
            path.display()
        ));
        return Ok(());
    }
    let saving = async { write(client, job, export, File::create(path)?).await };
    let command = if export.format == Format::Pgn {
        "pgn"
    } else {
        "export"
    };
    let records = saving.await.with_context(|| {
        format!(
            "cannot write {}; `elomill {command} {}` tries again",
            path.display(),
            job.id()
        )
    })?;
    if export.format != Format::Pgn {
        terminal::note(format!("Wrote {records} positions to {}", path.display()));
    }
    Ok(())
}

fn has_no_games(job: &Job) -> bool {
    job.tests()
        .iter()
        .all(|test| test.progress.tally.pairs() == 0)
}

/// Returns the number of games or positions.
async fn write(
    client: &mut Client,
    job: &Job,
    export: Export,
    mut out: impl Write,
) -> anyhow::Result<u64> {
    let (mut records, mut expired_pairs) = (0, 0);
    let mut ids: Vec<_> = job.tests().iter().map(|test| test.id).collect();
    // A commit that undoes another shares a test with the one before that.
    ids.sort_unstable();
    ids.dedup();
    for id in ids {
        let mut next_pair = Some(0);
        while let Some(first_pair) = next_pair {
            let request = export.request(id.0, first_pair);
            let page = client
                .call(async |to| to.tests().export(request).await)
                .await?;
            match out.write_all(&page.data).and_then(|()| out.flush()) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(records),
                other => other?,
            }
            next_pair = page.next_pair;
            records += page.records;
            expired_pairs += page.expired_pairs;
        }
    }
    if expired_pairs > 0 {
        terminal::warn(format!(
            "the moves of {} games are past the coordinator's retention time; their results still count",
            2 * expired_pairs
        ));
    }
    Ok(records)
}

fn format(text: &str) -> Result<Format, &'static str> {
    text.parse()
        .map_err(|_| "the formats are text, bullet and pgn")
}
