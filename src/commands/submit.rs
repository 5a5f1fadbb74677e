//! The commands that submit work, one for each [`Workflow`].

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use elomill_model::FileKind;
use elomill_proto::{BlobStore, Connection, Digest, v1};
use elomill_server::internal::Format;
use elomill_submit::{Library, Placement, Settings, WorkRequest, Workflow, ends_of_range, prepare};
use tokio::{runtime::Handle, task::spawn_blocking};
use tonic::{Code, Response, Status};

use super::flags::Flags;
use crate::client::{Client, ask};
use crate::endpoint::{DataArgs, Endpoint, EndpointArgs, TrustArgs};
use crate::exit::{self, Exit};
use crate::follow::{FollowArgs, variables_of_worker, wait_for_result};
use crate::{output, terminal, variables};

const ENTRANT_HELP: &str = "A ref, a patch or a program, then any UCI options and any of tc, nodes, depth, \
    movetime, repo, network, args, dir, env, extra-file, bench, skip-bench and name, as in 'my-branch Contempt=10 name=bold'. A .toml file holds settings";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build two versions of an engine, play them and give the verdict
    #[command(after_help = exit::HELP)]
    Test(FileAndFlags<{ Workflow::Test as u8 }>),
    /// Measure a change that only alters speed, in two minutes and with no games
    #[command(after_help = exit::HELP)]
    Speed(FileAndFlags<{ Workflow::Speed as u8 }>),
    /// Tune an engine's parameters, by SPSA or genetically
    #[command(after_help = exit::HELP)]
    Tune(FileAndFlags<{ Workflow::Tune as u8 }>),
    /// Have an engine play itself, for positions to train on
    #[command(after_help = "Unless told otherwise, it plays 10000 games at 5000 nodes a move.")]
    Datagen(FileAndFlags<{ Workflow::Datagen as u8 }>),
    /// Test several variants of a patch against one base, until the first passes
    #[command(after_help = exit::HELP)]
    Race {
        #[arg(value_name = "VARIANT", required = true, help = ENTRANT_HELP)]
        variants: Vec<String>,
        #[command(flatten)]
        flags: Flags<{ Workflow::Race as u8 }>,
    },
    /// Play one engine against several opponents
    #[command(after_help = "Unless told otherwise, each opponent gets 1000 games.")]
    Gauntlet {
        #[arg(value_name = "OPPONENT", required = true, help = ENTRANT_HELP)]
        opponents: Vec<String>,
        #[command(flatten)]
        flags: Flags<{ Workflow::Gauntlet as u8 }>,
    },
    /// Play a round robin, and rate all its engines
    #[command(after_help = "Unless told otherwise, each pairing plays 1000 games.")]
    Tournament {
        #[arg(value_name = "ENTRANT", required = true, help = ENTRANT_HELP)]
        entrants: Vec<String>,
        #[command(flatten)]
        flags: Flags<{ Workflow::Tournament as u8 }>,
    },
    /// Measure the Elo of each commit of a range
    #[command(after_help = "Unless told otherwise, each commit plays 1000 games against A.")]
    History {
        /// The commits after A, up to B or else HEAD
        #[arg(value_name = "A..B")]
        range: String,
        #[command(flatten)]
        settings: FileAndFlags<{ Workflow::History as u8 }>,
    },
    /// Find the commit that lost Elo
    #[command(
        after_help = "Unless told otherwise, the bounds are -10,0, and alpha and beta are 0.01."
    )]
    Bisect {
        /// A commit from before the loss
        good: String,
        /// A later one, from after it
        bad: String,
        #[command(flatten)]
        settings: FileAndFlags<{ Workflow::Bisect as u8 }>,
    },
}

#[derive(clap::Args)]
pub struct FileAndFlags<const WORKFLOW: u8> {
    /// A test file, which holds the same settings as the flags; flags win
    #[arg(value_name = "FILE.toml")]
    file: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags<WORKFLOW>,
}

impl<const WORKFLOW: u8> FileAndFlags<WORKFLOW> {
    fn read(self) -> anyhow::Result<Typed> {
        Ok((self.flags.over(self.file.as_deref())?, self.file))
    }
}

/// The settings, and the test file that gave some of them.
type Typed = (Settings, Option<PathBuf>);

impl Command {
    pub async fn run(self) -> anyhow::Result<Exit> {
        terminal::log_warnings();
        let (request, settings) = match self {
            Self::Test(settings) => (WorkRequest::Test, settings.read()?),
            Self::Speed(settings) => (WorkRequest::Speed, settings.read()?),
            Self::Tune(settings) => (WorkRequest::Tune(None), settings.read()?),
            Self::Datagen(settings) => (WorkRequest::Datagen, settings.read()?),
            Self::Race { variants, flags } => with_entrants(WorkRequest::Race, variants, flags)?,
            Self::Gauntlet { opponents, flags } => {
                with_entrants(WorkRequest::Gauntlet, opponents, flags)?
            }
            Self::Tournament { entrants, flags } => {
                with_entrants(WorkRequest::Tournament, entrants, flags)?
            }
            Self::History { range, settings } => (history(&range)?, settings.read()?),
            Self::Bisect {
                good,
                bad,
                settings,
            } => (WorkRequest::Bisect(good, bad), settings.read()?),
        };
        Box::pin(submit(request, settings)).await
    }
}

