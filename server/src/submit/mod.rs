//! From what a user typed to a [`Spec`](crate::Spec) and the files that it needs.
//!
//! Everything here blocks: it reads files and runs git.

mod assembly;
mod error;
mod form;
mod inputs;
mod labels;
mod new_project;
mod prepare;
mod project;
mod recipe;
mod revise;
mod settings;
mod source;
mod warnings;
mod workflows;

pub use error::SubmitError;
pub(crate) use form::FormSettings;
pub use new_project::NewProject;
pub use prepare::{Placement, Submission, prepare};
pub use settings::built_in_presets;
pub use settings::{
    FileError, KEYS, Key, RunSettings, SettingError, Settings, ValueKind, Workflow,
};
pub(crate) use source::GitUrl;
pub use workflows::{Order, Prepared, Work, prepare_work};
