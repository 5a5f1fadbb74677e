//! Starting a program under a policy.
//!
//! Between `fork` and `exec` hardly any code is safe to run. So the worker starts its own program
//! again as `elomill confine <policy> <program> <arguments>`, which applies the policy to itself.

use std::process::{Command, ExitCode};
use std::{env, ffi::OsStr, io};

use crate::os::{self, policy::Policy};

const LAUNCHER_ARGUMENT: &str = "confine";
/// The status by which a shell reports a program that it cannot run.
const CANNOT_RUN: u8 = 126;

/// A command that runs `program` under `policy`, and passes on any further arguments.
pub fn command(policy: &Policy, program: &OsStr) -> io::Result<Command> {
    let mut command = Command::new(os::THIS_PROGRAM);
    command.arg(LAUNCHER_ARGUMENT);
    command.arg(serde_json::to_string(policy)?).arg(program);
    Ok(command)
}

/// Acts as the sandbox's launcher if a worker has started this process as one.
///
/// A program that runs a confined worker must call this first in `main`, and end with the status
/// if there is one.
pub fn run_as_launcher() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|word| word == LAUNCHER_ARGUMENT)?;
    let policy: Policy = serde_json::from_slice(arguments.next()?.as_encoded_bytes()).ok()?;
    let program = arguments.next()?;
    let mut command = Command::new(&program);
    let outcome = os::run_confined(&policy, command.args(arguments).envs(policy.env.clone()));
    Some(outcome.unwrap_or_else(|error| {
        eprintln!("cannot run {} in the sandbox: {error}", program.display());
        ExitCode::from(CANNOT_RUN)
    }))
}
