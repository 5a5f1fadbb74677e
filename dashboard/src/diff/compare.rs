//! Comparing two snapshots, within bounds that suit a page.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use elomill_arena::Sides;
use similar::TextDiff;

use super::changes::{Change, Diff, FileDiff, Line};
use super::snapshot;

const MAX_FILES: usize = 100;
const MAX_LINES: usize = 4000;
const MAX_LINE_CHARS: usize = 400;
const CONTEXT_LINES: usize = 3;
/// After this, a diff is still right but no longer the shortest.
const SEARCH_TIME: Duration = Duration::from_secs(2);

pub fn compare(snapshots: &Sides<PathBuf>) -> io::Result<Diff> {
    let digests = Sides::try_from_fn(|side| snapshot::digests(&snapshots[side]))?;
    let mut changed: BTreeSet<_> = digests.dev.keys().chain(digests.base.keys()).collect();
    changed.retain(|&path| digests.dev.get(path) != digests.base.get(path));
    let listed: Vec<_> = changed.iter().copied().take(MAX_FILES).collect();
    let texts = Sides::try_from_fn(|side| snapshot::texts(&snapshots[side], &listed))?;

    let (deadline, mut lines_left) = (Instant::now() + SEARCH_TIME, MAX_LINES);
    let files = listed.iter().map(|&path| {
        let text = |side| {
            texts[side]
                .get(path)
                .map_or(Some(""), Option::as_deref)
                .ok_or(())
        };
        let hunks = Sides::try_from_fn(text).ok().and_then(|texts| {
            let hunks = hunks(texts, deadline);
            lines_left = lines_left.checked_sub(hunks.iter().map(Vec::len).sum())?;
            Some(hunks)
        });
        FileDiff {
            path: path.clone(),
            change: match (digests.base.get(path), digests.dev.get(path)) {
                (None, _) => Change::Added,
                (_, None) => Change::Removed,
                _ => Change::Changed,
            },
            hunks,
        }
    });
    Ok(Diff {
        files: files.collect(),
        more_files: changed.len() - listed.len(),
    })
}

fn hunks(texts: Sides<&str>, deadline: Instant) -> Vec<Vec<Line>> {
    let mut settings = TextDiff::configure();
    let diff = settings
        .deadline(deadline)
        .diff_lines(texts.base, texts.dev);
    let line = |change: similar::Change<&str>| Line {
        base: change.old_index().map(|index| index + 1),
        dev: change.new_index().map(|index| index + 1),
        text: shortened(change.value().trim_end_matches(['\r', '\n'])),
    };
    let hunk = |steps: &Vec<_>| {
        let changes = steps.iter().flat_map(|step| diff.iter_changes(step));
        changes.map(line).collect()
    };
    diff.grouped_ops(CONTEXT_LINES).iter().map(hunk).collect()
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(MAX_LINE_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use super::*;

    fn diff_of(base: &[(&str, &str)], dev: &[(&str, &str)]) -> Diff {
        let folder = tempfile::tempdir().unwrap();
        let paths = Sides::from_fn(|side| folder.path().join(side.to_string()));
        for (path, files) in [(&paths.base, base), (&paths.dev, dev)] {
            let packer = zstd::Encoder::new(File::create(path).unwrap(), 1).unwrap();
            let mut archive = tar::Builder::new(packer.auto_finish());
            for (name, content) in files {
                let mut header = tar::Header::new_gnu();
                header.set_size(content.len() as u64);
                archive
                    .append_data(&mut header, name, content.as_bytes())
                    .unwrap();
            }
        }
        compare(&paths).unwrap()
    }

    #[test]
    fn each_kind_of_change_is_told_and_the_rest_left_out() {
        let diff = diff_of(
            &[
                ("edited", "a\nb\n"),
                ("gone", "x\n"),
                ("net", "\0a"),
                ("same", "s"),
            ],
            &[
                ("edited", "a\nc\nd\n"),
                ("new", "y\n"),
                ("net", "\0b"),
                ("same", "s"),
            ],
        );
        let told = diff.files.iter();
        let told = told.map(|file| (&*file.path, file.change, file.added(), file.removed()));
        assert_eq!(
            told.collect::<Vec<_>>(),
            [
                ("edited", Change::Changed, 2, 1),
                ("gone", Change::Removed, 0, 1),
                ("net", Change::Changed, 0, 0),
                ("new", Change::Added, 1, 0),
            ]
        );
        assert!(diff.files[2].hunks.is_none());
    }

    #[test]
    fn a_huge_change_is_cut_and_does_not_hide_the_small_ones() {
        let long = "line\n".repeat(MAX_LINES + 1);
        let names: Vec<_> = (0..MAX_FILES + 4).map(|n| format!("small{n}")).collect();
        let mut dev = vec![("long", long.as_str())];
        dev.extend(names.iter().map(|name| (name.as_str(), "x")));
        let diff = diff_of(&[], &dev);
        assert_eq!((diff.files.len(), diff.more_files), (MAX_FILES, 5));
        assert!(diff.files[0].hunks.is_none());
        assert_eq!(diff.files[1].added(), 1);
    }

    #[test]
    fn a_file_that_is_no_snapshot_is_an_error() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "plain text").unwrap();
        assert!(compare(&Sides::from_fn(|_| file.path().to_owned())).is_err());
    }
}
