//! The commands on one test: `show`, `stop`, `resume`, `approve`, `priority`, `exclude`, `restore`.

use elomill_model::{State, Test};
use elomill_proto::{Connection, TestId, WorkerId, v1};
use tonic::{Response, Status};

use crate::client::{Client, ask};
use crate::endpoint::{Endpoint, EndpointArgs, Intent};
use crate::exit::Exit;
use crate::follow::{FollowArgs, wait_for_result};
use crate::job::{Job, JobRef, number, test_request};
use crate::serve_marker::ServeMarker;
use crate::{output, terminal};

#[derive(clap::Args)]
pub struct ShowArgs {
    /// The number of the test, or of the series; `last` is the newest
    #[arg(default_value = "last")]
    id: JobRef,
    #[command(flatten)]
    endpoint: EndpointArgs,
    /// Print the test as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct TestArgs {
    /// The number of the test, or of the series
    #[arg(value_parser = number)]
    pub id: TestId,
    #[command(flatten)]
    pub endpoint: EndpointArgs,
    /// Print the test as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args)]
#[command(after_help = crate::exit::HELP)]
pub struct ResumeArgs {
    /// The number of the test, or of the series; `last` is the newest in a data folder
    #[arg(default_value = "last")]
    id: JobRef,
    #[command(flatten)]
    endpoint: EndpointArgs,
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

#[derive(clap::Args)]
pub struct PriorityArgs {
    #[command(flatten)]
    test: TestArgs,
    /// Tests of a higher priority get every worker that can play them; the default is 0
    #[arg(allow_negative_numbers = true)]
    priority: i32,
}

pub async fn show(args: ShowArgs) -> anyhow::Result<()> {
    let (job, page) = Client::with(args.endpoint.resolve_to(Intent::Read)?, async |client| {
        let job = client.find(args.id).await?;
        let page = matches!(client.endpoint, Endpoint::Remote(_)).then(|| client.page_of(&job));
        Ok((job, page))
    })
    .await?;
    Ok(if args.json {
        terminal::print_json(&job)
    } else {
        terminal::print_details(&job, page.as_deref())
    }?)
}

pub async fn stop(args: TestArgs) -> anyhow::Result<()> {
    let job = Client::with(args.endpoint.resolve_to(Intent::Change)?, async |client| {
        client.stop(args.id).await
    })
    .await?;
    Ok(terminal::print_result(&job, args.json)?)
}

pub async fn resume(args: ResumeArgs) -> anyhow::Result<Exit> {
    terminal::log_warnings();
    args.follow.games_at_once()?;
    let used = args.endpoint.files();
    let endpoint = args.endpoint.resolve_to(Intent::Change)?;
    let is_own = matches!(&endpoint, Endpoint::Local(dir) if !ServeMarker::of(dir).is_set());
    anyhow::ensure!(
        args.id != JobRef::Newest || is_own,
        "a server's newest test may be someone else's; give a number, as `elomill list` shows it"
    );
    Client::with(endpoint, async |client| {
        client.require(args.follow.needs()).await?;
        let mut job = client.find(args.id).await?;
        args.follow
            .check([used, output::local_files(&job)].concat())?;
        if !args.only_follow {
            let before = job.state();
            job = client.resume(job.id()).await?;
            explain_resumption(&job, before);
        }
        wait_for_result(client, job, &args.follow).await
    })
    .await
}

fn explain_resumption(job: &Job, before: State) {
    let title = job.title();
    if before == State::Error {
        terminal::note(format!(
            "{title} keeps the source and settings that it was submitted with. After a fix to \
             those, submit it again, as with `elomill test`."
        ));
    } else if !before.is_interrupted() && !job.is_active() {
        let remedy = if job.extendable_tests().is_empty() {
            ""
        } else {
            " `elomill extend` gives it more games."
        };
        terminal::note(format!("{title} has ended, and cannot go on.{remedy}"));
    }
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
    let call = async |to: &Connection| to.tests().set_excluded(request).await;
    let changed = ask(test.endpoint.resolve_to(Intent::Change)?, call)
        .await?
        .try_into()?;
    Ok(terminal::print_result(&changed, test.json)?)
}

pub async fn approve(args: TestArgs) -> anyhow::Result<()> {
    let call = async |to: &Connection, id| to.tests().approve(test_request(id)).await;
    change_each(args, "is approved", call).await
}

pub async fn set_priority(PriorityArgs { test, priority }: PriorityArgs) -> anyhow::Result<()> {
    let call = async |to: &Connection, id: TestId| {
        let request = v1::SetPriorityRequest {
            test_id: id.0,
            priority,
        };
        to.tests().set_priority(request).await
    };
    change_each(test, &format!("has priority {priority}"), call).await
}

/// Changes a test, or the tests of a series that are active now.
async fn change_each(
    args: TestArgs,
    news: &str,
    call: impl AsyncFn(&Connection, TestId) -> Result<Response<v1::Test>, Status>,
) -> anyhow::Result<()> {
    Client::with(args.endpoint.resolve_to(Intent::Change)?, async |client| {
        let job = client.get(args.id).await?;
        let is_meant = |test: &&Test| test.id == args.id || test.progress.state.is_active();
        let tests: Vec<_> = job.tests().into_iter().filter(is_meant).collect();
        anyhow::ensure!(!tests.is_empty(), "{} has no active test", job.title());
        for test in tests {
            client.call(async |to| call(to, test.id).await).await?;
            if !args.json {
                terminal::print(format!("Test {} ({}) {news}.", test.id, test.spec.name))?;
            }
        }
        if args.json {
            terminal::print_json(&client.get(args.id).await?)?;
        }
        Ok(())
    })
    .await
}
