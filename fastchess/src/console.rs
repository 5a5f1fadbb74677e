//! The standard output and the log, and the request to stop that either can cause.

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use elomill_arena::{EngineLog, Stream, decode_line};
use parking_lot::Mutex;

use crate::settings::{Level, Settings};

pub struct Console {
    out: Mutex<Box<dyn Write + Send>>,
    /// Ends all games, which then do not count.
    pub stop: Arc<AtomicBool>,
    log: Option<Arc<LogFile>>,
    level: Level,
    logs_engines: bool,
    is_strict: bool,
}

#[derive(Debug)]
struct LogFile(Mutex<File>);

/// One engine's part of the log.
#[derive(Debug)]
struct EngineLines(Arc<LogFile>, String);

impl Console {
    pub fn new(out: Box<dyn Write + Send>, stop: Arc<AtomicBool>) -> Self {
        Self {
            out: Mutex::new(out),
            stop,
            log: None,
            level: Level::Warn,
            logs_engines: false,
            is_strict: false,
        }
    }

    pub fn configure(&mut self, settings: &Settings) -> Result<()> {
        let log = &settings.log;
        (self.level, self.logs_engines, self.is_strict) =
            (log.level, log.engine_coms, settings.strict);
        self.log =
            open(&log.file, log.append_file)?.map(|file| Arc::new(LogFile(Mutex::new(file))));
        Ok(())
    }

    /// Prints lines, and says whether that worked. If nobody reads them, the games stop.
    pub fn say(&self, text: impl Display) -> bool {
        let is_written = self
            .out
            .lock()
            .write_all(format!("{text}\n").as_bytes())
            .is_ok();
        if !is_written {
            self.halt();
        }
        self.log(Level::Info, text);
        is_written
    }

    pub fn warn(&self, text: impl Display) {
        self.report(Level::Warn, text);
    }

    /// Prints lines, and logs them at `level`.
    pub fn report(&self, level: Level, text: impl Display) {
        // A reader that has gone is noticed by the next `say`.
        _ = self.out.lock().write_all(format!("{text}\n").as_bytes());
        self.log(level, text);
    }

    pub fn log(&self, level: Level, text: impl Display) {
        if self.is_strict && level >= Level::Warn {
            self.halt();
        }
        if let Some(log) = self.log.as_ref().filter(|_| level >= self.level) {
            log.write(
                &level.to_string().to_uppercase(),
                "",
                format_args!("fastchess --- {text}"),
            );
        }
    }

    pub fn engine_log(&self, name: &str) -> Option<Arc<dyn EngineLog>> {
        let log = self.log.clone().filter(|_| self.logs_engines)?;
        Some(Arc::new(EngineLines(log, name.to_owned())))
    }

    /// Stops the games, and says whether this call was the first to.
    pub fn halt(&self) -> bool {
        !self.stop.swap(true, Ordering::Relaxed)
    }

    pub fn is_halted(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// Opens a file to write to, unless it has no name.
pub fn open(name: &str, append: bool) -> Result<Option<File>> {
    let open = || {
        File::options()
            .create(true)
            .write(true)
            .append(append)
            .truncate(!append)
            .open(name)
    };
    let file = (!name.is_empty()).then(open).transpose();
    file.with_context(|| format!("cannot write to {name}"))
}

impl LogFile {
    fn write(&self, label: &str, source: impl Display, text: impl Display) {
        let now = jiff::Zoned::now();
        let line = format!(
            "[{label:<6}] [{}] <{source:>20}> {text}\n",
            now.strftime("%H:%M:%S%.6f")
        );
        // The games are worth more than their log.
        _ = self.0.lock().write_all(line.as_bytes());
    }
}

impl EngineLog for EngineLines {
    fn record(&self, process_id: u32, stream: Stream, lines: &mut dyn Iterator<Item = &[u8]>) {
        let Self(log, name) = self;
        let (marker, arrow) = match stream {
            Stream::Stdin => ("", "<---"),
            Stream::Stdout => ("", "--->"),
            Stream::Stderr => ("<stderr> ", "--->"),
        };
        for line in lines.map(decode_line) {
            log.write(
                "Engine",
                process_id,
                format_args!(" {marker}{name} {arrow} {line}"),
            );
        }
    }
}
