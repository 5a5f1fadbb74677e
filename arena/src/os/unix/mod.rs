//! Linux and macOS. `windows/` has modules of the same names, with the same items.

pub mod files;
pub mod group;
pub mod pipes;
#[cfg_attr(not(target_os = "linux"), path = "unknown_processors.rs")]
pub mod processors;
pub mod signals;
