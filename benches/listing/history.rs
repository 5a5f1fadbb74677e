//! A coordinator with a past, made by submitting tests and reporting their games.

use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use elomill_proto::{Connection, v1};
use tokio::task::JoinSet;

use elomill_bench_support::{Coordinator, Repertoire, Worker, built};

/// Test 1 has a tenth of all games, and the other tests share the rest.
const PAIRS_PER_TEST: u64 = 50;
const PAIRS_OF_SMALL_TEST: u64 = 45;
const WORKERS: u64 = 8;
const CORES: u32 = 64;
const PAIR_TIME: Duration = Duration::from_secs(1);

/// Returns a newly started coordinator with this many tests, all ended, and 100 games for each.
pub async fn coordinator_with(tests: u64, games: &Arc<Repertoire>) -> anyhow::Result<Coordinator> {
    let mut coordinator = Coordinator::start(built!())?;
    let large = tests * PAIRS_PER_TEST - (tests - 1) * PAIRS_OF_SMALL_TEST;
    let goal = format!("--sprt=-1,1 --max-games {}", 2 * large);
    let mut spec = coordinator.submit_first(games, &goal).await?;
    if let Some(v1::spec::Goal::Sprt(sprt)) = &mut spec.goal {
        sprt.max_pairs = PAIRS_OF_SMALL_TEST;
    }

    let mut playing = JoinSet::new();
    for number in 1..=WORKERS {
        let keys = (1..tests).filter(move |key| key % WORKERS == number % WORKERS);
        let (connection, name) = (coordinator.connect()?, format!("worker-{number}"));
        let worker =
            Worker::join(coordinator.channel().await?, name, CORES, Arc::clone(games)).await?;
        playing.spawn(submit_and_play(connection, worker, spec.clone(), keys));
    }
    for outcome in playing.join_all().await {
        outcome?;
    }

    coordinator.crash_and_restart()?;
    let (stored, wanted) = (totals(&coordinator).await?, (tests, tests * PAIRS_PER_TEST));
    ensure!(
        stored == wanted,
        "the tests and pairs are {stored:?}, not {wanted:?}"
    );
    Ok(coordinator)
}

async fn submit_and_play(
    connection: Connection,
    mut worker: Worker,
    spec: v1::Spec,
    keys: impl Iterator<Item = u64>,
) -> anyhow::Result<()> {
    for key in keys {
        let (spec, key) = (Some(spec.clone()), key.to_string());
        let request = v1::SubmitRequest { spec, key };
        connection.tests().submit(request).await?;
        while worker.lease().await? {
            worker.report(usize::MAX, PAIR_TIME).await?;
        }
    }
    Ok(())
}

/// The tests, and their counted pairs.
async fn totals(coordinator: &Coordinator) -> anyhow::Result<(u64, u64)> {
    let mut client = coordinator.connect()?.tests();
    let (mut tests, mut pairs, mut before) = (0, 0, 0);
    loop {
        let limit = u32::MAX;
        let page = client
            .list(v1::ListRequest {
                before,
                limit,
                deleted: false,
            })
            .await?;
        let page = page.into_inner().tests;
        if page.is_empty() {
            return Ok((tests, pairs));
        }
        for test in page {
            let pentanomial = test.tally.unwrap_or_default().pentanomial;
            pairs += pentanomial.iter().sum::<u64>();
            (tests, before) = (tests + 1, test.id);
        }
    }
}
