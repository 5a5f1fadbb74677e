//! Writing a job's games or positions to a file or a stream.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use elomill_arena::OutputFile;
use elomill_proto::v1;
use elomill_server::internal::{Export, Format};
use tokio::{fs::File, io::AsyncWriteExt, task::spawn_blocking};

use crate::client::Client;
use crate::job::Job;
use crate::os::{self, Interrupts};
use crate::shuffle::Shuffler;
use crate::terminal;

const INCOMPLETE: &str = "the output has all but these";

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
        Some("vf" | "viri" | "viriformat") => Format::Viriformat,
        Some("binpack") => Format::Binpack,
        _ => Format::Text,
    }
}

/// Finds out before any game is played whether `path` can be written, and is none of `used`.
pub fn check(path: &Path, used: &[PathBuf]) -> anyhow::Result<()> {
    OutputFile::check_apart(path, used)?;
    OutputFile::check(path).with_context(|| format!("cannot write {}", path.display()))
}

/// The files that a job uses where they lie, such as executables.
pub fn local_files(job: &Job) -> Vec<PathBuf> {
    let tests = job.tests().into_iter();
    tests
        .flat_map(|test| test.frozen.local_files(&test.spec.setup))
        .collect()
}

/// What has been written of a job.
#[derive(Default)]
struct Written {
    /// The games or positions.
    records: u64,
    /// What was left out because it is damaged.
    damage: BTreeSet<String>,
}

impl Written {
    /// Fails if anything was left out, with `outcome` and the damage.
    fn require_whole(&self, outcome: &str) -> anyhow::Result<()> {
        let lines: Vec<_> = self.damage.iter().map(String::as_str).collect();
        anyhow::ensure!(
            lines.is_empty(),
            "stored data is damaged, so {outcome}:\n  {}",
            lines.join("\n  ")
        );
        Ok(())
    }
}

/// Replaces the file with the job's games or positions, if it has any. If some are damaged, the
/// rest go only to a new file, since an earlier one may be the last sound copy.
pub async fn save(
    client: &mut Client,
    job: &Job,
    export: Export,
    shuffle: Option<u64>,
    path: &Path,
    interrupts: &mut Interrupts,
) -> anyhow::Result<()> {
    if has_no_games(job) && path.exists() {
        terminal::warn(format!(
            "there are no games, so {} is as it was",
            path.display()
        ));
        return Ok(());
    }
    let is_earlier_copy = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    let saving = interrupts.unless(async {
        let target = path.to_owned();
        let output = spawn_blocking(move || OutputFile::create(&target)).await??;
        // The system's temporary folder may be in memory, and a device's folder is no place for files.
        // Windows has no metadata for a device.
        let is_file = output.file().metadata().is_ok_and(|it| it.is_file());
        let beside = std::path::absolute(path).ok().filter(|_| is_file);
        let folder = beside.map(|it| it.with_file_name(""));
        let file = output.file().try_clone()?;
        let written = write_in_order(client, job, export, shuffle, folder, file).await?;
        if written.damage.is_empty() || !is_earlier_copy {
            output.finish()?;
        }
        Ok(written)
    });
    let command = if export.format == Format::Pgn {
        "pgn"
    } else {
        "export"
    };
    let written = saving.await.with_context(|| {
        format!(
            "cannot write {}; `elomill {command} {}` tries again",
            path.display(),
            job.id()
        )
    })?;
    let (name, records) = (path.display(), written.records);
    written.require_whole(&if is_earlier_copy {
        format!("{name} is as it was; name a new file for all but these")
    } else {
        format!("{name} has all but these")
    })?;
    if export.format != Format::Pgn {
        let kept = (export.format.need()).map_or("", |_| ", with checks, captures and mates");
        terminal::note(format!("Wrote {records} positions to {name}{kept}"));
    }
    Ok(())
}

/// Adds the job's games to the end of a file, all of them or none.
pub async fn append_pgn(
    client: &mut Client,
    job: &Job,
    path: &Path,
    interrupts: &mut Interrupts,
) -> anyhow::Result<()> {
    let appending = async {
        let games = tempfile::tempfile()?;
        let mut copy = games.try_clone()?.into();
        let fetching = write(client, job, Export::of(Format::Pgn), &mut copy, Ok);
        let (written, target) = (interrupts.unless(fetching).await?, path.to_owned());
        spawn_blocking(move || append(games, &target)).await??;
        anyhow::Ok(written)
    };
    let (name, id) = (path.display(), job.id());
    let failed = || format!("cannot add to {name}; `elomill pgn {id}` prints the games");
    (appending.await.with_context(failed)?).require_whole(&format!("{name} got all but these"))
}

