//! `elomill list` and `elomill workers`.

use elomill_model::{Figures, OnlineWorker, Series, State, Test};
use elomill_proto::{Capability, Connection, Invalid, v1};
use tonic::{Response, Status};

use crate::client::{Client, ask};
use crate::endpoint::{Endpoint, EndpointArgs, Intent};

use crate::terminal;

#[derive(clap::Args)]
pub struct TestsArgs {
    #[command(flatten)]
    endpoint: EndpointArgs,
    /// How many tests to list
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
    /// List series, such as chains and races, and not their tests
    #[arg(long)]
    series: bool,
    /// List those that are deleted, in place of all others
    #[arg(long)]
    deleted: bool,
    /// Print an array of the tests as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct WorkersArgs {
    #[command(flatten)]
    endpoint: EndpointArgs,
    /// Print an array of the workers as JSON
    #[arg(long)]
    json: bool,
}

pub async fn tests(args: TestsArgs) -> anyhow::Result<()> {
    let endpoint = args.endpoint.resolve_to(Intent::Read)?;
    let wanted = Wanted {
        limit: args.limit,
        deleted: args.deleted,
    };
    if args.series {
        return series(endpoint, wanted, args.json).await;
    }
    let page = async |to: &Connection, request| {
        Ok(to.tests().list(request).await?.map(|reply| reply.tests))
    };
    let is_shared = matches!(endpoint, Endpoint::Remote(_));
    let tests: Vec<Test> = newest(endpoint, wanted, page, |test: &v1::Test| test.id).await?;
    if args.json {
        return Ok(terminal::print_json(&tests)?);
    }
    if tests.is_empty() {
        return Ok(terminal::print(if args.deleted {
            "No test is deleted."
        } else {
            "There are no tests yet; `elomill test` starts one."
        })?);
    }
    if is_shared || tests.iter().any(|test| test.author != tests[0].author) {
        let headings = ["ID", "STATE", "GAMES", "ELO", "LLR", "AUTHOR", "NAME"];
        terminal::print_list(&tests, false, headings, |test| {
            let [id, state, games, elo, llr, name] = row(test);
            [id, state, games, elo, llr, test.author.clone(), name]
        })?;
    } else {
        let headings = ["ID", "STATE", "GAMES", "ELO", "LLR", "NAME"];
        terminal::print_list(&tests, false, headings, row)?;
    }
    explain_waits(&tests);
    for test in &tests {
        (test.warnings.iter()).for_each(|text| terminal::warn(format!("Test {}: {text}", test.id)));
    }
    Ok(())
}

fn row(test: &Test) -> [String; 6] {
    let state = match test.progress.state {
        _ if test.awaits_approval() => "unapproved".to_owned(),
        State::Running if test.activity.waiting.is_some() => "waiting".to_owned(),
        state => state.to_string(),
    };
    [
        test.id.to_string(),
        state,
        test.progress.tally.games().to_string(),
        (test.progress.speedup()).map_or_else(|| test.figures().elo_text(), |it| it.to_string()),
        Figures::format(test.figures().llr),
        test.spec.name.clone(),
    ]
}

fn explain_waits(tests: &[Test]) {
    for test in tests.iter().filter(|test| !test.awaits_approval()) {
        if let Some(why) = &test.activity.waiting {
            terminal::note(format!("Test {} is not being played: {why}.", test.id));
        }
    }
    if tests.iter().any(Test::awaits_approval) {
        terminal::note(
            "An unapproved test waits until an approver or an admin runs `elomill approve ID`.",
        );
    }
}

#[derive(Clone, Copy)]
struct Wanted {
    limit: usize,
    deleted: bool,
}

async fn series(endpoint: Endpoint, wanted: Wanted, json: bool) -> anyhow::Result<()> {
    let page = async |to: &Connection, request| {
        Ok(to.series().list(request).await?.map(|reply| reply.series))
    };
    let all: Vec<Series> = newest(endpoint, wanted, page, |series: &v1::Series| series.id).await?;
    let headings = ["ID", "KIND", "STATE", "GAMES", "NAME"];
    terminal::print_list(&all, json, headings, |series| {
        [
            series.id.to_string(),
            series.kind.to_string(),
            series.status().state.to_string(),
            series.games().to_string(),
            series.name.clone(),
        ]
    })?;
    let warned = all.iter().filter(|_| !json);
    warned.flat_map(Series::warnings).for_each(terminal::warn);
    Ok(())
}

/// Asks for page after page, up to the limit.
async fn newest<M, T: TryFrom<M, Error = Invalid>>(
    endpoint: Endpoint,
    Wanted { limit, deleted }: Wanted,
    page: impl AsyncFn(&Connection, v1::ListRequest) -> Result<Response<Vec<M>>, Status>,
    id: impl Fn(&M) -> u64,
) -> anyhow::Result<Vec<T>> {
    Client::with(endpoint, async |client| {
        if deleted {
            client.require([Capability::Changes]).await?;
        }
        let mut found = Vec::new();
        while found.len() < limit {
            let request = v1::ListRequest {
                before: found.last().map_or(0, &id),
                deleted,
                limit: (limit - found.len()).try_into().unwrap_or(u32::MAX),
            };
            let more = client.call(async |to| page(to, request).await).await?;
            if more.is_empty() {
                break;
            }
            found.extend(more);
        }
        Ok(terminal::known(found, |it| format!("Number {}", id(it))))
    })
    .await
}

pub async fn workers(args: WorkersArgs) -> anyhow::Result<()> {
    let reply = ask(args.endpoint.resolve_to(Intent::Read)?, async |to| {
        to.tests().list_workers(v1::Done {}).await
    });
    let workers: Vec<OnlineWorker> = reply.await?.workers.into_iter().map(Into::into).collect();
    let headings = [
        "ID", "NAME", "OWNER", "CORES", "SANDBOX", "VERSION", "STATUS",
    ];
    terminal::print_list(&workers, args.json, headings, |worker| {
        [
            worker.id.to_string(),
            worker.name.clone(),
            worker.owner.clone(),
            worker.cores.to_string(),
            worker.sandbox.to_string(),
            worker.version.clone(),
            worker.status.clone(),
        ]
    })
}
