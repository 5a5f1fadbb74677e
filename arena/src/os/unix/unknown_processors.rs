//! The processors of a system that does not let a program choose among them, such as macOS.

use std::io;

use crate::os::topology::Core;

pub fn cores() -> Vec<Core> {
    let core = |number| Core {
        threads: vec![number],
        class: 0,
    };
    (0..num_cpus::get_physical()).map(core).collect()
}

pub fn set_affinity(_threads: &[usize]) -> io::Result<()> {
    let message = "pinning games to cores needs Linux or Windows";
    Err(io::Error::new(io::ErrorKind::Unsupported, message))
}
