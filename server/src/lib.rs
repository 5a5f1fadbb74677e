//! Elomill's coordinator: tests, scheduling, leases and storage.

mod requirements;
mod spec;

pub use requirements::{Requirements, Tool};
pub use spec::{Goal, MAX_PAIRS, Origin, Spec};
