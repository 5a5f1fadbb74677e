//! `elomill pgn` and `elomill export`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use elomill_arena::SampleFilter;
use elomill_proto::TestId;
use elomill_server::{Export, Format};

use crate::client::Client;
use crate::job::{Which, number};
use crate::output::{format_of, has_no_games, save, write};
use crate::place::{Intent, PlaceArgs};
use crate::terminal;

#[derive(clap::Args)]
pub struct PgnArgs {
    /// The number of a test or a series; `last` is the newest
    #[arg(default_value = "last")]
    id: Which,
    #[command(flatten)]
    place: PlaceArgs,
    /// Print one JSON object, with the games under `pgn`
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// The number of a test or a series, which may still be running
    #[arg(value_parser = number)]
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
    Client::with(args.place.resolve_to(Intent::Read)?, async |client| {
        let (job, export) = (client.find(args.id).await?, Export::of(Format::Pgn));
        if has_no_games(&job) {
            terminal::note(format!("{} has no games.", job.title()));
        }
        if !args.json {
            return write(client, &job, export, io::stdout()).await.map(drop);
        }
        let mut pgn = Vec::new();
        write(client, &job, export, &mut pgn).await?;
        let object = serde_json::json!({ "id": job.id(), "pgn": String::from_utf8(pgn)? });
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
    Client::with(args.place.resolve_to(Intent::Read)?, async |client| {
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

fn format(text: &str) -> Result<Format, &'static str> {
    text.parse()
        .map_err(|_| "the formats are text, bullet and pgn")
}
