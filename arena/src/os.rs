//! Everything that depends on the operating system.

mod affinity;
mod group;
mod pipes;
pub mod signals;

pub use affinity::pin_current_thread;
pub use group::ProcessGroup;
pub(crate) use pipes::Pipes;