/// The lock keeps apart the games of commands that end together.
fn append(mut text: fs::File, path: &Path) -> io::Result<()> {
    let mut file = fs::File::options()
        .create(true)
        .write(true)
        .truncate(false)
        .open(path)?;
    text.rewind()?;
    if !file.metadata()?.is_file() {
        return io::copy(&mut text, &mut file).map(drop);
    }
    file.lock()?;
    let length = file.seek(SeekFrom::End(0))?;
    // The earlier text may end in the middle of a line.
    let gap: &[u8] = if length > 0 { b"\n\n" } else { b"" };
    let added = io::copy(&mut gap.chain(text), &mut file).and_then(|_| file.sync_all());
    added.inspect_err(|_| drop(file.set_len(length)))
}

pub fn has_no_games(job: &Job) -> bool {
    job.tests()
        .iter()
        .all(|test| test.progress.tally.games() == 0 || !test.has_games_to_export())
}

/// Prints the job's games or positions.
pub async fn print(
    client: &mut Client,
    job: &Job,
    export: Export,
    shuffle: Option<u64>,
) -> anyhow::Result<()> {
    let written = write_in_order(client, job, export, shuffle, None, os::stdout_as_file()?).await?;
    written.require_whole(INCOMPLETE)
}

/// Prints the job's games as one string in a JSON object, a page at a time.
pub async fn print_pgn_as_json(client: &mut Client, job: &Job) -> anyhow::Result<()> {
    let escape = |page| {
        let quoted = serde_json::to_vec(&String::from_utf8(page).map_err(io::Error::other)?)?;
        Ok(quoted[1..quoted.len() - 1].to_vec())
    };
    let mut out = os::stdout_as_file()?.into();
    let start = format!("{{\n  \"id\": {},\n  \"pgn\": \"", job.id());
    send(&mut out, start.as_bytes()).await?;
    let written = write(client, job, Export::of(Format::Pgn), &mut out, escape).await?;
    let end = if written.damage.is_empty() {
        "\"\n}\n".to_owned()
    } else {
        format!(
            "\",\n  \"damage\": {}\n}}\n",
            serde_json::json!(written.damage)
        )
    };
    send(&mut out, end.as_bytes()).await?;
    written.require_whole(INCOMPLETE)
}

/// Says whether anyone still reads. Tokio writes on another thread, so a slow reader holds up
/// neither Ctrl-C nor a coordinator in this process.
async fn send(out: &mut File, bytes: &[u8]) -> io::Result<bool> {
    match out.write_all(bytes).await.and(out.flush().await) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        other => other.map(|()| true),
    }
}

/// With a seed to `shuffle` by, all records first go to temporary files, in `folder` if one is given.
async fn write_in_order(
    client: &mut Client,
    job: &Job,
    export: Export,
    shuffle: Option<u64>,
    folder: Option<PathBuf>,
    out: fs::File,
) -> anyhow::Result<Written> {
    let Some(seed) = shuffle else {
        return write(client, job, export, &mut out.into(), Ok).await;
    };
    let folder = folder.unwrap_or_else(std::env::temp_dir);
    let failed = || format!("cannot shuffle in {}", folder.display());
    let mut shuffler = Shuffler::new(&folder, seed).with_context(failed)?;
    let keep = |page: Vec<u8>| {
        let mut rest = &page[..];
        while !rest.is_empty() {
            shuffler.add(export.format.take_record(&mut rest)?)?;
        }
        Ok(Vec::new())
    };
    let written = write(client, job, export, &mut out.try_clone()?.into(), keep).await?;
    // A thread of its own, since the runtime would wait for a blocking task after Ctrl-C.
    let (sender, outcome) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || {
        let mut out = io::BufWriter::new(out);
        sender.send(shuffler.finish(&mut out).and_then(|()| out.flush()))
    });
    match outcome.await? {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).with_context(failed),
        _ => Ok(written),
    }
}

async fn write(
    client: &mut Client,
    job: &Job,
    export: Export,
    out: &mut File,
    mut encode: impl FnMut(Vec<u8>) -> io::Result<Vec<u8>>,
) -> anyhow::Result<Written> {
    if let Some(need) = export.format.need() {
        client.require([need]).await?;
    }
    let (mut written, mut expired_pairs) = (Written::default(), 0);
    let mut ids: Vec<_> = job.tests().iter().map(|test| test.id).collect();
    // Commits with the same engine, such as those around a revert, share one test.
    ids.sort_unstable();
    ids.dedup();
    for id in ids {
        let mut next_pair = Some(0);
        while let Some(first_pair) = next_pair {
            let request = v1::ExportRequest {
                skip_damaged: true,
                ..export.request(id.0, first_pair)
            };
            let page = client
                .call(async |to| to.tests().export(request).await)
                .await?;
            if !send(out, &encode(page.data)?).await? {
                return Ok(written);
            }
            next_pair = page.next_pair;
            written.records += page.records;
            written.damage.extend(page.damage);
            expired_pairs += page.expired_pairs;
        }
    }
    if expired_pairs > 0 {
        terminal::warn(format!(
            "the moves of {} games are past the coordinator's retention time; their results still count",
            2 * expired_pairs
        ));
    }
    Ok(written)
}
