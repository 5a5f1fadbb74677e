//! Following a test or a series to its end, and running a worker for it if it is local.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use elomill_arena::text_of_lock;
use elomill_model::Test;
use elomill_proto::{Capability, Connection, is_transient};
use elomill_server::DataDir;
use elomill_server::internal::{Export, Format};
use elomill_worker::{Config, Shutdown};
use tokio::time::timeout;
use tonic::Status;

use crate::client::Client;
use crate::endpoint::{Endpoint, serve_command, variable, worker_folder};
use crate::exit::Exit;
use crate::job::{Changes, Job};
use crate::os::{self, Interrupts, Suspensions};
use crate::terminal::{self, LiveStatus};
use crate::{output, variables};

/// How often a command checks whether the command that runs the worker has exited.
const LOCK_INTERVAL: Duration = Duration::from_millis(200);
/// How often the progress display is checked while the test does not change.
const IDLE_INTERVAL: Duration = Duration::from_millis(500);

const WORKER_LOCK: &str = "worker.lock";

/// How a test is run by the command that started it.
#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct FollowArgs {
    /// Games to play at once [env: ELOMILL_CONCURRENCY] [default: as many as the cores allow]
    #[expect(clippy::doc_markdown, reason = "it is help text")]
    #[arg(long, value_name = "N")]
    pub concurrency: Option<NonZeroU32>,
    /// Pin each game to its cores
    #[arg(long)]
    pub pin: bool,
    /// Write the games to this file when the test ends
    #[arg(long, value_name = "FILE")]
    pub pgn: Option<PathBuf>,
    /// Add the games to the end of that file
    #[arg(long)]
    pub pgn_append: bool,
    /// Write the positions to this file when the test ends, as `elomill export` does
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// Exit without waiting for the result
    #[arg(long)]
    pub detach: bool,
    /// Exit with status 3 if the result has a warning
    #[arg(long)]
    pub strict: bool,
}

impl FollowArgs {
    /// Finds out before any game is played whether the files and the environment will do. No
    /// file may be one of `used`, or the other file.
    pub fn check(&self, mut used: Vec<PathBuf>) -> anyhow::Result<()> {
        self.games_at_once()?;
        anyhow::ensure!(
            self.pgn.is_some() || !self.pgn_append,
            "--pgn-append needs a file, which --pgn names"
        );
        for (path, _) in self.files() {
            output::check(path, &used)?;
            used.push(path.to_owned());
        }
        Ok(())
    }

    /// What the coordinator must be able to do for these flags.
    pub fn needs(&self) -> Option<Capability> {
        self.strict.then_some(Capability::Warnings)
    }

    pub fn games_at_once(&self) -> anyhow::Result<Option<NonZeroU32>> {
        match (self.concurrency, variable("ELOMILL_CONCURRENCY")) {
            (None, Some(text)) => text.parse().map(Some).map_err(|_| {
                anyhow::anyhow!("ELOMILL_CONCURRENCY is {text:?}; set it to a number from 1 up")
            }),
            (flag, _) => Ok(flag),
        }
    }

    /// The files to write at the end.
    fn files(&self) -> impl Iterator<Item = (&Path, Format)> {
        let out = self
            .out
            .as_deref()
            .map(|path| (path, output::format_of(path)));
        self.pgn
            .as_deref()
            .map(|path| (path, Format::Pgn))
            .into_iter()
            .chain(out)
    }
}

/// Why watching a job stopped.
enum WatchEnd {
    Ended(Job),
    Interrupted,
    Suspended,
    Broken(Status),
}

