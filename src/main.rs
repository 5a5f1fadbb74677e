//! The `elomill` command: argument parsing, terminal output and wiring.

mod call_error;
mod client;
mod commands;
mod endpoint;
mod exit;
mod follow;
mod job;
mod os;
mod output;
mod serve_marker;
mod shuffle;
mod terminal;
mod typos;
mod variables;

use std::{env, path::PathBuf, process::ExitCode};

use clap::{CommandFactory, FromArgMatches};
use elomill_allocator as _;

use crate::commands::{Cli, Command, help};
use crate::exit::Exit;

fn main() -> ExitCode {
    if let Some(status) = elomill_worker::run_as_launcher() {
        return status;
    }
    if let Some(args) = fastchess_args() {
        return elomill_fastchess::main(args);
    }
    let matches = help::grouped(Cli::command()).try_get_matches();
    let cli = matches.and_then(|mut it| Cli::from_arg_matches_mut(&mut it));
    let cli = cli.unwrap_or_else(|error| typos::correct(error).exit());
    let exit = run(cli.command).unwrap_or_else(|error| {
        terminal::note(format!("error: {error:#}"));
        Exit::of_error(&error)
    });
    ExitCode::from(exit as u8)
}

/// The arguments for the stand-in for fastchess, if this program is called as that.
fn fastchess_args() -> Option<env::ArgsOs> {
    let mut args = env::args_os();
    let program = PathBuf::from(args.next()?);
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    (name.to_lowercase().starts_with("fastchess") || args.next()? == "fastchess").then_some(args)
}

fn run(command: Command) -> anyhow::Result<Exit> {
    // Games run on threads of their own, so only a team's coordinator has work for more than one.
    let mut builder = match command {
        Command::Serve(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = builder.enable_all().build()?;
    let exit = runtime.block_on(command.run());
    runtime.shutdown_background();
    exit
}
