//! The commits between two, and the files whose changes do not change an engine.

use std::path::Path;

use super::Repository;
use crate::project::PROJECT_FILE;
use crate::{SubmitError, labels};

const DOCUMENTATION_FOLDERS: [&str; 5] = [".ci", ".github", ".vscode", "doc", "docs"];
const DOCUMENTATION_EXTENSIONS: [&str; 8] =
    ["adoc", "cff", "jpg", "md", "pdf", "png", "rst", "svg"];
/// In lower case, and with no extension or `.txt`.
const DOCUMENTATION_NAMES: [&str; 10] = [
    ".clang-format",
    ".editorconfig",
    ".gitignore",
    ".gitlab-ci.yml",
    "authors",
    "changelog",
    "copying",
    "license",
    "news",
    "readme",
];

/// A commit of a range.
#[derive(Clone, Debug)]
pub struct Commit {
    pub id: String,
    pub short_id: String,
    pub subject: String,
}

impl Repository {
    /// `start`, and the commits after it up to `end`, oldest first. Of a merge, only the first
    /// parent is followed.
    pub fn commits(&self, start: &str, end: &str) -> Result<Vec<Commit>, SubmitError> {
        let range = format!("{start}..{end}");
        let [first, last] = [start, end].map(|name| self.resolve("range", name));
        let (first, last) = (first?, last?);
        let fail = |problem: &str| SubmitError::Range {
            range: range.clone(),
            problem: problem.to_owned(),
        };
        let is_ancestor = |old: &str, new: &str| {
            self.git
                .run(&["merge-base", "--is-ancestor", old, new])
                .is_ok()
        };
        if first == last {
            return Err(fail("it is empty, since both ends are the same commit"));
        } else if is_ancestor(&last, &first) {
            return Err(fail(
                "it is empty, since its start comes after its end; put the older commit first",
            ));
        } else if !is_ancestor(&first, &last) {
            return Err(fail(
                "its start is not in the history of its end; start from their merge base",
            ));
        }
        let log = |choice: &[&str]| {
            self.git.text(
                &[
                    &["log", "--encoding=UTF-8", "--format=%H %h %s"],
                    choice,
                    &["--"],
                ]
                .concat(),
            )
        };
        let later = log(&["--first-parent", "--reverse", &format!("{first}..{last}")])?;
        // If the start was merged in, the commits before that merge lack its changes.
        let lacks_start =
            |line: &&str| !is_ancestor(&first, line.split(' ').next().unwrap_or(line));
        let own = log(&["-1", &first])?;
        let lines = own.lines().chain(later.lines().skip_while(lacks_start));
        let commits = lines.map(|line| {
            let mut fields = line.splitn(3, ' ');
            let [id, short_id, subject] =
                [(); 3].map(|()| labels::clean(fields.next().unwrap_or_default()));
            Commit {
                id,
                short_id,
                subject,
            }
        });
        Ok(commits.collect())
    }
}

/// Whether a change to this file cannot change the engine. What `elomill.toml` says about the
/// build is compared apart.
pub(super) fn is_documentation(path: &Path) -> bool {
    let name = labels::file_name(path).to_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    path == Path::new(PROJECT_FILE)
        || DOCUMENTATION_FOLDERS
            .iter()
            .any(|folder| path.starts_with(folder))
        || DOCUMENTATION_EXTENSIONS.contains(&extension)
        || DOCUMENTATION_NAMES.contains(&name.trim_end_matches(".txt"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_files_that_no_build_reads_are_documentation() {
        for path in [
            "README.md",
            "src/NOTES.md",
            "Copying.txt",
            "docs/plan.c",
            ".github/ci.yml",
        ] {
            assert!(is_documentation(path.as_ref()), "{path}");
        }
        for path in [
            "CMakeLists.txt",
            "src/license.rs",
            "src/docs/a.c",
            "net.bin",
            "Makefile",
        ] {
            assert!(!is_documentation(path.as_ref()), "{path}");
        }
    }
}
