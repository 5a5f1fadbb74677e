//! From what a user typed to a frozen test and the files that it needs. Everything here blocks,
//! as it reads files and runs git.
//!
//! This crate is internal to Elomill. Use what `elomill_server::submit` exports of it.

#![allow(missing_docs)]

mod assembly;
mod builder;
mod clone;
pub mod compat;
mod draft;
mod error;
mod form;
mod freeze;
mod imported;
mod inputs;
mod labels;
mod launch;
mod library;
mod networks;
mod new_project;
mod offered_presets;
mod option_files;
mod original;
mod os;
mod pins;
mod project;
mod pull_request_rules;
mod recipe;
mod repositories;
mod rerun;
mod settings;
mod source;
mod warnings;
mod workflows;

pub use error::SubmitError;
pub use form::{ENTRANTS, FormSettings, KIND, RANGE, Submission};
pub use imported::NO_BOOK;
pub use inputs::Placement;
pub use labels::clean as clean_label;
pub use library::Library;
pub use new_project::{NewProject, is_chess960_book, resign_rule};
pub use pull_request_rules::{PullRequestRules, read_chain};
pub use rerun::reseed;
pub use settings::{
    FileError, FormField, FormSection, KEYS, Key, Scope, SettingError, Settings, Target, ValueKind,
    Workflow, built_in_presets, parse::read_length, read_options,
};
pub use source::{GitUrl, PullRequest, Registration};
pub use workflows::{WorkRequest, ends_of_range, prepare, prepare_engine};
