//! Everything that depends on the operating system.

mod affinity;
mod group;
mod output_file;
mod pipes;
pub mod signals;

pub use affinity::pin_current_thread;
pub use group::{ProcessGroup, retry_while_busy};
pub use output_file::OutputFile;
pub(crate) use pipes::Pipes;
