//! Writing a job's games or positions to a file or a stream.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::Context;
use elomill_server::{Export, Format};

use crate::client::Client;
use crate::job::Job;
use crate::terminal;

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
            // A link to a file that is yet to be made must stay.
            fs::remove_file(path.canonicalize()?)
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

pub fn has_no_games(job: &Job) -> bool {
    job.tests()
        .iter()
        .all(|test| test.progress.tally.pairs() == 0)
}

/// Returns the number of games or positions.
pub async fn write(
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
