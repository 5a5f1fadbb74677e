//! A worker's hardware, build tools and sandbox.

use std::collections::{BTreeMap, BTreeSet};
use std::{env, num::NonZeroU32};

use serde::Serialize;

use crate::validate::{line, positive};
use crate::{Invalid, v1};

const MAX_CORES: u32 = 4096;
const MAX_LIST_ENTRIES: usize = 256;

/// A worker's description of itself. Unlike the released [`crate::Machine`], it may gain fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Machine {
    /// What people call it.
    pub name: String,
    /// As [`this_platform`] gives it.
    pub platform: String,
    /// The processor's model.
    pub cpu: String,
    /// Instruction set extensions in lower case, such as `avx2`.
    pub cpu_features: BTreeSet<String>,
    /// The cores that it lends.
    pub cores: NonZeroU32,
    /// The memory that it lends.
    pub memory_mb: u64,
    /// Build tools and their dotted versions.
    pub tools: BTreeMap<String, String>,
    /// Whether it runs on the coordinator's machine, and so may use local files without copying
    /// them.
    pub local: bool,
    /// How it confines builds and engines. The coordinator cannot verify this.
    pub sandbox: SandboxLevel,
    /// Whether it takes builds that need the network.
    pub allows_build_network: bool,
    /// If there are any, it takes the tests of these engines alone.
    pub only_engines: Vec<String>,
    /// Among the tests of one priority, it takes those of these engines first.
    pub preferred_engines: Vec<String>,
}

impl Machine {
    /// Whether it takes the tests of this engine.
    pub fn takes(&self, engine: &str) -> bool {
        self.only_engines.is_empty() || is_among(engine, &self.only_engines)
    }

    /// Whether it takes them before others.
    pub fn prefers(&self, engine: &str) -> bool {
        is_among(engine, &self.preferred_engines)
    }
}

fn is_among(engine: &str, names: &[String]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(engine))
}

/// How a worker confines builds and engines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SandboxLevel {
    /// Not at all.
    #[default]
    None,
    /// By an older Landlock, with seccomp standing in for what it lacks.
    Basic,
    /// By Landlock 6 or later, and seccomp.
    Full,
}

impl SandboxLevel {
    /// Reads a message's field. An unknown level counts as no sandbox, which is the safe
    /// assumption.
    pub fn decode(level: i32) -> Self {
        match v1::SandboxLevel::try_from(level).unwrap_or_default() {
            v1::SandboxLevel::None => Self::None,
            v1::SandboxLevel::Basic => Self::Basic,
            v1::SandboxLevel::Full => Self::Full,
        }
    }

    /// The value for a message's field.
    pub fn encode(self) -> i32 {
        i32::from(match self {
            Self::None => v1::SandboxLevel::None,
            Self::Basic => v1::SandboxLevel::Basic,
            Self::Full => v1::SandboxLevel::Full,
        })
    }
}

/// The operating system and architecture of this program, such as `linux-x86_64`.
pub fn this_platform() -> String {
    format!("{}-{}", env::consts::OS, env::consts::ARCH)
}

impl TryFrom<v1::Machine> for Machine {
    type Error = Invalid;

    fn try_from(machine: v1::Machine) -> Result<Self, Invalid> {
        if machine.cores > MAX_CORES {
            return Err(Invalid::new(
                "machine",
                format!("it has over {MAX_CORES} cores"),
            ));
        }
        let engines = machine.only_engines.len() + machine.preferred_engines.len();
        if machine
            .cpu_features
            .len()
            .max(machine.tools.len())
            .max(engines)
            > MAX_LIST_ENTRIES
        {
            return Err(Invalid::new(
                "machine",
                "it lists too many features, tools or engines",
            ));
        }
        let features = machine.cpu_features.into_iter();
        let tools = machine.tools.into_iter();
        let names = |all: Vec<String>| {
            all.into_iter()
                .map(|it| line("engine name", it))
                .collect::<Result<_, _>>()
        };
        Ok(Self {
            name: line("machine name", machine.name)?,
            platform: line("platform", machine.platform)?,
            cpu: line("CPU", machine.cpu)?,
            cpu_features: features
                .map(|name| line("CPU feature", name))
                .collect::<Result<_, _>>()?,
            cores: positive("number of cores", machine.cores)?,
            memory_mb: machine.memory_mb,
            tools: tools
                .map(|(name, version)| Ok((line("tool", name)?, line("tool version", version)?)))
                .collect::<Result<_, Invalid>>()?,
            local: machine.local,
            sandbox: SandboxLevel::decode(machine.sandbox),
            only_engines: names(machine.only_engines)?,
            preferred_engines: names(machine.preferred_engines)?,
            allows_build_network: machine.allows_build_network,
        })
    }
}

impl From<Machine> for v1::Machine {
    fn from(machine: Machine) -> Self {
        Self {
            name: machine.name,
            platform: machine.platform,
            cpu: machine.cpu,
            cpu_features: machine.cpu_features.into_iter().collect(),
            cores: machine.cores.get(),
            memory_mb: machine.memory_mb,
            tools: machine.tools,
            local: machine.local,
            sandbox: machine.sandbox.encode(),
            only_engines: machine.only_engines,
            preferred_engines: machine.preferred_engines,
            allows_build_network: machine.allows_build_network,
        }
    }
}
