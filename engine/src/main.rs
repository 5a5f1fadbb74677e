//! Speaks UCI on the standard streams or, given arguments, runs them as one command.

#[cfg(target_os = "linux")]
mod huge_pages;

use std::{env, io, process::ExitCode};

use elomill_engine::{eval::nnue::Weights, uci};

const BAD_USAGE: u8 = 2;

fn main() -> ExitCode {
    if let Err(error) = Weights::built_in() {
        eprintln!("error: the EVALFILE of this build cannot be used: {error}");
        return ExitCode::from(BAD_USAGE);
    }
    let mut arguments: Vec<_> = env::args_os().skip(1).collect();
    // `OpenBench` passes `quit` as a last argument after a command such as `genfens`.
    if arguments.len() > 1 {
        arguments.pop_if(|last| last == "quit");
    }
    if arguments.is_empty() {
        uci::serve(io::stdin().lock());
    } else if let Err(error) = uci::run_once(&arguments.join(" ".as_ref()).to_string_lossy()) {
        eprintln!("error: {error}");
        return ExitCode::from(BAD_USAGE);
    }
    ExitCode::SUCCESS
}