/// Waits for the job's result, and prints it.
pub async fn wait_for_result(
    client: &mut Client,
    mut job: Job,
    args: &FollowArgs,
) -> anyhow::Result<Exit> {
    if matches!(client.endpoint, Endpoint::Remote(_)) && (args.concurrency.is_some() || args.pin) {
        terminal::warn(
            "--concurrency and --pin do nothing with a server; give them to `elomill worker`",
        );
    }
    let is_followed = job.is_active();
    let other_variables = match &client.endpoint {
        Endpoint::Local(dir) if is_followed => {
            variables::check(dir, &job, &variables_of_worker(dir.root()))?
        }
        _ => None,
    };
    other_variables.iter().for_each(terminal::warn);
    if is_followed {
        if args.detach {
            return detach(client, &job, args);
        }
        job = follow(client, &job, args).await?;
    }
    // The files are written even if the terminal has closed.
    let printed = terminal::print_result(&job, args.json);
    for (path, format) in args.files() {
        let mut interrupts = Interrupts::catch()?;
        if args.pgn_append && args.pgn.as_deref() == Some(path) {
            output::append_pgn(client, &job, path, &mut interrupts).await?;
        } else {
            output::save(
                client,
                &job,
                Export::of(format),
                None,
                path,
                &mut interrupts,
            )
            .await?;
        }
    }
    printed?;
    if let Endpoint::Local(dir) = &client.endpoint
        && is_followed
        && client.is_host()
        && io::stderr().is_terminal()
    {
        terminal::note(format!(
            "\nThe dashboard closes with this command; `{}` shows it again.",
            serve_command(dir)
        ));
    }
    let failure = job.focus().and_then(|test| test.progress.failure);
    let has_warning = other_variables.is_some() || !job.warnings().is_empty();
    Ok(match Exit::of(job.state(), failure) {
        Exit::Success | Exit::Failed if args.strict && has_warning => Exit::NoVerdict,
        exit => exit,
    })
}

async fn follow(client: &mut Client, job: &Job, args: &FollowArgs) -> anyhow::Result<Job> {
    let mut interrupts = Interrupts::catch()?.with_hangups()?;
    let mut suspensions = Suspensions::catch(matches!(client.endpoint, Endpoint::Local(_)))?;
    terminal::announce(job, &client.page_of(job));
    client.offer_login(job).await;
    let mut status = LiveStatus::new(job);
    loop {
        let shutdown = Shutdown::default();
        let watching = async {
            let end = tokio::select! {
                end = watch(&client.connection, job, &mut status) => end,
                () = interrupts.next() => WatchEnd::Interrupted,
                () = suspensions.next() => WatchEnd::Suspended,
            };
            shutdown.stop.cancel();
            Ok(end)
        };
        let (end, ()) = tokio::try_join!(watching, run_local_worker(client, job, args, &shutdown))?;
        match (end, &client.endpoint) {
            (WatchEnd::Ended(job), _) => return Ok(job),
            (WatchEnd::Interrupted, Endpoint::Local(_)) => return client.stop(job.id()).await,
            (WatchEnd::Interrupted, Endpoint::Remote(_)) => {
                status.note(format!(
                    "{} goes on; `elomill stop {}` stops it.",
                    job.title(),
                    job.id()
                ));
                return interrupts.unless(client.get(job.id())).await;
            }
            (WatchEnd::Suspended, _) => {
                // A suspended coordinator would keep every other command from the data folder.
                client.stop_hosting().await;
                Suspensions::suspend();
            }
            (WatchEnd::Broken(cause), _) if !is_transient(&cause) => {
                return Err(client.explain(&cause).into());
            }
            (WatchEnd::Broken(cause), Endpoint::Remote(_)) => {
                status.wait_for(&client.explain(&cause).to_string());
            }
            (WatchEnd::Broken(_), Endpoint::Local(_)) => {}
        }
        let page = client.page_of(job);
        client.reconnect().await?;
        if client.page_of(job) != page {
            status.note(format!(
                "The dashboard has moved to {}",
                client.page_of(job)
            ));
        }
    }
}

async fn watch(connection: &Connection, job: &Job, status: &mut LiveStatus) -> WatchEnd {
    let watching = async {
        let mut changes = Changes::of(job, connection).await?;
        loop {
            let Ok(change) = timeout(IDLE_INTERVAL, changes.next()).await else {
                status.log_long_wait();
                continue;
            };
            let Some(job) = change? else { break };
            status.show(&job);
            if !job.is_active() {
                return Ok(WatchEnd::Ended(job));
            }
        }
        Err(Status::unavailable("the coordinator closed the connection"))
    };
    watching.await.unwrap_or_else(WatchEnd::Broken)
}

