//! Finding the commit that a user means.

use std::ffi::OsStr;
use std::path::Path;

use elomill_arena::closest;

use super::{Repository, download};
use crate::{SettingError, SubmitError};

const MAIN_BRANCHES: [&str; 2] = ["main", "master"];

impl Repository {
    /// The commit that the setting `key` names by `revision`.
    pub fn resolve(&self, key: &str, revision: &str) -> Result<String, SettingError> {
        let found = self.git.commit(revision);
        found
            .or_else(|| self.remote_branch(revision))
            .or_else(|| self.upstream_ref(revision))
            .ok_or_else(|| self.unknown(key, revision))
    }

    /// The branch that is checked out.
    pub(super) fn current_branch(&self) -> Option<String> {
        let name = self.git.ask(&["symbolic-ref", "--quiet", "HEAD"])?;
        Some(name.strip_prefix("refs/heads/")?.to_owned())
    }

    /// Whether `name` says what a change is about, as a commit's hash and the main branch do not.
    pub(super) fn is_topic(&self, name: &str) -> bool {
        let is_hash = name.chars().all(|c| c.is_ascii_hexdigit());
        let is_relative = name.starts_with("HEAD") || name.contains(['~', '^', '@']);
        !(is_hash || is_relative || self.main_branch().is_some_and(|(main, _)| main == name))
    }

    /// The last commit that `commit` shares with the main branch, and a label for it.
    pub(super) fn merge_base(&self, commit: &str) -> Result<(String, String), SettingError> {
        let fail = |cause: String| {
            let remedy = "name the branch or commit to compare with by `base`";
            SettingError::new("base", format!("{cause}; {remedy}"))
        };
        let (name, tips) = self.main_branch().ok_or_else(|| {
            fail("the repository has no origin/HEAD, main or master branch".to_owned())
        })?;
        let mut args = vec!["merge-base", commit];
        args.extend(tips.iter().map(String::as_str));
        let base = self.git.ask(&args).ok_or_else(|| {
            fail(format!(
                "dev shares no commit with {name} (a shallow clone needs `git fetch --unshallow`)"
            ))
        })?;
        let label = if tips.contains(&base) {
            name
        } else {
            format!("merge base with {name}")
        };
        Ok((base, label))
    }

    /// The number of commits in the history of `other` that are not in that of `commit`.
    pub fn commits_lacking(&self, commit: &str, other: &str) -> Result<usize, SubmitError> {
        let range = format!("{commit}..{other}");
        Ok(self.git.text(&["rev-list", &range, "--"])?.lines().count())
    }

    /// The message of the last commit up to `commit` that changed `folder`, or else of `commit`.
    pub(super) fn message(&self, commit: &str, folder: &Path) -> Result<String, SubmitError> {
        let args = [
            "log",
            "-1",
            "--no-follow",
            "--encoding=UTF-8",
            "--format=%B",
            commit,
            "--",
        ];
        let mut args = args.map(OsStr::new).to_vec();
        args.extend(Some(folder.as_os_str()).filter(|folder| !folder.is_empty()));
        self.git.text(&args)
    }

    /// The main branch's name, and its commits here and on `origin`. Either may be ahead, and a
    /// base that is too old would credit dev with other changes.
    pub fn main_branch(&self) -> Option<(String, Vec<String>)> {
        let default = if self.is_clone {
            self.current_branch()
        } else {
            let target = self.git.ask(&["symbolic-ref", "refs/remotes/origin/HEAD"]);
            target.and_then(|name| Some(name.strip_prefix("refs/remotes/origin/")?.to_owned()))
        };
        let mut names = default.into_iter().chain(MAIN_BRANCHES.map(str::to_owned));
        names.find_map(|name| {
            let tips = ["heads", "remotes/origin"].iter();
            let tips =
                tips.filter_map(|position| self.git.commit(&format!("refs/{position}/{name}")));
            let tips: Vec<String> = tips.collect();
            (!tips.is_empty()).then_some((name, tips))
        })
    }

    /// A branch that was fetched but never checked out: `origin`'s, or the only one of its name.
    fn remote_branch(&self, name: &str) -> Option<String> {
        let on = |remote: &str| self.git.commit(&format!("refs/remotes/{remote}/{name}"));
        on("origin").or_else(|| {
            let mut commits: Vec<_> = self.git.ask(&["remote"])?.lines().filter_map(on).collect();
            commits.dedup();
            commits.pop().filter(|_| commits.is_empty())
        })
    }

    /// What a temporary clone has under another name or left behind, such as a pull request.
    fn upstream_ref(&self, name: &str) -> Option<String> {
        let is_plain = |c: char| c.is_alphanumeric() || "/._-".contains(c);
        if !self.is_clone || name.starts_with('-') || !name.chars().all(is_plain) {
            return None;
        }
        match name.strip_prefix("origin/") {
            Some(branch) => self.git.commit(branch),
            None => download::fetch(&self.git_folder, name).ok()?,
        }
    }

    fn unknown(&self, key: &str, revision: &str) -> SettingError {
        let names = self.git.ask(&["for-each-ref", "--format=%(refname:short)"]);
        let names = names.unwrap_or_default();
        let names = (names.lines()).flat_map(|name| [name, name.trim_start_matches("origin/")]);
        let main = (MAIN_BRANCHES.contains(&revision.trim_start_matches("origin/")))
            .then(|| self.main_branch())
            .flatten();
        let main = main.as_ref().map(|(name, _)| name.as_str());
        let remedy = match main.or_else(|| closest(revision, names)) {
            Some(name) => format!("did you mean `{name}`?"),
            None if self.is_clone => "check the spelling, and that it is pushed".to_owned(),
            None => "check the spelling, or run `git fetch`".to_owned(),
        };
        let name = self.name();
        let problem = format!("{name} has no branch, tag or commit {revision:?}; {remedy}");
        SettingError::new(key, problem)
    }
}
