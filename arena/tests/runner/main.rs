//! The game runner and the referee, tested with engines that are real processes.

// Its engines are shell scripts. `tests/platforms/` tries the same paths on Windows.
#![cfg(unix)]

mod clocks;
mod faults;
mod fixture;
mod games;
mod options;
mod processes;
mod real_data;
#[path = "../support/scripted.rs"]
mod scripted;
#[cfg(target_os = "linux")]
#[path = "../../../tests/support/skip.rs"]
mod skip;
mod start_up;