/// Runs the data directory's one worker, once no other command does. Ends with `shutdown`.
async fn run_local_worker(
    client: &Client,
    job: &Job,
    args: &FollowArgs,
    shutdown: &Shutdown,
) -> anyhow::Result<()> {
    let Endpoint::Local(dir) = &client.endpoint else {
        return Ok(());
    };
    let Some(lock) = shutdown
        .stop
        .run_until_cancelled(lock_worker(dir.root()))
        .await
    else {
        return Ok(());
    };
    let _lock = lock?;
    let mut config = local_worker(client, dir);
    config.cores = args
        .games_at_once()?
        .map(|games| games.saturating_mul(job.cores_per_game()));
    config.min_cores = job.cores_per_game();
    config.pin = args.pin;
    Ok(elomill_worker::run(config, shutdown.clone()).await?)
}

/// The settings of a worker for the user's own engines.
pub fn local_worker(client: &Client, dir: &DataDir) -> Config {
    let mut config = Config::new(client.connection.clone(), worker_folder(dir));
    config.local = true;
    // No sandbox is needed, since it runs only the user's own code.
    config.sandbox = None;
    config.allow_build_network = true;
    config.syzygy = variable("ELOMILL_SYZYGY")
        .iter()
        .flat_map(std::env::split_paths)
        .collect();
    config
}

/// Only one worker may run, because two would compete for cores and distort timed games. The lock
/// file lists the holder's variables, which all builds see.
async fn lock_worker(data: &Path) -> anyhow::Result<File> {
    let path = data.join(WORKER_LOCK);
    let lock = File::options()
        .create(true)
        .append(true)
        .read(true)
        .open(&path);
    let lock = lock.with_context(|| format!("cannot create {}", path.display()))?;
    while lock.try_lock().is_err() {
        tokio::time::sleep(LOCK_INTERVAL).await;
    }
    // The list only serves a warning, so a full disk is no reason to stop.
    let _ = fs::write(text_of_lock(&path), variables::own());
    Ok(lock)
}

/// The variables of the command that runs the worker, and so does all the building. If none does,
/// this one will.
pub fn variables_of_worker(data: &Path) -> String {
    let path = data.join(WORKER_LOCK);
    let is_held = File::open(&path).is_ok_and(|lock| lock.try_lock_shared().is_err());
    let listed = fs::read_to_string(text_of_lock(&path)).ok();
    listed
        .filter(|listed| is_held && !listed.is_empty())
        .unwrap_or_else(variables::own)
}

/// A local test is played only while a command follows it, so this starts one in the background.
fn detach(client: &Client, job: &Job, args: &FollowArgs) -> anyhow::Result<Exit> {
    let id = job.id();
    if let Endpoint::Local(dir) = &client.endpoint {
        let mut arguments = ["resume", &id.to_string(), "--only-follow", "--data"]
            .map(Into::into)
            .to_vec();
        arguments.push(dir.root().into());
        arguments.extend(
            args.concurrency
                .map(|games| format!("--concurrency={games}").into()),
        );
        arguments.extend(args.pin.then(|| "--pin".into()));
        arguments.extend(args.pgn_append.then(|| "--pgn-append".into()));
        for (flag, path) in [("--pgn", &args.pgn), ("--out", &args.out)] {
            if let Some(path) = path {
                // An absolute path cannot be taken for a flag.
                arguments.extend([flag.into(), std::path::absolute(path)?.into()]);
            }
        }
        os::spawn_self_in_background(&arguments).context("cannot start the background process")?;
    } else if args.files().next().is_some() {
        terminal::warn(format!(
            "no file is written with --detach; use `elomill pgn {id}` or `elomill export {id}` later"
        ));
    }
    if !client.is_host() {
        terminal::announce(job, &client.page_of(job));
    }
    if args.json {
        terminal::print_json(job)?;
    } else {
        let news = if job.tests().into_iter().any(Test::awaits_approval) {
            "waits for approval"
        } else {
            "runs in the background"
        };
        terminal::print(format!(
            "{} {news}; `elomill show {id}` says how far it is.",
            job.title()
        ))?;
    }
    Ok(Exit::Success)
}
