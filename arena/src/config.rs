//! What it takes to start an engine.

use std::{path::PathBuf, sync::Arc};

use serde::Serialize;

use crate::{Confinement, EngineLog};

/// An executable and the settings to give it.
#[derive(Clone, Debug, Default)]
pub struct EngineCommand {
    /// The executable.
    pub program: PathBuf,
    /// Its arguments.
    pub args: Vec<String>,
    /// Variables on top of this process's own. A sandbox ignores them and sets its own.
    pub env: Vec<(String, String)>,
    /// The directory that it runs in.
    pub working_dir: PathBuf,
    /// The UCI options to set.
    pub options: Vec<EngineOption>,
    /// The sandbox that it runs in, if any. A sandbox ignores `working_dir` and chooses its own.
    pub confinement: Option<Arc<dyn Confinement>>,
    /// Whether each game gets a new process.
    pub restart: bool,
    /// Is given every line to and from it.
    pub log: Option<Arc<dyn EngineLog>>,
}

/// A UCI option to set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EngineOption {
    /// The name, in any letter case.
    pub name: String,
    /// The value; `None` presses a button.
    pub value: Option<String>,
    /// Who asked for it.
    pub origin: OptionOrigin,
}

impl EngineOption {
    /// An option that the engine must have.
    pub fn named(name: &str, value: &str) -> Self {
        Self {
            name: name.to_owned(),
            value: Some(value.to_owned()),
            origin: OptionOrigin::User,
        }
    }

    /// An option that is set only if the engine has it.
    pub(crate) fn preferred(name: &str, value: &str) -> Self {
        let origin = OptionOrigin::Default;
        Self {
            origin,
            ..Self::named(name, value)
        }
    }
}

/// Who asked for an option, which decides what happens if the engine lacks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum OptionOrigin {
    /// Elomill did: an engine that lacks the option plays without it.
    Default,
    /// The user did: an engine that lacks the option does not play.
    User,
}
