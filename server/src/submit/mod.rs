//! From what a user typed to a [`Spec`](crate::Spec) and the files that it needs.
//!
//! Everything here blocks: it reads files and runs git.

mod assembly;
mod error;
mod form;
mod freeze;
mod inputs;
mod labels;
mod library;
mod new_project;
mod option_files;
mod original;
mod pins;
mod project;
mod recipe;
mod revise;
mod settings;
mod source;
mod warnings;
mod workbench;
mod workflows;

pub use error::SubmitError;
pub(crate) use form::{FormSettings, Submission};
pub use inputs::Placement;
pub use library::Library;
pub use new_project::NewProject;
pub use settings::{
    FileError, KEYS, Key, RunSettings, SettingError, Settings, ValueKind, Workflow,
    built_in_presets,
};
pub(crate) use source::GitUrl;
pub use workflows::{FrozenWork, Order, Prepared, prepare_work};

pub use crate::compat::Work;
