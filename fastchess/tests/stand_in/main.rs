//! Whole tournaments between scripted engines. Unless a test says otherwise, what it expects is what
//! fastchess 1.8.2 gave.

// Its engines are shell scripts.
#![cfg(unix)]

mod command_line;
mod faults;
mod games;
mod rig;
mod schedule;
#[path = "../../../arena/tests/support/scripted.rs"]
mod scripted;
