//! The hook by which an engine is started inside a sandbox.

use std::process::{Child, Command};
use std::{fmt::Debug, io, path::Path};

/// A way to start an engine with less than this process's own rights.
pub trait Confinement: Debug + Send + Sync {
    /// A command that runs `program` in the sandbox, which also chooses the working directory.
    fn enclose(&self, program: &Path) -> io::Result<(Command, Box<dyn Enclosure>)>;
}

/// The sandbox of one running program. It is dropped once the program's group has been killed.
pub trait Enclosure: Debug + Send {
    /// Starts to watch the program, which has just started in a process group of its own.
    fn admit(&mut self, program: &Child);

    /// Why the sandbox killed the program, as a sentence, if it did.
    fn breach(&self) -> Option<String>;
}
