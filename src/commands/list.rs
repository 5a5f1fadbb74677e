//! `elomill list` and `elomill workers`.

use elomill_proto::{v1, validate};
use elomill_server::{Figures, OnlineWorker, Test};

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
    let tests = Client::with(args.place.resolve()?, async |client| {
        newest(client, args.limit).await
    })
    .await?;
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

async fn newest(client: &mut Client, limit: usize) -> anyhow::Result<Vec<Test>> {
    let mut tests: Vec<Test> = Vec::new();
    while tests.len() < limit {
        let request = v1::ListRequest {
            before: tests.last().map_or(0, |test| test.id.0),
            limit: (limit - tests.len()).try_into().unwrap_or(u32::MAX),
        };
        let page = client
            .call(async |to| to.tests().list(request).await)
            .await?
            .tests;
        if page.is_empty() {
            break;
        }
        tests.extend(validate::each::<_, Test>(page)?);
    }
    Ok(tests)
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
