//! Speaks UCI on the standard streams or, given arguments, runs them as one command.

use std::{env, io, process::ExitCode};

use elomill_engine::uci;

const BAD_USAGE: u8 = 2;

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    if arguments.is_empty() {
        uci::serve(io::stdin().lock());
    } else if let Err(error) = uci::run_once(&arguments.join(" ".as_ref()).to_string_lossy()) {
        eprintln!("error: {error}");
        return ExitCode::from(BAD_USAGE);
    }
    ExitCode::SUCCESS
}
