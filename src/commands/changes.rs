//! The commands that change what was submitted: `edit`, `extend`, `rerun`, `delete`, `undelete` and
//! `purge`.

use std::num::{NonZeroU32, NonZeroU64};

use elomill_proto::{Capability, Connection, TestId, v1};
use elomill_submit::read_length;
use tonic::{Response, Status};

use super::manage::TestArgs;
use crate::client::Client;
use crate::endpoint::{EndpointArgs, Intent};
use crate::exit::{self, Exit};
use crate::follow::{FollowArgs, wait_for_result};
use crate::job::{Job, number, submission_key};
use crate::{output, terminal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Go on with a test or a series that has reached its length
    #[command(after_help = exit::HELP)]
    Extend {
        #[command(flatten)]
        length: Length,
        #[command(flatten)]
        run: RunArgs,
    },
    /// Submit a test or a series again, with other openings
    #[command(after_help = exit::HELP)]
    Rerun(RunArgs),
    /// Change the name, the notes or the weight of a test or a series
    Edit {
        #[command(flatten)]
        edit: NewValues,
        #[command(flatten)]
        test: TestArgs,
    },
    /// Stop a test or a series, and hide it from lists
    Delete(TestArgs),
    /// Show a deleted test or series in lists again
    Undelete(TestArgs),
    /// Remove a deleted test or series for good, and free its disk space
    Purge(TestArgs),
}

#[derive(clap::Args)]
pub struct RunArgs {
    /// The number of the test, or of the series
    #[arg(value_parser = number)]
    id: TestId,
    #[command(flatten)]
    endpoint: EndpointArgs,
    #[command(flatten)]
    follow: FollowArgs,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Length {
    /// The new cap on its games in all, or off for none
    #[arg(long, value_name = "N|off", value_parser = games)]
    max_games: Option<u64>,
    /// The new total of its games
    #[arg(long, value_name = "N", value_parser = games)]
    games: Option<u64>,
}

#[derive(clap::Args)]
#[group(required = true)]
pub struct NewValues {
    /// What to call it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    name: Option<String>,
    /// What to say of it; an empty text removes the notes
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    notes: Option<String>,
    /// Its share of the workers among the tests of its priority
    #[arg(long, value_name = "N")]
    weight: Option<NonZeroU32>,
}

/// As the protocol has it, with zero for no cap.
fn games(text: &str) -> Result<u64, String> {
    Ok(read_length(text)?.map_or(0, NonZeroU64::get))
}

impl Command {
    pub async fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Extend { length, run } => {
                let (id, games) = (
                    run.id.0,
                    length.max_games.or(length.games).unwrap_or_default(),
                );
                let request = v1::ExtendRequest { id, games };
                follow(run, async |to| {
                    Ok(to.changes().extend(request).await?.map(|_| id))
                })
                .await
            }
            Self::Rerun(run) => {
                let request = v1::RerunRequest {
                    id: run.id.0,
                    key: submission_key(),
                };
                follow(run, async |to| {
                    Ok(to.changes().rerun(request.clone()).await?.map(|it| it.id))
                })
                .await
            }
            Self::Edit {
                edit:
                    NewValues {
                        name,
                        notes,
                        weight,
                    },
                test,
            } => {
                let request = v1::EditRequest {
                    id: test.id.0,
                    name,
                    notes,
                    weight: weight.map(NonZeroU32::get),
                };
                change(test, "is changed", async |to| {
                    to.changes().edit(request.clone()).await
                })
                .await
            }
            Self::Delete(test) => set_deleted(test, true).await,
            Self::Undelete(test) => set_deleted(test, false).await,
            Self::Purge(test) => purge(test).await,
        }
    }
}

/// Makes a call that gives the number of what is then played, and waits for its result.
async fn follow(
    args: RunArgs,
    call: impl AsyncFn(&Connection) -> Result<Response<u64>, Status>,
) -> anyhow::Result<Exit> {
    terminal::log_warnings();
    let used = args.endpoint.files();
    Client::with(args.endpoint.resolve_to(Intent::Change)?, async |client| {
        client.require([Capability::Changes]).await?;
        let before = client.get(args.id).await?;
        args.follow
            .check([used, output::local_files(&before)].concat())?;
        let id = TestId(client.call(call).await?);
        let job = client.get(id).await?;
        wait_for_result(client, job, &args.follow).await
    })
    .await
}

async fn set_deleted(test: TestArgs, deleted: bool) -> anyhow::Result<Exit> {
    let request = v1::SetDeletedRequest {
        id: test.id.0,
        deleted,
    };
    let news = if deleted {
        format!("is deleted; `elomill undelete {}` undoes that", test.id)
    } else {
        "is in the lists again".to_owned()
    };
    change(test, &news, async |to| {
        to.changes().set_deleted(request).await
    })
    .await
}

async fn change(
    args: TestArgs,
    news: &str,
    call: impl AsyncFn(&Connection) -> Result<Response<v1::Done>, Status>,
) -> anyhow::Result<Exit> {
    let job: Job = Client::with(args.endpoint.resolve_to(Intent::Change)?, async |client| {
        client.require([Capability::Changes]).await?;
        client.call(call).await?;
        client.get(args.id).await
    })
    .await?;
    if args.json {
        terminal::print_json(&job)?;
    } else {
        terminal::print(format!(
            "{} ({}) {news}.",
            job.title(),
            job.name_and_notes().0
        ))?;
    }
    Ok(Exit::Success)
}

async fn purge(TestArgs { id, endpoint, json }: TestArgs) -> anyhow::Result<Exit> {
    let v1::PurgeReply { freed_bytes } =
        Client::with(endpoint.resolve_to(Intent::Change)?, async |client| {
            client.require([Capability::Changes]).await?;
            client
                .call(async |to| to.changes().purge(v1::JobId { id: id.0 }).await)
                .await
        })
        .await?;
    if json {
        terminal::print_json(&serde_json::json!({"id": id, "freed_bytes": freed_bytes}))?;
    } else {
        terminal::print(format!(
            "Purged {id}, which freed {}.",
            indicatif::HumanBytes(freed_bytes)
        ))?;
    }
    Ok(Exit::Success)
}
