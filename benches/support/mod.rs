//! What the coordinator's benchmarks share: the real process, games to report and simulated workers.

#![allow(dead_code, unused_imports, reason = "each benchmark uses a part")]

mod coordinator;
mod games;
mod os;
mod timings;
mod worker;

pub use self::coordinator::{Coordinator, page_request};
pub use self::games::Repertoire;
pub use self::os::Process;
pub use self::timings::Timings;
pub use self::worker::{PairId, Worker};

/// Runs a benchmark on one thread, and prints its figures as the last line.
pub fn run<F: serde::Serialize>(
    benchmark: impl Future<Output = anyhow::Result<F>>,
) -> anyhow::Result<()> {
    // `cargo test --all-targets` starts benchmarks too, but without this flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    elomill_server::raise_open_file_limit()?;
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let figures = runtime.enable_all().build()?.block_on(benchmark)?;
    println!("{}", serde_json::to_string(&figures)?);
    Ok(())
}

/// To two decimals, which is more than any of these figures is good for.
pub fn rounded(figure: f64) -> f64 {
    (figure * 100.0).round() / 100.0
}
