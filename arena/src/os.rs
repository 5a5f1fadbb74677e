//! Everything that depends on the operating system.

mod affinity;
mod output_file;
#[cfg_attr(unix, path = "os/unix/mod.rs")]
#[cfg_attr(windows, path = "os/windows/mod.rs")]
mod system;
mod topology;

pub use affinity::{
    confine_current_thread, pin_current_thread, pin_current_thread_to, set_batch_scheduling,
};
pub use output_file::OutputFile;
pub use system::files::{create_private_folder, sync};
pub use system::group::ProcessGroup;
#[cfg(windows)]
pub use system::group::limit_process_groups;
pub use system::pipes::Pipes;
#[cfg(unix)]
pub use system::{group::retry_while_busy, signals};
pub use topology::Topology;

/// The file in which the holder of the lock file `path` says something to others. Windows lets
/// nobody else read a locked file, so there it is a second one.
pub fn text_of_lock(path: &std::path::Path) -> std::path::PathBuf {
    path.with_added_extension(if cfg!(windows) { "txt" } else { "" })
}
