//! The hook by which an engine is started inside a sandbox.

use std::process::{Child, Command};
use std::{fmt::Debug, io, path::Path};

/// A way to start an engine with less than this process's own rights.
pub trait Confinement: Debug + Send + Sync {
    /// A command that becomes `program`, in a working directory of the confinement's choosing.
    fn enclose(&self, program: &Path) -> io::Result<(Command, Box<dyn Enclosure>)>;
}

/// What surrounds one confined program. It is dropped once the program's group has been killed.
pub trait Enclosure: Debug + Send {
    /// Takes charge of the program, which has just started in a process group of its own.
    fn admit(&mut self, program: &Child);

    /// A sentence on why the enclosure has killed the program, if it has.
    fn breach(&self) -> Option<String>;
}
