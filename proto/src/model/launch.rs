//! How a side's engine is started, beyond what its closed [`Contestant`](crate::Contestant) says.
//! Internal to Elomill.

use std::collections::BTreeMap;
use std::path::PathBuf;

use elomill_arena::Sides;
use serde::Serialize;

use super::{Input, Location, RelativePath};
use crate::validate::{each, line, optional_line, required};
use crate::{Invalid, v1};

/// The default starts an engine with no arguments, in the folder of its build or its executable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Launch {
    /// Its arguments.
    pub args: Vec<String>,
    /// Its working folder: one of its source, from the root, or an absolute path on the
    /// coordinator's own machine.
    pub dir: Option<PathBuf>,
    /// Its further environment variables.
    pub env: BTreeMap<String, String>,
    /// What is put into its working folder.
    pub files: Vec<ExtraFile>,
    /// Whether its bench is not run.
    pub skip_bench: bool,
}

/// A file for an engine's working folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ExtraFile {
    /// Where it goes within that folder.
    pub folder: RelativePath,
    /// The file.
    #[serde(flatten)]
    pub input: Input,
}

impl Launch {
    /// The most arguments, variables and files, each.
    pub const MAX_ITEMS: usize = 100;

    /// Where its files and any local working folder are.
    pub fn locations(&self) -> impl Iterator<Item = Location> {
        let files = self.files.iter().map(|file| file.input.location().clone());
        files.chain(self.local_dir().cloned().map(Location::Local))
    }

    /// Its working folder, if that is on the coordinator's own machine.
    pub fn local_dir(&self) -> Option<&PathBuf> {
        self.dir.as_ref().filter(|dir| dir.is_absolute())
    }

    /// Each of its settings, with the value to show if it has one.
    pub fn shown(&self) -> [(&'static str, Option<String>); 5] {
        let list = |items: Vec<String>| (!items.is_empty()).then(|| items.join(" "));
        let quoted = |word: &String| {
            if word.contains(' ') || word.is_empty() {
                format!("{word:?}")
            } else {
                word.clone()
            }
        };
        let variable = |(name, value)| format!("{name}={}", quoted(value));
        let path = |file: &ExtraFile| quoted(&file.path().display().to_string());
        [
            ("Arguments", list(self.args.iter().map(quoted).collect())),
            (
                "Working folder",
                self.dir.as_ref().map(|it| format!("{}/", it.display())),
            ),
            ("Variables", list(self.env.iter().map(variable).collect())),
            ("Extra files", list(self.files.iter().map(path).collect())),
            ("Bench run", self.skip_bench.then(|| "skipped".to_owned())),
        ]
    }

    /// Refuses a name that a shell would not take for a variable's.
    pub fn check_variable(name: &str) -> Result<(), Invalid> {
        let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_word && name.starts_with(|c: char| !c.is_ascii_digit()) {
            return Ok(());
        }
        Err(Invalid::new(
            "variable",
            format!("{name:?} is not a name such as NET_PATH"),
        ))
    }

    /// Validates the fields `dev_launch` and `base_launch`.
    pub fn decode(
        dev: Option<v1::Launch>,
        base: Option<v1::Launch>,
    ) -> Result<Sides<Self>, Invalid> {
        Ok(Sides {
            dev: dev.unwrap_or_default().try_into()?,
            base: base.unwrap_or_default().try_into()?,
        })
    }

    /// The value of such a field.
    pub fn encode(&self) -> Option<v1::Launch> {
        let file = |file: &ExtraFile| v1::launch::File {
            folder: file.folder.as_ref().display().to_string(),
            input: Some(file.input.clone().into()),
        };
        (*self != Self::default()).then(|| v1::Launch {
            args: self.args.clone(),
            dir: self.dir.as_ref().map(|dir| dir.display().to_string()),
            env: self.env.clone(),
            files: self.files.iter().map(file).collect(),
            skip_bench: self.skip_bench,
        })
    }
}

impl ExtraFile {
    /// Its path from the working folder.
    pub fn path(&self) -> PathBuf {
        self.folder.as_ref().join(self.input.name())
    }
}

impl TryFrom<v1::Launch> for Launch {
    type Error = Invalid;

    fn try_from(launch: v1::Launch) -> Result<Self, Invalid> {
        if launch
            .args
            .len()
            .max(launch.env.len())
            .max(launch.files.len())
            > Self::MAX_ITEMS
        {
            let why = format!(
                "it may have {} arguments, variables and files, each",
                Self::MAX_ITEMS
            );
            return Err(Invalid::new("engine", why));
        }
        let dir = optional_line("working folder", launch.dir)?.map(PathBuf::from);
        if let Some(dir) = dir.as_ref().filter(|dir| !dir.is_absolute()) {
            RelativePath::new(dir.display().to_string())?;
        }
        let args = launch.args.into_iter().map(|word| line("argument", word));
        let env = launch.env.into_iter().map(|(name, value)| {
            Self::check_variable(&name)?;
            Ok((line("variable", name)?, line("variable", value)?))
        });
        Ok(Self {
            args: args.collect::<Result<_, _>>()?,
            dir,
            env: env.collect::<Result<_, Invalid>>()?,
            files: each(launch.files)?,
            skip_bench: launch.skip_bench,
        })
    }
}

impl TryFrom<v1::launch::File> for ExtraFile {
    type Error = Invalid;

    fn try_from(file: v1::launch::File) -> Result<Self, Invalid> {
        Ok(Self {
            folder: RelativePath::new(file.folder)?,
            input: required("extra file", file.input)?,
        })
    }
}
