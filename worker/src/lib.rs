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

mod active_tests;
mod assignment;
mod backoff;
mod client;
mod config;
mod dispatcher;
mod error;
mod failure;
mod games;
mod instance_folder;
mod launch;
mod lifecycle;
mod local_engine;
mod machine;
mod machine_check;
mod os;
mod outbox;
mod prepare;
mod reporter;
mod sandbox;
#[cfg(test)]
mod testing;
mod threads;

pub use config::{Config, DEFAULT_CACHE_MB, SandboxSettings, Shutdown};
pub use error::WorkerError;
pub use lifecycle::run;
#[doc(hidden)]
pub use local_engine::LocalEngine;
pub use machine_check::check_machine;
pub use sandbox::run_as_launcher;
