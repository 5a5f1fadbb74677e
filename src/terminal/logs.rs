//! The logs of a coordinator or worker.

use std::io;

use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// One object to a line
    Json,
}

/// The flags of the commands that run for long.
#[derive(clap::Args)]
pub struct LogArgs {
    /// How log lines are written to stderr
    #[arg(
        long,
        value_name = "FORMAT",
        default_value = "text",
        env = "ELOMILL_LOG_FORMAT"
    )]
    log_format: Format,
    /// The least that is logged: error, warn, info or debug
    #[arg(
        long,
        value_name = "LEVEL",
        default_value = "info",
        env = "ELOMILL_LOG_LEVEL"
    )]
    log_level: Level,
}

impl LogArgs {
    pub fn start(&self) {
        let logs = tracing_subscriber::fmt()
            .with_writer(io::stderr)
            .log_internal_errors(false);
        let logs = logs.with_max_level(self.log_level).with_target(false);
        match self.log_format {
            Format::Text => logs.init(),
            Format::Json => logs.json().flatten_event(true).init(),
        }
    }
}

/// For a command with an embedded coordinator and worker, of which only warnings are logged.
pub fn log_warnings() {
    // The command itself explains a test that cannot be played, and a coordinator that has gone.
    let wanted = Targets::new()
        .with_default(Level::WARN)
        .with_target("elomill_worker::dispatcher", Level::ERROR)
        .with_target("elomill_worker::client", Level::ERROR);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .log_internal_errors(false)
        .with_target(false)
        .without_time();
    tracing_subscriber::registry()
        .with(wanted)
        .with(lines)
        .init();
}
