//! Elomill's runner behind the command line, the output and the files of fastchess.
//! `docs/fastchess.md` says where the two differ.
//!
//! Internal to Elomill, and so free to change.

mod adjudication;
mod board;
mod checks;
mod clock;
mod console;
mod files;
mod flags;
mod forfeit;
mod game;
mod go;
mod info;
mod keys;
mod pgn;
mod player;
mod pv;
mod record;
mod report;
mod schedule;
mod settings;
mod sprt;
mod standings;
mod tally;
mod tournament;
mod values;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use anyhow::anyhow;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::console::Console;
use crate::flags::Request;

/// Workers look for the release of fastchess in the first line, in this form.
const VERSION: &str = concat!(
    "A stand-in for fastchess alpha 1.8.2 20260729-74deac23\nElomill ",
    env!("CARGO_PKG_VERSION")
);

/// Runs fastchess's command line, less the program's name, as the whole of this process.
pub fn main(args: impl IntoIterator<Item = OsString>) -> ExitCode {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // Without a handler the signal ends the process, and its engines with it.
        _ = signal_hook::flag::register(signal, Arc::clone(&stop));
    }
    ExitCode::from(u8::from(!run(args, io::stdout(), stop)))
}

/// Like [`main`], but prints to `out`, ends early once `stop` is set, and says if it succeeded.
pub fn run(
    args: impl IntoIterator<Item = OsString>,
    out: impl Write + Send + 'static,
    stop: Arc<AtomicBool>,
) -> bool {
    let mut console = Console::new(Box::new(out), stop);
    execute(args, &mut console).unwrap_or_else(|error| {
        // A book's errors name the flag of `elomill test`.
        let error = format!("{error:#}").replace("pass --chess960", "pass -variant fischerandom");
        console.say(format_args!("Error: {error}"));
        false
    })
}

fn execute(
    args: impl IntoIterator<Item = OsString>,
    console: &mut Console,
) -> anyhow::Result<bool> {
    let began = Instant::now();
    let text = |arg: OsString| {
        arg.into_string()
            .map_err(|arg| anyhow!("{} is not UTF-8", arg.display()))
    };
    let args = args
        .into_iter()
        .map(text)
        .collect::<anyhow::Result<Vec<_>>>()?;
    let mut settings = match flags::parse(&args)? {
        Request::Play(settings) => settings,
        Request::Help => return Ok(console.say(flags::HELP.trim_end())),
        Request::Version => return Ok(console.say(VERSION)),
    };
    checks::settle(&mut settings, console)?;
    console.configure(&settings)?;
    let is_complete = tournament::play(&settings, console)?;
    if !is_complete {
        let file = &settings.config_name;
        console.say(format_args!(
            "Tournament was interrupted. To resume it, run this program with -config file={file}"
        ));
    }
    let time = clock::hours_minutes_seconds(began.elapsed());
    console.say(format_args!(
        "Finished match\nTotal Time: {time} (hours:minutes:seconds)\n"
    ));
    Ok(is_complete)
}
