//! The Universal Chess Interface.

mod command;
mod error;
mod go;
mod options;
mod output;
mod puzzles;
mod search_thread;
mod session;

use std::io::BufRead;

use command::Command;
pub use error::UciError;
use session::Session;

/// Obeys the commands in `input` until `quit` or its end, and answers on standard output.
/// A bad command is explained in an `info string` and changes nothing.
pub fn serve(input: impl BufRead) {
    let mut session = Session::default();
    for line in input.split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        if line.trim().is_empty() {
            continue;
        }
        if let Err(error) = Command::parse(&line).and_then(|command| session.execute(command)) {
            output::send_error(&error);
        }
        if session.has_quit() {
            break;
        }
    }
    session.finish_search();
}

/// Obeys one command, such as `bench`, to its end.
pub fn run_once(line: &str) -> Result<(), UciError> {
    let mut session = Session::default();
    session.execute(Command::parse(line)?)?;
    session.finish_search();
    Ok(())
}
