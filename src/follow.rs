//! Seeing a test through to its end, and lending it this machine's cores if it is a local one.

use std::fs::File;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use elomill_proto::{Connection, TestId, is_transient};
use elomill_server::Test;
use elomill_worker::{Config, DEFAULT_CACHE_MB, Shutdown};
use tokio::time::timeout;
use tonic::Status;

use crate::client::{Client, naming};
use crate::commands::pgn;
use crate::exit::Exit;
use crate::os::{self, Interrupts};
use crate::place::Place;
use crate::terminal::{self, LiveStatus};

/// How often a command looks whether the one that has the cores has exited.
const TURN_INTERVAL: Duration = Duration::from_millis(200);
/// How long the progress display goes without a look while the test does not change.
const QUIET_INTERVAL: Duration = Duration::from_millis(500);

/// How a test is run by the command that started it.
#[derive(clap::Args)]
pub struct FollowArgs {
    /// Games to play at once [default: as many as the cores allow]
    #[arg(long, value_name = "N")]
    pub concurrency: Option<NonZeroU32>,
    /// Pin each game to its cores
    #[arg(long)]
    pub pin: bool,
    /// Write the games to this file when the test ends
    #[arg(long, value_name = "FILE")]
    pub pgn: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// Exit without waiting for the result
    #[arg(long)]
    pub detach: bool,
}

/// How one spell of watching ended.
enum Spell {
    Ended(Box<Test>),
    Interrupted,
    Broken(Status),
}

/// Waits for the test's result, and prints it.
pub async fn see_through(
    client: &mut Client,
    mut test: Test,
    args: &FollowArgs,
) -> anyhow::Result<Exit> {
    if args.detach && test.progress.state.is_active() {
        return detach(client, &test, args);
    }
    if test.progress.state.is_active() {
        test = follow(client, &test, args).await?;
    }
    terminal::print_result(&test, args.json)?;
    if let Some(path) = &args.pgn {
        pgn::save(client, test.id, path).await?;
    }
    Ok(Exit::of_test(&test.progress))
}

async fn follow(client: &mut Client, test: &Test, args: &FollowArgs) -> anyhow::Result<Test> {
    let mut interrupts = Interrupts::catch()?;
    terminal::announce(test, &client.page_of(test.id));
    client.offer_login(test.id).await;
    let mut status = LiveStatus::new(test);
    loop {
        let shutdown = Shutdown::default();
        let watching = async {
            let spell = tokio::select! {
                spell = watch(&client.connection, test.id, &mut status) => spell,
                () = interrupts.next() => Spell::Interrupted,
            };
            shutdown.stop.cancel();
            Ok(spell)
        };
        let (spell, ()) = tokio::try_join!(watching, lend_cores(client, test, args, &shutdown))?;
        match (spell, &client.place) {
            (Spell::Ended(test), _) => return Ok(*test),
            (Spell::Interrupted, Place::Local(_)) => return client.stop(test.id).await,
            (Spell::Interrupted, Place::Remote(_)) => {
                status.note(format!(
                    "The test goes on; `elomill stop {}` stops it.",
                    test.id
                ));
                return client.get(test.id).await;
            }
            (Spell::Broken(cause), _) if !is_transient(&cause) => {
                return Err(client.explain(&cause).into());
            }
            (Spell::Broken(cause), Place::Remote(_)) => {
                status.wait_for(&client.explain(&cause).to_string());
            }
            (Spell::Broken(_), Place::Local(_)) => {}
        }
        let page = client.page_of(test.id);
        client.reconnect().await?;
        if client.page_of(test.id) != page {
            status.note(format!(
                "The dashboard has moved to {}",
                client.page_of(test.id)
            ));
        }
    }
}

async fn watch(connection: &Connection, id: TestId, status: &mut LiveStatus) -> Spell {
    let watching = async {
        let mut changes = connection.tests().watch(naming(id)).await?.into_inner();
        loop {
            let Ok(message) = timeout(QUIET_INTERVAL, changes.message()).await else {
                status.log_long_wait();
                continue;
            };
            let Some(message) = message? else { break };
            let test = Test::try_from(message)?;
            status.show(&test);
            if !test.progress.state.is_active() {
                return Ok(Spell::Ended(Box::new(test)));
            }
        }
        Err(Status::unavailable("the coordinator closed the connection"))
    };
    watching.await.unwrap_or_else(Spell::Broken)
}

/// Runs the data directory's one worker, or waits for the turn to. Ends with `shutdown`.
async fn lend_cores(
    client: &Client,
    test: &Test,
    args: &FollowArgs,
    shutdown: &Shutdown,
) -> anyhow::Result<()> {
    let Place::Local(dir) = &client.place else {
        return Ok(());
    };
    let Some(turn) = shutdown
        .stop
        .run_until_cancelled(take_turn(dir.root()))
        .await
    else {
        return Ok(());
    };
    let _turn = turn?;
    let config = Config {
        connection: client.connection.clone(),
        data: dir.root().join("worker"),
        name: None,
        cores: args
            .concurrency
            .map(|games| games.saturating_mul(test.spec.setup.cores_per_game())),
        memory_mb: None,
        cache_mb: DEFAULT_CACHE_MB,
        pin: args.pin,
        local: true,
        // It runs the user's own code.
        sandbox: None,
        allow_build_network: true,
        exit_when_idle: None,
    };
    Ok(elomill_worker::run(config, shutdown.clone()).await?)
}

/// Two workers on one machine would spoil each other's clocks.
async fn take_turn(data: &Path) -> anyhow::Result<File> {
    let path = data.join("worker.lock");
    let lock = File::create(&path).with_context(|| format!("cannot create {}", path.display()))?;
    while lock.try_lock().is_err() {
        tokio::time::sleep(TURN_INTERVAL).await;
    }
    Ok(lock)
}

/// A local test is played only while a command follows it, so one is left to do that.
fn detach(client: &Client, test: &Test, args: &FollowArgs) -> anyhow::Result<Exit> {
    if let Place::Local(dir) = &client.place {
        let mut arguments = ["resume", &test.id.to_string(), "--only-follow", "--data"]
            .map(Into::into)
            .to_vec();
        arguments.push(dir.root().into());
        arguments.extend(
            args.concurrency
                .map(|games| format!("--concurrency={games}").into()),
        );
        arguments.extend(args.pin.then(|| "--pin".into()));
        arguments.extend(
            args.pgn
                .iter()
                .flat_map(|path| ["--pgn".into(), path.into()]),
        );
        os::spawn_self_in_background(&arguments).context("cannot start the background process")?;
    } else if args.pgn.is_some() {
        terminal::warn(format!(
            "no games are written with --detach; use `elomill pgn {}` later",
            test.id
        ));
    }
    if !client.is_host() {
        terminal::announce(test, &client.page_of(test.id));
    }
    if args.json {
        terminal::print_json(test)?;
    } else {
        terminal::print(format!(
            "Test {0} runs in the background; `elomill show {0}` says how far it is.",
            test.id
        ))?;
    }
    Ok(Exit::Success)
}
