//! Stands in for `confine` where programs cannot be confined.

use std::io;
use std::process::{Command, ExitCode};

use crate::os::policy::Policy;

pub const THIS_PROGRAM: &str = "elomill";

pub fn landlock_abi() -> Result<u8, String> {
    Err("that needs Linux on x86-64 or 64-bit Arm".to_owned())
}

pub fn run_confined(_: &Policy, _: &mut Command) -> io::Result<ExitCode> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn group_of(_: i32) -> Option<i32> {
    None
}
