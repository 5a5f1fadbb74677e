//! What a test asks of a worker's machine.

use std::{fmt, str::FromStr};

use elomill_proto::validate::{line, optional_line};
use elomill_proto::{Invalid, internal::Machine, v1};
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::add_new;

/// What a machine must have, besides enough cores and memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Requirements {
    /// The operating system and architecture, for a ready executable.
    pub platform: Option<String>,
    /// Instruction set extensions, such as `avx2`.
    pub cpu_features: Vec<String>,
    /// Build tools.
    #[schemars(with = "Vec<String>")]
    pub tools: Vec<Tool>,
}

/// A build tool with its oldest usable version, written `make` or `g++>=12.1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tool {
    name: String,
    min_version: Vec<u32>,
}

impl Requirements {
    /// Adds what `other` needs.
    #[doc(hidden)]
    pub fn add(&mut self, other: &Self) {
        add_new(&mut self.tools, other.tools.clone());
        add_new(&mut self.cpu_features, other.cpu_features.clone());
        self.platform = self.platform.take().or(other.platform.clone());
    }

    /// The first thing that `machine` lacks.
    #[doc(hidden)]
    pub fn missing_on(&self, machine: &Machine) -> Option<String> {
        let platform = self
            .platform
            .iter()
            .find(|&platform| *platform != machine.platform);
        let feature = || {
            self.cpu_features
                .iter()
                .find(|&name| !machine.cpu_features.contains(name))
        };
        let tool = || self.tools.iter().find(|tool| !tool.is_on(machine));
        platform
            .or_else(feature)
            .cloned()
            .or_else(|| tool().map(Tool::to_string))
    }
}

impl Tool {
    fn is_on(&self, machine: &Machine) -> bool {
        machine.tools.get(&self.name).is_some_and(|version| {
            let mut found = version.split('.').map(|part| part.parse().unwrap_or(0));
            let wanted = self.min_version.iter().copied();
            wanted.clone().map(|_| found.next().unwrap_or(0)).ge(wanted)
        })
    }
}

impl FromStr for Tool {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let invalid = || Invalid::new("tool", format!("write `{text}` like `make` or `g++>=12.1`"));
        let (name, min_version) = match text.split_once(">=") {
            None => (text, Ok(Vec::new())),
            Some((name, version)) => (name, version.trim().split('.').map(str::parse).collect()),
        };
        let name = line("tool", name.trim().to_owned())?;
        if name.is_empty() || name.contains([' ', '<', '=', '>']) {
            return Err(invalid());
        }
        let min_version = min_version.map_err(|_| invalid())?;
        Ok(Self { name, min_version })
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        for (index, part) in self.min_version.iter().enumerate() {
            write!(f, "{}{part}", if index == 0 { ">=" } else { "." })?;
        }
        Ok(())
    }
}

impl Serialize for Tool {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl TryFrom<v1::Requirements> for Requirements {
    type Error = Invalid;

    fn try_from(requirements: v1::Requirements) -> Result<Self, Invalid> {
        let features = requirements.cpu_features.iter();
        Ok(Self {
            platform: optional_line("platform", requirements.platform)?,
            cpu_features: features
                .map(|name| line("CPU feature", name.to_lowercase()))
                .collect::<Result<_, _>>()?,
            tools: requirements
                .tools
                .iter()
                .map(|tool| tool.parse())
                .collect::<Result<_, _>>()?,
        })
    }
}

impl From<Requirements> for v1::Requirements {
    fn from(requirements: Requirements) -> Self {
        Self {
            platform: requirements.platform,
            cpu_features: requirements.cpu_features,
            tools: requirements.tools.iter().map(Tool::to_string).collect(),
        }
    }
}
