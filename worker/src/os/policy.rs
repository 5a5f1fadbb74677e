//! What a confined program may do.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The first version of Landlock that keeps signals within the sandbox.
pub const SIGNAL_SCOPE_ABI: u8 = 6;

/// All that a confined program is given.
#[derive(Debug, Serialize, Deserialize)]
pub struct Policy {
    pub purpose: Purpose,
    /// The version of Landlock to use.
    pub abi: u8,
    /// The one folder in which it may write, as a canonical path.
    pub folder: PathBuf,
    /// Files and folders that it may read and run. Those that do not exist are skipped.
    pub readable: Vec<PathBuf>,
    pub network: Network,
    /// Variables for the program alone. In the launcher's own environment, one such as `LD_PRELOAD`
    /// would run a test's code before that is confined.
    pub env: Vec<(String, String)>,
    pub limits: Limits,
}

/// Why a program is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// To download dependencies. Nothing in its folder may be run.
    Fetch,
    Build,
    /// A build whose processes may also read a few facts about themselves, as .NET must.
    DotnetBuild,
    /// To bench or to play.
    Engine,
}

/// Where a program may connect to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Network {
    None,
    /// These TCP ports of any host, and UDP for looking up names.
    Ports(Vec<u16>),
    Any,
}

/// For a program and all that it starts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub memory_bytes: u64,
    /// Processes and threads.
    pub tasks: u64,
    /// For each file that it writes.
    pub file_bytes: u64,
}
