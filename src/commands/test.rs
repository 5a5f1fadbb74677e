//! `elomill test`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::{Arg, ArgAction, ArgMatches};
use elomill_proto::BlobStore;
use elomill_server::submit::{self, KEYS, Key, Placement, RunSettings, Settings, ValueKind};

use super::pgn;
use crate::client::Client;
use crate::exit::Exit;
use crate::follow::{FollowArgs, see_through};
use crate::place::{DataArgs, Place, PlaceArgs, TrustArgs};
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = crate::exit::HELP)]
pub struct Args {
    /// A test file, which holds the same settings as the flags; flags win
    #[arg(value_name = "FILE.toml")]
    file: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

/// A flag for each setting, as it was typed.
struct Flags(Vec<(&'static str, String)>);

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    terminal::log_warnings();
    let settings = args.settings()?;
    let RunSettings {
        concurrency,
        pgn,
        json,
        data,
        server,
        token,
        ca_cert,
        detach,
        pin,
    } = settings.run();
    let follow = FollowArgs {
        concurrency,
        pin,
        pgn,
        json,
        detach,
    };
    follow.pgn.as_deref().map(pgn::check_writable).transpose()?;
    let place = PlaceArgs {
        data: DataArgs { data },
        server,
        token,
        trust: TrustArgs { ca_cert },
    }
    .resolve()?;

    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let blobs = BlobStore::open(scratch.path())?;
    let placement = match place {
        Place::Local(_) => Placement::Local,
        Place::Remote(_) => Placement::Remote,
    };
    let submission = submit::prepare(settings, placement, &blobs)?;
    submission.warnings.iter().for_each(terminal::warn);

    Client::with(place, async |client| {
        let test = client.submit(submission.spec, &blobs).await?;
        drop(scratch);
        see_through(client, test, &follow).await
    })
    .await
}

impl Args {
    fn settings(self) -> anyhow::Result<Settings> {
        let mut flags = Settings::default();
        for (key, value) in &self.flags.0 {
            let set = flags.set(key, value, Path::new("."));
            set.map_err(|error| anyhow::anyhow!("--{}: {}", error.key(), error.problem()))?;
        }
        let file = self.file.as_deref().map(Settings::read).transpose()?;
        Ok(flags.over(file.unwrap_or_default()))
    }
}

fn flag(key: &'static Key) -> Arg {
    let flag = Arg::new(key.name)
        .long(key.name)
        .help(key.help)
        .help_heading(key.heading);
    // Bounds such as -1.75,0.25 start with a hyphen, and a wrong -1+1 deserves its own message.
    let valued = |flag: Arg, name| flag.value_name(name).allow_hyphen_values(true);
    match key.value {
        ValueKind::Switch => flag
            .action(ArgAction::Set)
            .num_args(0)
            .default_missing_value("true"),
        ValueKind::One(name) => valued(flag, name),
        ValueKind::Repeatable(name) => valued(flag, name).action(ArgAction::Append),
    }
}

impl clap::Args for Flags {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(KEYS.iter().map(flag))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = KEYS.iter().flat_map(|key| {
            let values = matches.get_many::<String>(key.name).into_iter().flatten();
            values.map(|value| (key.name, value.clone()))
        });
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}
