//! Deciding which tests are new, and which numbers they get.

use std::collections::HashMap;
use std::path::PathBuf;

use elomill_model::{Imported, Severity, Test};
use elomill_proto::{BlobStore, TestId};
use elomill_submit::clean_label;
use jiff::Timestamp;
use sqlx::sqlite::SqliteRow;

use super::installation::{Fields, Installation, Rows};
use super::library::Networks;
use super::{ImportReport, archive, test_row};
use crate::auth::{AuditEvent, local_name};
use crate::store::{ImportedTest, Store};
use crate::{Action, Error};

pub(super) async fn import(
    source: &Installation,
    mut rows: Rows,
    networks: &Networks,
    store: &Store,
    blobs: &BlobStore,
    report: &mut ImportReport,
) -> Result<(), Error> {
    let (known, taken) = (
        store.imported_tests().await?,
        store.last_used_number().await?,
    );
    let games = archive::files(&source.folder.join("Media"));
    let (mut new, mut played_on, mut old_archives) = (Vec::new(), Vec::new(), Vec::new());
    for row in rows.tests {
        let number: u64 = row.field("id").unwrap_or_default();
        let parameters = rows.parameters.remove(&number).unwrap_or_default();
        let mut found = match test_row::read(&row, &parameters, networks) {
            Ok(found) => found,
            Err(why) => {
                report.left_out.push(format!("test {number}: {why}"));
                continue;
            }
        };
        let earlier = match known.get(&found.key) {
            Some(None) => continue,
            earlier => earlier.and_then(Option::as_ref),
        };
        let mark = earlier.and_then(|it| it.imported.as_ref());
        if let (Some(files), Some(imported)) = (games.get(&number), &mut found.test.imported) {
            add_games(imported, mark, files, blobs, report);
        }
        found.events = events(&rows.events, number);
        match earlier {
            None => new.push(found),
            Some(earlier) => {
                // Games that have since been removed from the installation are kept.
                if let (Some(imported), Some(mark)) = (&mut found.test.imported, mark)
                    && imported.archive.is_none()
                {
                    (imported.archive, imported.archive_bytes) = (mark.archive, mark.archive_bytes);
                }
                if has_played_on(earlier, &found.test) {
                    found.test.id = earlier.id;
                    // A deletion here holds, or its undoing, until OpenBench's own flag changes.
                    if mark.is_some_and(|it| it.deleted == found.test.is_deleted) {
                        found.test.is_deleted = earlier.is_deleted;
                    }
                    old_archives.extend(mark.and_then(|it| it.archive));
                    played_on.push(found);
                }
            }
        }
    }
    report.renumbered = renumber(&mut new, taken);
    (report.tests, report.updated) = (new.len(), played_on.len());
    if rows.machines > 0 {
        let text = "each machine's share of a test, and the log files of errors; the totals of tests and people are kept";
        report
            .left_out
            .push(format!("the {} machines, {text}", rows.machines));
    }
    let detail = format!(
        "OpenBench: {} tests, {} updated, {} accounts",
        report.tests, report.updated, report.accounts
    );
    store
        .import_tests(
            &new,
            &played_on,
            &AuditEvent::new(&local_name(), Action::Import, detail),
        )
        .await?;
    for blob in old_archives {
        store.remove_if_unused(blobs, blob).await?;
    }
    Ok(())
}

/// An archive only grows, so one of the same size as at the `earlier` import is not read again.
fn add_games(
    imported: &mut Imported,
    earlier: Option<&Imported>,
    files: &[PathBuf],
    blobs: &BlobStore,
    report: &mut ImportReport,
) {
    let bytes = files
        .iter()
        .flat_map(|it| it.metadata())
        .map(|it| it.len())
        .sum();
    if earlier.is_some_and(|it| it.archive_bytes == bytes) {
        return;
    }
    match archive::store(files, blobs) {
        Ok(digest) => {
            (imported.archive, imported.archive_bytes) = (Some(digest), bytes);
            report.archives += 1;
        }
        Err(why) => report
            .left_out
            .push(format!("the games of test {}: {why}", imported.number)),
    }
}

/// A test that has fewer games than before is from an older copy of the installation.
fn has_played_on(earlier: &Test, now: &Test) -> bool {
    let result = |test: &Test| {
        (
            test.progress.state,
            test.progress.reason.clone(),
            test.progress.tally,
            test.imported.clone(),
        )
    };
    result(earlier) != result(now) && now.progress.tally.games() >= earlier.progress.tally.games()
}

/// Gives other numbers to the tests whose own may have been used, and counts them.
fn renumber(tests: &mut [ImportedTest], taken: u64) -> usize {
    let highest = tests.iter().map(|it| it.test.id.0).fold(taken, u64::max);
    let clashing = tests.iter_mut().filter(|it| it.test.id.0 <= taken);
    clashing
        .zip(highest + 1..)
        .map(|(it, id)| it.test.id = TestId(id))
        .count()
}

/// The test's log. An entry that names a machine is an error.
fn events(all: &HashMap<u64, Vec<SqliteRow>>, test: u64) -> Vec<(Timestamp, Severity, String)> {
    let event = |row: &SqliteRow| {
        let (author, summary): (String, String) = (row.field("author")?, row.field("summary")?);
        let severity = if row.field::<i64>("machine_id")? == 0 {
            Severity::Info
        } else {
            Severity::Warning
        };
        Ok::<_, String>((
            row.moment("created")?,
            severity,
            clean_label(&format!("{author}: {summary}")),
        ))
    };

    all.get(&test)
        .into_iter()
        .flatten()
        .flat_map(event)
        .collect()
}
