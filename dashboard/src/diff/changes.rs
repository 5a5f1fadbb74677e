//! A diff: the files that changed, and their lines.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Diff {
    pub files: Vec<FileDiff>,
    /// The changed files beyond those that are listed.
    pub more_files: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FileDiff {
    pub path: String,
    pub change: Change,
    /// `None` if the file is binary or the diff too long.
    pub hunks: Option<Vec<Vec<Line>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    Added,
    Removed,
    Changed,
}

/// A line, with its number on each side that has it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Line {
    /// Its number in base.
    pub base: Option<usize>,
    /// Its number in dev.
    pub dev: Option<usize>,
    pub text: String,
}

impl FileDiff {
    pub fn added(&self) -> usize {
        self.lines().filter(|line| line.base.is_none()).count()
    }

    pub fn removed(&self) -> usize {
        self.lines().filter(|line| line.dev.is_none()).count()
    }

    fn lines(&self) -> impl Iterator<Item = &Line> {
        self.hunks.iter().flatten().flatten()
    }
}
