//! The subcommands, one module for each or for a family.

mod access;
mod backup;
mod book;
mod changes;
mod doctor;
mod export;
mod flags;
pub mod help;
mod import;
mod list;
mod manage;
mod play;
mod project;
mod serve;
mod stats;
mod submit;
mod worker;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::endpoint::DataArgs;
use crate::exit::{self, Exit};
use crate::terminal;

/// Distributed testing for chess engines: from a patch to an SPRT verdict in one command.
#[derive(clap::Parser)]
#[command(version, after_help = exit::HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Submit(submit::Command),
    /// List the tests, newest first
    List(list::TestsArgs),
    /// Show a test's settings, workers, failures and result, or a series
    Show(manage::ShowArgs),
    /// Stop a test or a series, keeping its games
    Stop(manage::TestArgs),
    /// Go on with a test or a series that was stopped or interrupted
    Resume(manage::ResumeArgs),
    #[command(flatten)]
    Change(changes::Command),
    /// Let workers have the test of a developer who is not yet trusted
    Approve(manage::TestArgs),
    /// Change a test's priority
    Priority(manage::PriorityArgs),
    /// Print a test's counted games
    Pgn(export::PgnArgs),
    /// Write the positions of a test's games, to train on
    Export(export::ExportArgs),
    /// Compute Elo and the SPRT from counts or a PGN file
    Stats(stats::Args),
    /// Play against an engine, on a board in the browser
    Play(play::Args),
    /// Check or make an opening book
    #[command(subcommand)]
    Book(book::Command),
    /// Run the coordinator and dashboard for a team
    Serve(serve::Args),
    /// Lend this machine's cores to a coordinator
    Worker(worker::Args),
    /// List the connected workers and what each is doing
    Workers(list::WorkersArgs),
    /// Take a worker's pairs out of a test, and compute its result again
    Exclude(manage::WorkerArgs),
    /// Put an excluded worker's pairs back
    Restore(manage::WorkerArgs),
    /// Manage access tokens
    #[command(subcommand)]
    Token(access::token::Command),
    /// Manage accounts
    #[command(subcommand)]
    Account(access::account::Command),
    /// Print a link with which people can make their accounts
    Invite(access::invite::Args),
    /// Print a link that logs a browser in to the dashboard of a data folder
    Login(DataArgs),
    /// Show who did what, newest first
    AuditLog(access::audit_log::Args),
    /// Copy a data folder, even while its coordinator runs
    Backup(backup::Args),
    /// Write a commented elomill.toml for the engine in this repository
    Init(project::InitArgs),
    /// Import a whole OpenBench installation, or write an elomill.toml from an engine's JSON file
    Import(import::Args),
    /// Check this machine's tools, sandbox and timing, or an engine's UCI
    Doctor(doctor::Args),
    /// Play a match with the command line and the output of fastchess; see its -help
    Fastchess,
    /// Print a script that completes commands and flags in a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
}

impl Command {
    pub async fn run(self) -> anyhow::Result<Exit> {
        let done = match self {
            Self::Submit(command) => return command.run().await,
            Self::Change(command) => return command.run().await,
            Self::Resume(args) => return manage::resume(args).await,
            Self::Doctor(args) => return doctor::run(args).await,
            Self::List(args) => list::tests(args).await,
            Self::Show(args) => manage::show(args).await,
            Self::Stop(args) => manage::stop(args).await,
            Self::Approve(args) => manage::approve(args).await,
            Self::Priority(args) => manage::set_priority(args).await,
            Self::Pgn(args) => export::pgn(args).await,
            Self::Export(args) => export::run(args).await,
            Self::Stats(args) => stats::run(&args),
            Self::Play(args) => play::run(args).await,
            Self::Book(command) => book::run(command),
            Self::Serve(args) => serve::run(args).await,
            Self::Worker(args) => worker::run(args).await,
            Self::Workers(args) => list::workers(args).await,
            Self::Exclude(args) => manage::set_excluded(args, true).await,
            Self::Restore(args) => manage::set_excluded(args, false).await,
            Self::Token(command) => access::token::run(command).await,
            Self::Account(command) => access::account::run(command).await,
            Self::Invite(args) => access::invite::run(args).await,
            Self::Login(args) => access::login::run(args).await,
            Self::AuditLog(args) => access::audit_log::run(args).await,
            Self::Backup(args) => backup::run(args).await,
            Self::Init(args) => project::init(&args),
            Self::Import(args) => import::run(args).await,
            // `main` takes it before clap can, so only a line that clap reads otherwise gets here.
            Self::Fastchess => Err(anyhow::anyhow!("`fastchess` must be the first argument")),
            Self::Completions { shell } => completions(shell),
        };
        done.map(|()| Exit::Success)
    }
}

fn completions(shell: Shell) -> anyhow::Result<()> {
    // Given the standard output, the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "elomill", &mut script);
    Ok(terminal::print(String::from_utf8(script)?)?)
}
