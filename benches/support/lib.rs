//! What the coordinator's benchmarks share: the real process, games to report and simulated workers.
//!
//! It is a crate so that it is optimised, which the package that has the benchmarks is not.

#![allow(missing_docs, reason = "nothing here is published")]

mod channel;
mod coordinator;
mod fleet;
mod games;
mod os;
mod timings;
mod worker;

use elomill_allocator as _;
use futures_util::future::LocalBoxFuture;

pub use self::coordinator::{Coordinator, Program, page_request};
pub use self::fleet::{Fleet, Phase};
pub use self::games::Repertoire;
pub use self::os::Process;
pub use self::timings::Timings;
pub use self::worker::{PairId, Worker};

/// Runs a benchmark on one thread, and prints its figures as the last line.
pub fn run(benchmark: LocalBoxFuture<anyhow::Result<serde_json::Value>>) -> anyhow::Result<()> {
    // `cargo test --all-targets` starts benchmarks too, but without this flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    elomill_server::raise_open_file_limit()?;
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    println!("{}", runtime.enable_all().build()?.block_on(benchmark)?);
    Ok(())
}

/// To two decimals, which is more than any of these figures is good for.
pub fn rounded(figure: f64) -> f64 {
    (figure * 100.0).round() / 100.0
}
