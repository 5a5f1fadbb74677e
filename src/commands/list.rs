//! `elomill list` and `elomill workers`.

use elomill_proto::{Connection, Invalid, TestId, v1, validate};
use elomill_server::{Figures, OnlineWorker, Series, Test};
use tonic::{Response, Status};

use crate::client::Client;
use crate::place::PlaceArgs;
use crate::terminal::{self, table};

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
    if args.json {
        return Ok(terminal::print_json(&tests)?);
    }
    if tests.is_empty() {
        return Ok(terminal::print(
            "There are no tests yet; `elomill test` starts one.",
        )?);
    }
    let rows = tests.iter().map(|test| {
        [
            test.id.to_string(),
            test.progress.state.to_string(),
            test.progress.tally.games().to_string(),
            test.figures().elo_text(),
            Figures::format(test.figures().llr),
            test.spec.name.clone(),
        ]
    });
    terminal::print(table(["ID", "STATE", "GAMES", "ELO", "LLR", "NAME"], rows))?;
    for test in &tests {
        if let Some(why) = &test.activity.waiting {
            terminal::note(format!("Test {} is not being played: {why}.", test.id));
        }
    }
    Ok(())
}

async fn series(args: TestsArgs) -> anyhow::Result<()> {
    let page = async |to: &Connection, request| {
        Ok(to
            .workflows()
            .list(request)
            .await?
            .map(|reply| reply.series))
    };
    let all: Vec<Series> =
        newest(args.place, args.limit, page, |series: &Series| series.id).await?;
    if args.json {
        return Ok(terminal::print_json(&all)?);
    }
    let rows = all.into_iter().map(|series| {
        [
            series.id.to_string(),
            series.kind.to_string(),
            series.course().state.to_string(),
            series.games().to_string(),
            series.name,
        ]
    });
    Ok(terminal::print(table(
        ["ID", "KIND", "STATE", "GAMES", "NAME"],
        rows,
    ))?)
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
    let reply = Client::with(args.place.resolve()?, async |client| {
        client
            .call(async |to| to.tests().list_workers(v1::Done {}).await)
            .await
    });
    let workers: Vec<OnlineWorker> = reply.await?.workers.into_iter().map(Into::into).collect();
    if args.json {
        return Ok(terminal::print_json(&workers)?);
    }
    let rows = workers.into_iter().map(|worker| {
        [
            worker.id.to_string(),
            worker.name,
            worker.owner,
            worker.cores.to_string(),
            worker.sandbox.to_string(),
            worker.status,
        ]
    });
    Ok(terminal::print(table(
        ["ID", "NAME", "OWNER", "CORES", "SANDBOX", "STATUS"],
        rows,
    ))?)
}
