//! `elomill pgn`, and the `--pgn` flag.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::Context;
use elomill_proto::{TestId, v1};

use crate::client::Client;
use crate::place::PlaceArgs;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The test's number
    id: TestId,
    #[command(flatten)]
    place: PlaceArgs,
    /// Print one JSON object, with the games under `pgn`
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    Client::with(args.place.resolve()?, async |client| {
        if !args.json {
            return export(client, args.id, io::stdout()).await;
        }
        let mut pgn = Vec::new();
        export(client, args.id, &mut pgn).await?;
        Ok(terminal::print_json(
            &serde_json::json!({ "id": args.id, "pgn": String::from_utf8(pgn)? }),
        )?)
    })
    .await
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

/// Replaces the file with the test's games, if it has any.
pub async fn save(client: &mut Client, id: TestId, path: &Path) -> anyhow::Result<()> {
    if client.get(id).await?.progress.tally.pairs() == 0 && path.exists() {
        return Ok(());
    }
    let saving = async { export(client, id, File::create(path)?).await };
    saving.await.with_context(|| {
        format!(
            "cannot write {}; `elomill pgn {id}` prints the games",
            path.display()
        )
    })
}

async fn export(client: &mut Client, id: TestId, mut out: impl Write) -> anyhow::Result<()> {
    let (mut next_pair, mut expired_pairs) = (Some(0), 0);
    while let Some(first_pair) = next_pair {
        let request = v1::ExportPgnRequest {
            test_id: id.0,
            first_pair,
        };
        let page = client
            .call(async |to| to.tests().export_pgn(request).await)
            .await?;
        match out
            .write_all(page.pgn.as_bytes())
            .and_then(|()| out.flush())
        {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
            other => other?,
        }
        next_pair = page.next_pair;
        expired_pairs += page.expired_pairs;
    }
    if expired_pairs > 0 {
        terminal::warn(format!(
            "the moves of {} games are past the coordinator's retention time; their results still count",
            2 * expired_pairs
        ));
    }
    Ok(())
}
