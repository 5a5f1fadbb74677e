//! Why a setting cannot be used.

use std::fmt::Display;

/// A setting that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{key}`: {problem}")]
pub struct SettingError {
    key: String,
    problem: String,
}

impl SettingError {
    #[doc(hidden)]
    pub fn new(key: &str, problem: impl Display) -> Self {
        Self {
            key: key.to_owned(),
            problem: problem.to_string(),
        }
    }

    /// The setting's name in [`KEYS`](crate::KEYS), or what was typed if it is not there.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// What is wrong with it, and what to do.
    pub fn problem(&self) -> &str {
        &self.problem
    }
}
