//! End-to-end tests, which start the real binary. They share one executable, as each costs a link.

// Its engines are shell scripts. `tests/platforms/` tries the same paths on Windows.
#![cfg(unix)]

mod access;
mod dashboard;
mod fastchess;
mod fleet;
mod local;
#[cfg(target_arch = "x86_64")]
mod processor;
mod sandbox;
mod stored;
mod support;
mod surroundings;
mod workflows;
