//! What a confined program may do, and the launcher that holds it to that.
//!
//! Between `fork` and `exec` hardly any code is safe to run. So the worker starts its own program
//! again as `elomill confine <policy> <program> <arguments>`, which confines itself at leisure.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, io};

use serde::{Deserialize, Serialize};

use crate::os;

const LAUNCHER_ARGUMENT: &str = "confine";
/// As a shell reports a program that it cannot run.
const CANNOT_RUN: u8 = 126;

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
    pub limits: Limits,
}

/// Why a program is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// To download dependencies. Nothing in its folder may be run.
    Fetch,
    Build,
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

impl Policy {
    /// A command that runs `program` under this policy, and passes on any further arguments.
    pub fn command(&self, program: &OsStr) -> io::Result<Command> {
        let mut command = Command::new(os::THIS_PROGRAM);
        command.arg(LAUNCHER_ARGUMENT);
        command.arg(serde_json::to_string(self)?).arg(program);
        Ok(command)
    }
}

/// Acts as the sandbox's launcher if a worker has started this process as one.
///
/// A program that runs a confined worker must call this first in `main`, and end with the status
/// if there is one.
pub fn run_as_launcher() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|word| word == LAUNCHER_ARGUMENT)?;
    let policy = serde_json::from_slice(arguments.next()?.as_encoded_bytes()).ok()?;
    let program = arguments.next()?;
    let outcome = os::run_confined(&policy, Command::new(&program).args(arguments));
    Some(outcome.unwrap_or_else(|error| {
        eprintln!("cannot run {} in the sandbox: {error}", program.display());
        ExitCode::from(CANNOT_RUN)
    }))
}
