//! `elomill pgn` and `elomill export`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use elomill_arena::SampleFilter;
use elomill_server::internal::{Export, Format};

use crate::client::Client;
use crate::endpoint::{EndpointArgs, Intent};
use crate::job::JobRef;
use crate::os::Interrupts;
use crate::output::{self, format_of, has_no_games};
use crate::terminal;

#[derive(clap::Args)]
pub struct PgnArgs {
    /// The number of a test or a series; `last` is the newest
    #[arg(default_value = "last")]
    id: JobRef,
    #[command(flatten)]
    endpoint: EndpointArgs,
    /// Print one JSON object, with the games under `pgn`
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct ExportArgs {
    /// The number of a test or a series, which may still be running; `last` is the newest
    id: JobRef,
    #[command(flatten)]
    endpoint: EndpointArgs,
    /// text, bullet, viriformat, binpack or pgn [default: by the file's ending: .bin or .data, .vf,
    /// .binpack or .pgn, or else text]
    #[arg(long, value_parser = format)]
    format: Option<Format>,
    /// Write to this file, and not to the standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Put the positions in a random order, however many they are; in viriformat and binpack, the games
    #[arg(long)]
    shuffle: bool,
    /// Decides that order [default: random]
    #[arg(long, value_name = "N", requires = "shuffle")]
    seed: Option<u64>,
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
    Client::with(args.endpoint.resolve_to(Intent::Read)?, async |client| {
        let job = client.find(args.id).await?;
        if has_no_games(&job) {
            terminal::note(format!(
                "{} has no games, or none that were kept.",
                job.title()
            ));
        }
        if args.json {
            output::print_pgn_as_json(client, &job).await
        } else {
            output::print(client, &job, Export::of(Format::Pgn), None).await
        }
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
        format != Format::Pgn || (filter == SampleFilter::default() && !args.shuffle),
        "PGN holds whole games, so positions cannot be filtered or shuffled; choose another --format"
    );
    anyhow::ensure!(
        matches!(format, Format::Pgn | Format::Text)
            || args.out.is_some()
            || !io::stdout().is_terminal(),
        "the format {format} is binary; give --out FILE"
    );
    let shuffle = (args.shuffle).then(|| args.seed.unwrap_or_else(|| fastrand::u64(..)));
    let (export, used) = (Export { format, filter }, args.endpoint.files());
    Client::with(args.endpoint.resolve_to(Intent::Read)?, async |client| {
        let job = client.find(args.id).await?;
        match &args.out {
            Some(path) if has_no_games(&job) => {
                anyhow::bail!(
                    "{} has no games, so {} was not written",
                    job.title(),
                    path.display()
                )
            }
            Some(path) => {
                output::check(path, &[used, output::local_files(&job)].concat())?;
                let mut interrupts = Interrupts::catch()?.with_hangups()?;
                output::save(client, &job, export, shuffle, path, &mut interrupts).await
            }
            None => output::print(client, &job, export, shuffle).await,
        }
    })
    .await
}

fn format(text: &str) -> Result<Format, &'static str> {
    text.parse()
        .map_err(|_| "the formats are text, bullet, viriformat, binpack and pgn")
}
