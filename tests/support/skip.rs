//! Skipping a test that finds out, as it runs, that this machine lacks what it needs.
//!
//! A need that is known in advance is marked `#[ignore = "needs ..."]` instead.

use std::io::{self, Write};
use std::{env, thread};

/// Says that the calling test is skipped, and why. If `ELOMILL_TEST_SKIPS` is set to anything but
/// `allow`, as in CI, it fails the test instead.
#[track_caller]
pub fn skip(reason: &str) {
    // The test harness names each thread after its test.
    let thread = thread::current();
    let test = thread.name().unwrap_or("a test");
    assert!(
        env::var_os("ELOMILL_TEST_SKIPS").is_none_or(|policy| policy == "allow"),
        "{test} cannot run here, and ELOMILL_TEST_SKIPS is not `allow`: {reason}"
    );
    // The harness hides what a passing test prints with `eprintln!`, but not a direct write.
    let line = format!("SKIPPED {test}: {reason}\n");
    io::stderr().write_all(line.as_bytes()).unwrap();
}
