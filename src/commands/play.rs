//! `elomill play`.

use std::io::{self, IsTerminal};
use std::net::Ipv4Addr;

use anyhow::Context;
use clap::builder::BoolishValueParser;
use elomill_arena::{Opponent, Side};
use elomill_model::FrozenSpec;
use elomill_proto::{BlobStore, v1};
use elomill_server::internal::is_local_account;
use elomill_worker::{Config, LocalEngine};
use tokio::{net::TcpListener, sync::mpsc, task::spawn_blocking};
use tokio_util::sync::CancellationToken;
use tonic::Code;

use crate::client::Client;
use crate::endpoint::{Endpoint, EndpointArgs, Intent, worker_folder};
use crate::follow::local_worker;
use crate::job::{Job, JobRef};
use crate::os::Interrupts;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A program, a ref or a patch, then any UCI options and any of nodes, depth or movetime, as in
    /// 'stockfish Threads=2 movetime=5000'. Or a side of a stored test, such as 12:dev, 12:base or last:dev
    engine: String,
    /// The port on this machine [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the board's address
    #[arg(long)]
    no_browser: bool,
    /// Build and run the engine of someone else's test unconfined, with all your rights
    #[arg(long, env = "ELOMILL_NO_SANDBOX", value_parser = BoolishValueParser::new())]
    no_sandbox: bool,
    #[command(flatten)]
    endpoint: EndpointArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    terminal::log_warnings();
    let mut interrupts = Interrupts::catch()?.with_hangups()?;
    let port = args.port.unwrap_or_default();
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener.with_context(|| format!("cannot listen on port {port}"))?;
    let opens_browser = !args.no_browser && io::stderr().is_terminal();
    let (name, opponent, _engine) = interrupts.unless(Box::pin(start(args))).await?;

    let path = format!("/{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?);
    let url = format!("http://{}{path}", listener.local_addr()?);
    terminal::print(format!("The board is at {url}"))?;
    terminal::note("Ctrl-C ends it.");
    if opens_browser && let Err(error) = open::that_detached(&url) {
        terminal::warn(format!("cannot open a browser: {error}"));
    }
    tokio::select! {
        served = elomill_dashboard::play::serve(listener, &path, name, opponent) => Ok(served?),
        () = interrupts.next() => Ok(()),
    }
}

/// The test and the side that `engine` names, if it has that form. No ref can have a colon.
fn stored_side(engine: &str) -> anyhow::Result<Option<(JobRef, Side)>> {
    let (test, side) = engine.split_once(':').unwrap_or((engine, ""));
    let Ok(test) = test.parse() else {
        return Ok(None);
    };
    let side = Side::BOTH.into_iter().find(|it| it.to_string() == side);
    let usage =
        "name a test's side as in 12:dev or 12:base, and a ref that looks like that as ref=12";
    Ok(Some((test, side.context(usage)?)))
}

/// The engine's name, and the engine with its files.
async fn start(args: Args) -> anyhow::Result<(String, Opponent, LocalEngine)> {
    let (stored, data) = (stored_side(&args.engine)?, args.endpoint.data.clone());
    let endpoint = if stored.is_some() {
        args.endpoint.resolve_to(Intent::Read)?
    } else {
        anyhow::ensure!(
            args.endpoint.server.is_none(),
            "--server is for a stored test's side, such as 12:dev"
        );
        Endpoint::Local(data.open()?)
    };
    let data = data.open()?;
    Client::with(endpoint, async |client| {
        let (spec, side, is_own) = match stored {
            None => (freeze(client, args.engine).await?, Side::Dev, true),
            Some((which, side)) => {
                let Job::Test(test) = client.find(which).await? else {
                    anyhow::bail!("that is a series; name one of its tests, which `elomill show` lists");
                };
                let is_here = matches!(client.endpoint, Endpoint::Local(_));
                (test.frozen_spec(), side, is_here && is_local_account(&test.author))
            }
        };
        check_downloads(client, &spec).await?;
        let mut config = Config::new(client.connection.clone(), worker_folder(&data));
        if is_own {
            config = local_worker(client, &data);
        } else if args.no_sandbox {
            config.sandbox = None;
        }
        let (steps, mut progress) = mpsc::unbounded_channel();
        let cancel = CancellationToken::new();
        let _stop_building = cancel.clone().drop_guard();
        let starting = spawn_blocking(move || {
            let engine = LocalEngine::prepare(&config, spec.preparation(), side, steps, cancel);
            let engine = engine.map_err(anyhow::Error::from_boxed)?;
            if !engine.is_unchanged {
                terminal::warn("a local file of dev or base has changed since the test, so this may not be the engine that played");
            }
            let (limit, timeouts) = (spec.setup.engines[side].limit, spec.setup.timeouts);
            let opponent = Opponent::start(engine.command.clone(), limit, timeouts)?;
            Ok((spec.origins[side].label.clone(), opponent, engine))
        });
        while let Some(step) = progress.recv().await {
            terminal::note(step);
        }
        starting.await?
    })
    .await
}

/// A worker that is refused a file tries again, since it may only have to join anew. Here that would
/// never end.
async fn check_downloads(client: &Client, spec: &FrozenSpec) -> anyhow::Result<()> {
    let Some(digest) = spec.blobs().find(|&it| it != spec.setup.book) else {
        return Ok(());
    };
    let request = v1::BlobRequest {
        sha256: digest.into(),
    };
    match client.connection.blobs().download(request).await {
        Err(status) if status.code() == Code::NotFound => Err(client.explain(&status).into()),
        Err(_) => {
            anyhow::bail!("cannot fetch the test's files; that takes a trusted developer's token")
        }
        Ok(_) => Ok(()),
    }
}

/// A test of `engine` against itself, whose files the coordinator has. It is not submitted.
async fn freeze(client: &mut Client, engine: String) -> anyhow::Result<FrozenSpec> {
    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let blobs = BlobStore::open(scratch.path())?;
    let staging = blobs.clone();
    let (spec, warnings) =
        spawn_blocking(move || elomill_submit::prepare_engine(&engine, &staging)).await??;
    warnings.iter().for_each(terminal::warn);
    for digest in spec.blobs().filter(|&it| it != spec.setup.book) {
        client.upload(digest, &blobs).await?;
    }
    Ok(spec)
}
