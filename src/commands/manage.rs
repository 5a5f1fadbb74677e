//! The commands on one test: `show`, `stop`, `resume`, `exclude` and `restore`.

use elomill_proto::{TestId, WorkerId, v1};

use super::pgn;
use crate::client::Client;
use crate::exit::Exit;
use crate::follow::{FollowArgs, see_through};
use crate::place::PlaceArgs;
use crate::terminal;

#[derive(clap::Args)]
pub struct TestArgs {
    /// The test's number
    id: TestId,
    #[command(flatten)]
    place: PlaceArgs,
    /// Print the test as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(after_help = crate::exit::HELP)]
pub struct ResumeArgs {
    /// The test's number
    id: TestId,
    #[command(flatten)]
    place: PlaceArgs,
    #[command(flatten)]
    follow: FollowArgs,
    /// Leave a stopped test stopped. It is how a detached local test is followed.
    #[arg(long, hide = true)]
    only_follow: bool,
}

#[derive(clap::Args)]
pub struct WorkerArgs {
    #[command(flatten)]
    test: TestArgs,
    /// The worker's number, as `elomill show` gives it
    worker: WorkerId,
}

pub async fn show(args: TestArgs) -> anyhow::Result<()> {
    let test = Client::with(args.place.resolve()?, async |client| {
        client.get(args.id).await
    })
    .await?;
    Ok(if args.json {
        terminal::print_json(&test)
    } else {
        terminal::print_details(&test)
    }?)
}

pub async fn stop(args: TestArgs) -> anyhow::Result<()> {
    let test = Client::with(args.place.resolve()?, async |client| {
        client.stop(args.id).await
    })
    .await?;
    Ok(terminal::print_result(&test, args.json)?)
}

pub async fn resume(args: ResumeArgs) -> anyhow::Result<Exit> {
    terminal::log_warnings();
    args.follow
        .pgn
        .as_deref()
        .map(pgn::check_writable)
        .transpose()?;
    Client::with(args.place.resolve()?, async |client| {
        let test = if args.only_follow {
            client.get(args.id).await
        } else {
            client.resume(args.id).await
        };
        see_through(client, test?, &args.follow).await
    })
    .await
}

pub async fn set_excluded(
    WorkerArgs { test, worker }: WorkerArgs,
    excluded: bool,
) -> anyhow::Result<()> {
    let request = v1::SetExcludedRequest {
        test_id: test.id.0,
        worker_id: worker.0,
        excluded,
    };
    let recounted = Client::with(test.place.resolve()?, async |client| {
        client
            .call(async |to| to.tests().set_excluded(request).await)
            .await
    });
    Ok(terminal::print_result(
        &recounted.await?.try_into()?,
        test.json,
    )?)
}