async fn submit(mut request: WorkRequest, (settings, file): Typed) -> anyhow::Result<Exit> {
    let values = settings.values.clone();
    let follow = FollowArgs {
        concurrency: values.concurrency,
        pin: values.pin.unwrap_or_default(),
        pgn: values.pgn,
        pgn_append: values.pgn_append.unwrap_or_default(),
        out: values.out,
        json: values.json.unwrap_or_default(),
        detach: values.detach.unwrap_or_default(),
        strict: values.strict.unwrap_or_default(),
    };
    let endpoint = EndpointArgs {
        data: DataArgs { data: values.data },
        server: values.server,
        token: values.token,
        trust: TrustArgs {
            ca_cert: values.ca_cert,
        },
    };
    let mut used = [endpoint.files(), file.into_iter().collect()].concat();
    if let Some(log) = values.log {
        output::check(&log, &used)?;
        used.push(log);
    }
    follow.check(used)?;
    let is_binpack = follow.out.as_deref().map(output::format_of) == Some(Format::Binpack);
    anyhow::ensure!(
        !(is_binpack && values.chess960 == Some(true)),
        "binpack cannot hold the castling of Chess960; viriformat (.vf) can"
    );
    let endpoint = endpoint.resolve()?;
    if let (WorkRequest::Tune(earlier), Some(id)) = (&mut request, values.from) {
        let fetched = Client::with(endpoint.clone(), async |client| {
            // A tune with later stages is announced by its chain's number.
            let first = client.get(id).await?.tests().first().map(|it| it.id);
            client.test(first.unwrap_or(id)).await
        });
        *earlier = Some(Box::new(fetched.await.context("--from")?));
    }

    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let blobs = BlobStore::open(scratch.path())?;
    let (destination, staging) = (endpoint.clone(), blobs.clone());
    let make = move || match destination {
        Endpoint::Local(_) => prepare(request, settings, Placement::Local, &staging, None),
        Endpoint::Remote(_) => prepare(
            request,
            settings,
            Placement::Remote,
            &staging,
            Some(&destination),
        ),
    };
    let (mut work, mut warnings) = spawn_blocking(make).await??;
    if matches!(&endpoint, Endpoint::Local(dir) if variables_of_worker(dir.root()) != variables::own())
    {
        let warning = "another elomill command builds the engines here, and its environment \
                       variables differ from this one's; if yours matter to the build, test again \
                       when it has ended";
        let is_built = work.warn_where_built(warning);
        warnings.extend(is_built.then(|| warning.to_owned()));
    }
    warnings.iter().for_each(terminal::warn);

    Client::with(endpoint, async |client| {
        client.require(follow.needs()).await?;
        let job = client.submit(work, &blobs).await?;
        drop(scratch);
        wait_for_result(client, job, &follow).await
    })
    .await
}

impl Library for Endpoint {
    fn look_up(&self, kind: FileKind, name: &str) -> io::Result<Option<(String, Digest)>> {
        let request = v1::LookUpRequest {
            shelf: v1::Shelf::from(kind).into(),
            name: name.to_owned(),
        };
        ask_blocking(
            self,
            &async |to| match to.blobs().look_up(request.clone()).await {
                Err(status) if status.code() == Code::NotFound => Ok(None),
                reply => {
                    let file = reply?.into_inner();
                    Ok(Some((file.name, file.sha256.try_into()?)))
                }
            },
        )
    }

    fn fetch(&self, book: Digest, path: &Path) -> io::Result<()> {
        ask_blocking(self, &async |to| {
            let request = v1::BlobRequest {
                sha256: book.into(),
            };
            let mut chunks = to.blobs().download(request).await?.into_inner();
            let unwritable = |error: io::Error| Status::data_loss(error.to_string());
            let mut file = File::create(path).map_err(unwritable)?;
            while let Some(chunk) = chunks.message().await? {
                file.write_all(&chunk.data).map_err(unwritable)?;
            }
            Ok(())
        })?;
        if Digest::of_file(path)? != book {
            return Err(io::Error::other("it arrived damaged"));
        }
        Ok(())
    }
}

/// For a blocking thread, while the runtime goes on with the connection.
fn ask_blocking<T>(
    endpoint: &Endpoint,
    call: &impl AsyncFn(&Connection) -> Result<T, Status>,
) -> io::Result<T> {
    let answer = ask(endpoint.clone(), async |to| {
        call(to).await.map(Response::new)
    });
    Handle::current()
        .block_on(answer)
        .map_err(|error| match Exit::of_error(&error) {
            Exit::NoVerdict => io::Error::new(io::ErrorKind::NotConnected, error),
            _ => io::Error::other(error),
        })
}

/// The request for `entrants`, among which there may be a test file.
fn with_entrants<const WORKFLOW: u8>(
    request: fn(Vec<String>) -> WorkRequest,
    mut entrants: Vec<String>,
    flags: Flags<WORKFLOW>,
) -> anyhow::Result<(WorkRequest, Typed)> {
    let is_file = |word: &String| {
        !word.contains('=')
            && Path::new(word)
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("toml"))
    };
    let file = entrants.iter().position(is_file);
    let file = file.map(|index| entrants.remove(index).into());
    Ok((request(entrants), FileAndFlags { file, flags }.read()?))
}

fn history(range: &str) -> anyhow::Result<WorkRequest> {
    let (start, end) = ends_of_range(range).map_err(anyhow::Error::msg)?;
    Ok(WorkRequest::History(start, end))
}

#[cfg(test)]
mod tests {
    use clap::Subcommand;
    use strum::VariantArray;

    use super::{Command, Workflow};

    #[test]
    fn every_kind_of_work_has_a_command() {
        for workflow in Workflow::VARIANTS {
            assert!(Command::has_subcommand(&workflow.to_string()), "{workflow}");
        }
    }
}
