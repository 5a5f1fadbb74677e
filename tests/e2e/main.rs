//! End-to-end tests, which start the real binary. They share one executable, as each costs a link.

mod access;
mod dashboard;
mod fleet;
mod local;
#[cfg(target_arch = "x86_64")]
mod processor;
mod sandbox;
mod stored;
mod support;
mod surroundings;
mod workflows;
