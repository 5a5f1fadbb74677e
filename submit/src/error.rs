//! Why a test cannot be submitted.

use std::io;
use std::path::PathBuf;

use elomill_proto::Invalid;

use super::{FileError, SettingError};

/// Why settings do not make a test.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SubmitError {
    /// A setting is wrong, or names something that cannot be used.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// A test file or the engine's `elomill.toml` is wrong.
    #[error(transparent)]
    File(#[from] FileError),
    /// The source gives no way to build it.
    #[error("cannot build {label}: {problem}")]
    Build {
        /// The source.
        label: String,
        /// What is missing, and what to do.
        problem: String,
    },
    /// A range of commits has nothing to test.
    #[error("cannot test the range {range}: {problem}")]
    Range {
        /// As it was typed.
        range: String,
        /// What is wrong with it, and what to do.
        problem: String,
    },
    /// A stage, a variant or an opponent is wrong.
    #[error("{what}: {cause}")]
    Member {
        /// Which one.
        what: String,
        /// What is wrong with it.
        cause: Box<Self>,
    },
    /// A submodule's commit is nowhere to be had.
    #[error(
        "cannot get the submodule {} at commit {commit}: {reason}\n\
         Run `git submodule update --init --recursive`, or push that commit to its repository",
        path.display()
    )]
    Submodule {
        /// Where it belongs in the source.
        path: PathBuf,
        /// The recorded commit.
        commit: String,
        /// Why fetching it failed.
        reason: String,
    },
    /// The source is over the size limit.
    #[error(
        "the source takes {total_mib} MiB, which is over the limit of {limit_mib} MiB. Its largest \
         files are {largest}. Remove them or add them to .gitignore; give a network by `network`"
    )]
    TooLarge {
        /// Its size.
        total_mib: u64,
        /// The limit.
        limit_mib: u64,
        /// Names and sizes.
        largest: String,
    },
    /// Git could not be started.
    #[error(
        "cannot run git: {0}. Install git; a test can also name executables, by `dev-cmd` and `base-cmd`"
    )]
    NoGit(io::Error),
    /// Git reported a failure.
    #[error("`git {command}` failed: {message}")]
    Git {
        /// The subcommand.
        command: String,
        /// Git's own words.
        message: String,
    },
    /// The settings make a test that the coordinator would refuse.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The library gave no answer, which says nothing about the settings or the source.
    #[error("the coordinator's library cannot be asked: {0}")]
    Library(io::Error),
    /// A scratch file could not be written or read.
    #[error("cannot gather the test's files: {0}. Check that the temporary folder has room")]
    Scratch(#[from] io::Error),
}

impl SubmitError {
    /// The setting that is at fault, if it is a single one.
    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Setting(error) => Some(error.key()),
            _ => None,
        }
    }

    /// Says which member of a series this is about.
    pub(super) fn within(self, what: String) -> Self {
        match self {
            Self::Library(_) => self,
            cause => Self::Member {
                what,
                cause: Box::new(cause),
            },
        }
    }

    /// Turns a failure that git reported into one of the setting that led to it.
    pub(super) fn for_setting(self, key: &str, explain: impl FnOnce(&str) -> String) -> Self {
        match self {
            Self::Git { message, .. } => SettingError::new(key, explain(&message)).into(),
            other => other,
        }
    }
}
