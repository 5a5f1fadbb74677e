//! From what a user typed to a [`Spec`](crate::Spec) and the files that it needs.
//!
//! Everything here blocks: it reads files and runs git.

mod error;
mod inputs;
mod labels;
mod os;
mod prepare;
mod project;
mod recipe;
mod settings;
mod source;
mod warnings;

pub use error::SubmitError;
pub use prepare::{Placement, Submission, prepare};
pub use settings::{FileError, KEYS, Key, RunSettings, SettingError, Settings, ValueKind};
