//! `elomill worker`.

use std::num::{NonZeroU8, NonZeroU32};
use std::time::Duration;
use std::{env, ffi::OsString, path::PathBuf};

use clap::builder::BoolishValueParser;
use elomill_worker::{Config, DEFAULT_CACHE_MB, SandboxSettings, Shutdown};

use crate::endpoint::{DataArgs, TrustArgs, worker_folder};
use crate::os::Interrupts;
use crate::terminal::LogArgs;

const DATA_HELP: &str = "Where its cache and unsent games are kept [env: ELOMILL_DATA] \
                         [default: the platform's data folder]";

#[derive(clap::Args)]
#[command(mut_arg("data", |data| data.help(DATA_HELP)))]
pub struct Args {
    /// The coordinator's address
    #[arg(long, value_name = "URL", env = "ELOMILL_SERVER")]
    server: String,
    /// A token from that coordinator
    #[arg(long, env = "ELOMILL_TOKEN", hide_env_values = true)]
    token: String,
    #[command(flatten)]
    trust: TrustArgs,
    #[command(flatten)]
    data: DataArgs,
    /// The cores to lend [default: the physical ones, less one if there are more than four]
    #[arg(long, value_name = "N", value_parser = cores)]
    concurrency: Option<NonZeroU32>,
    /// The memory to lend [default: all]
    #[arg(long, value_name = "MB", value_parser = megabytes)]
    memory: Option<u64>,
    /// What to call this machine [default: its host name]
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// The size to which the cache of sources, builds and books is trimmed
    #[arg(long, value_name = "MB", value_parser = megabytes, default_value_t = DEFAULT_CACHE_MB)]
    cache_size: u64,
    /// Pin each game to its cores
    #[arg(long)]
    pin: bool,
    /// Take the tests of this engine alone (repeatable)
    #[arg(long, value_name = "ENGINE", value_delimiter = ',')]
    only: Vec<String>,
    /// Among tests of one priority, take those of this engine first (repeatable)
    #[arg(long, value_name = "ENGINE", value_delimiter = ',')]
    prefer: Vec<String>,
    /// Exit after this long with nothing to do
    #[arg(long, value_name = "SECONDS")]
    exit_when_idle: Option<u32>,
    /// Run builds and engines unconfined, with all your rights
    #[arg(long, env = "ELOMILL_NO_SANDBOX", value_parser = BoolishValueParser::new())]
    no_sandbox: bool,
    /// Let builds and engines read this too, such as a library or tablebases (repeatable)
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// Lend the Syzygy tables in these folders, listed as in PATH, and get the tests that need them
    #[arg(long, value_name = "FOLDERS", env = "ELOMILL_SYZYGY")]
    syzygy: Option<OsString>,
    /// Take tests whose builds need the network, and let those builds use it
    #[arg(long)]
    allow_build_network: bool,
    /// Use no later version of Landlock than this, as on an older kernel
    #[arg(long, value_name = "N", hide = true)]
    landlock_abi: Option<NonZeroU8>,
    #[command(flatten)]
    logs: LogArgs,
}

fn cores(text: &str) -> Result<NonZeroU32, &'static str> {
    text.parse()
        .or(Err("give a whole number of cores, 1 or more"))
}

fn megabytes(text: &str) -> Result<u64, &'static str> {
    text.parse()
        .or(Err("give megabytes with no unit, such as 2048 for 2 GB"))
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    args.logs.start();
    let connection = args.trust.connect(&args.server, Some(&args.token))?;
    let mut sandbox = SandboxSettings::default();
    sandbox.readable = args.allow_read;
    sandbox.max_abi = args.landlock_abi;

    let mut config = Config::new(connection, worker_folder(&args.data.open()?));
    config.name = args.name;
    config.cores = args.concurrency;
    config.memory_mb = args.memory;
    config.cache_mb = args.cache_size;
    config.pin = args.pin;
    let trimmed = |names: &[String]| names.iter().map(|it| it.trim().to_owned()).collect();
    (config.only_engines, config.preferred_engines) = (trimmed(&args.only), trimmed(&args.prefer));
    config.syzygy = args
        .syzygy
        .iter()
        .filter(|it| !it.is_empty())
        .flat_map(env::split_paths)
        .collect();
    config.sandbox = (!args.no_sandbox).then_some(sandbox);
    config.allow_build_network = args.allow_build_network;
    config.exit_when_idle = args.exit_when_idle.map(u64::from).map(Duration::from_secs);

    let shutdown = Shutdown::default();
    tokio::spawn(drain_then_stop(Interrupts::catch()?, shutdown.clone()));
    Ok(elomill_worker::run(config, shutdown).await?)
}

async fn drain_then_stop(mut interrupts: Interrupts, shutdown: Shutdown) {
    interrupts.next().await;
    shutdown.drain.cancel();
    interrupts.next().await;
    shutdown.stop.cancel();
}
