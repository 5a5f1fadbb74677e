//! Elomill's worker: it joins a coordinator, builds the engines of the tests that it is given,
//! plays their games on every core and reports each pair.
//!
//! ```no_run
//! # use elomill_worker::{Config, Shutdown};
//! # async fn lend() -> Result<(), Box<dyn std::error::Error>> {
//! let connection = elomill_proto::Connection::new("127.0.0.1:8080", Some("token"))?;
//! let mut config = Config::new(connection, "worker-data".into());
//! config.memory_mb = Some(2048);
//! tokio::spawn(elomill_worker::run(config, Shutdown::default())).await??;
//! # Ok(())
//! # }
//! ```

mod backoff;
mod checkup;
mod config;
mod dispatcher;
mod error;
mod failure;
mod games;
mod launch;
mod lifecycle;
mod link;
mod machine;
mod os;
mod outbox;
mod pins;
mod prepare;
mod reporter;
mod roster;
mod sandbox;
mod seat;
#[cfg(test)]
mod testing;
mod threads;

pub use checkup::check_machine;
pub use config::{Config, DEFAULT_CACHE_MB, SandboxSettings, Shutdown};
pub use error::WorkerError;
pub use lifecycle::run;
pub use sandbox::run_as_launcher;
