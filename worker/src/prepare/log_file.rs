//! The file of `--log`, which gets every line to and from a test's engines.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use elomill_arena::{EngineLog, Side, Stream};
use elomill_proto::{Failure, TestId};
use jiff::Timestamp;

use crate::failure;

/// Each batch of lines is appended by one write, so those of other games and tests do not mix in.
#[derive(Debug)]
pub struct LogFile {
    path: PathBuf,
    file: File,
    error: OnceLock<io::Error>,
}

#[derive(Debug)]
struct EngineLines {
    log: Arc<LogFile>,
    name: String,
}

impl LogFile {
    pub fn open(path: &Path) -> Result<Arc<Self>, Failure> {
        let file = File::options().create(true).append(true).open(path);
        let file = file.map_err(|error| unwritable(path, &error))?;
        let (path, error) = (path.to_owned(), OnceLock::new());
        Ok(Arc::new(Self { path, file, error }))
    }

    pub fn of_engine(self: &Arc<Self>, test: TestId, side: Side) -> Arc<dyn EngineLog> {
        let (log, name) = (Arc::clone(self), format!("test {test} {side}"));
        Arc::new(EngineLines { log, name })
    }

    /// Fails if any line was lost.
    pub fn check(&self) -> Result<(), Failure> {
        (self.error.get()).map_or(Ok(()), |error| Err(unwritable(&self.path, error)))
    }
}

impl EngineLog for EngineLines {
    fn record(&self, process_id: u32, stream: Stream, lines: &mut dyn Iterator<Item = &[u8]>) {
        let marker = match stream {
            Stream::Stdin => '>',
            Stream::Stdout => '<',
            Stream::Stderr => '!',
        };
        let start = format!(
            "{:.6} {} {process_id} {marker} ",
            Timestamp::now(),
            self.name
        );
        let parts: Vec<_> = lines
            .flat_map(|line| [start.as_bytes(), line, b"\n"])
            .collect();
        if let Err(error) = (&self.log.file).write_all(&parts.concat()) {
            self.log.error.get_or_init(|| error);
        }
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    failure::machine(format!("write the log {}", path.display()), error)
}
