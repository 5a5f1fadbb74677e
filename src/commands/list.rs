//! `elomill list` and `elomill workers`.

use elomill_proto::{Connection, Invalid, TestId, v1, validate};
use elomill_server::{Figures, OnlineWorker, Series, Test};
use tonic::{Response, Status};

use crate::client::{Client, ask};
use crate::place::PlaceArgs;
use crate::terminal;

#[derive(clap::Args)]
pub struct TestsArgs {
    #[command(flatten)]
    place: PlaceArgs,
    /// How many tests to list
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
    /// List the chains, races, gauntlets, histories and bisections, and not their tests
    #[arg(long)]
    series: bool,
    /// Print an array of the tests as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct WorkersArgs {
    #[command(flatten)]
    place: PlaceArgs,
    /// Print an array of the workers as JSON
    #[arg(long)]
    json: bool,
}

pub async fn tests(args: TestsArgs) -> anyhow::Result<()> {
    if args.series {
        return series(args).await;
    }
    let page = async |to: &Connection, request| {
        Ok(to.tests().list(request).await?.map(|reply| reply.tests))
    };
    let tests: Vec<Test> = newest(args.place, args.limit, page, |test: &Test| test.id).await?;
    if tests.is_empty() && !args.json {
        return Ok(terminal::print(
            "There are no tests yet; `elomill test` starts one.",
        )?);
    }
    let headings = ["ID", "STATE", "GAMES", "ELO", "LLR", "NAME"];
    terminal::print_list(&tests, args.json, headings, |test| {
        [
            test.id.to_string(),
            test.progress.state.to_string(),
            test.progress.tally.games().to_string(),
            test.figures().elo_text(),
            Figures::format(test.figures().llr),
            test.spec.name.clone(),
        ]
    })?;
    for test in &tests {
        if let (Some(why), false) = (&test.activity.waiting, args.json) {
            terminal::note(format!("Test {} is not being played: {why}.", test.id));
        }
    }
    Ok(())
}

async fn series(args: TestsArgs) -> anyhow::Result<()> {
    let page = async |to: &Connection, request| {
        Ok(to.series().list(request).await?.map(|reply| reply.series))
    };
    let all: Vec<Series> =
        newest(args.place, args.limit, page, |series: &Series| series.id).await?;
    let headings = ["ID", "KIND", "STATE", "GAMES", "NAME"];
    terminal::print_list(&all, args.json, headings, |series| {
        [
            series.id.to_string(),
            series.kind.to_string(),
            series.course().state.to_string(),
            series.games().to_string(),
            series.name.clone(),
        ]
    })
}

/// Asks for page after page, up to the limit.
async fn newest<M, T: TryFrom<M, Error = Invalid>>(
    place: PlaceArgs,
    limit: usize,
    page: impl AsyncFn(&Connection, v1::ListRequest) -> Result<Response<Vec<M>>, Status>,
    id: impl Fn(&T) -> TestId,
) -> anyhow::Result<Vec<T>> {
    Client::with(place.resolve()?, async |client| {
        let mut found = Vec::new();
        while found.len() < limit {
            let request = v1::ListRequest {
                before: found.last().map_or(0, |last| id(last).0),
                limit: (limit - found.len()).try_into().unwrap_or(u32::MAX),
            };
            let more = client.call(async |to| page(to, request).await).await?;
            if more.is_empty() {
                break;
            }
            found.extend(validate::each::<M, T>(more)?);
        }
        Ok(found)
    })
    .await
}

pub async fn workers(args: WorkersArgs) -> anyhow::Result<()> {
    let reply = ask(args.place.resolve()?, async |to| {
        to.tests().list_workers(v1::Done {}).await
    });
    let workers: Vec<OnlineWorker> = reply.await?.workers.into_iter().map(Into::into).collect();
    let headings = ["ID", "NAME", "OWNER", "CORES", "SANDBOX", "STATUS"];
    terminal::print_list(&workers, args.json, headings, |worker| {
        [
            worker.id.to_string(),
            worker.name.clone(),
            worker.owner.clone(),
            worker.cores.to_string(),
            worker.sandbox.to_string(),
            worker.status.clone(),
        ]
    })
}
