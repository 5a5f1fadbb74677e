//! The JSON API. `openapi.json` describes it.

mod library;
mod people;
mod series;
mod test_actions;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use elomill_model::{Figures, Test};
use elomill_proto::TestId;
use elomill_server::{
    Contributor, Facets, Fleet, Page, PairList, PairSummary, WorkerProfile, internal::TestFilter,
};
use serde::Serialize;

use crate::app::App;
use crate::calculator::{Calculator, CalculatorQuery, Prospect};
use crate::diff::Diff;
use crate::download;
use crate::error::Result;
use crate::query::{DiffQuery, Paging, PairQuery, Query};
use crate::replay::{Replay, find_pair};
use crate::routes::Routes;

const DESCRIPTION: &str = include_str!("../openapi.json");
const CALCULATOR_STEPS: u16 = 30;

pub fn routes() -> Routes {
    let description = ([(CONTENT_TYPE, "application/json")], DESCRIPTION);
    Routes::default()
        .route("/tests", get(tests))
        .route("/tests/{id}", get(test))
        .route("/tests/{id}/outlook", get(outlook))
        .route("/tests/{id}/checkpoints", get(checkpoints))
        .route("/tests/{id}/diff", get(diff))
        .route("/tests/{id}/pairs", get(pairs))
        .route("/tests/{id}/pairs/{pair}", get(pair))
        .route("/tests/{id}/pgn", get(download::pgn))
        .route("/tests/{id}/export", get(download::export))
        .route("/facets", get(facets))
        .route("/fleet", get(fleet))
        .route("/workers", get(workers))
        .route("/contributors", get(contributors))
        .route("/calculator", get(calculator))
        .route("/openapi.json", get(description))
        .merge(test_actions::routes())
        .merge(library::routes())
        .merge(people::routes())
        .merge(series::routes())
}

async fn tests(
    State(app): State<App>,
    Query(filter): Query<TestFilter>,
    Query(Paging { page }): Query<Paging>,
) -> Result<Json<Page<Test>>> {
    Ok(Json(app.coordinator.find_tests(&filter, page).await?))
}

async fn test(State(app): State<App>, Path(id): Path<TestId>) -> Result<Json<Test>> {
    Ok(Json(app.coordinator.test(id).await?))
}

#[derive(Serialize)]
struct Outlook {
    pass_chance: Option<f64>,
    games_left: Option<f64>,
    seconds_left: Option<f64>,
    result_block: String,
}

async fn outlook(State(app): State<App>, Path(id): Path<TestId>) -> Result<Json<Outlook>> {
    let test = app.coordinator.summary(id).await?;
    Ok(Json(Outlook {
        pass_chance: test.pass_chance(),
        games_left: test.games_left(),
        seconds_left: test.seconds_left(),
        result_block: test.result_block(),
    }))
}

#[derive(Serialize)]
struct Checkpoint {
    games: u64,
    #[serde(flatten)]
    figures: Figures,
}

async fn checkpoints(
    State(app): State<App>,
    Path(id): Path<TestId>,
) -> Result<Json<Vec<Checkpoint>>> {
    let test = app.coordinator.summary(id).await?;
    let path = app.coordinator.path(&test).await?.into_iter();
    let checkpoints = path.map(|counts| Checkpoint {
        games: 2 * counts.pairs(),
        figures: Figures::of(counts, test.spec.goal.sprt()),
    });
    Ok(Json(checkpoints.collect()))
}

async fn diff(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Query(DiffQuery { against }): Query<DiffQuery>,
) -> Result<Json<Diff>> {
    let test = app.coordinator.summary(id).await?;
    Ok(Json(app.diffs.of(&app.coordinator, &test, against).await?))
}

#[derive(Serialize)]
struct ListedPairs {
    #[serde(flatten)]
    list: PairList,
    damage: Vec<String>,
}

async fn pairs(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Query(PairQuery { show, from }): Query<PairQuery>,
) -> Result<Json<ListedPairs>> {
    let test = app.coordinator.summary(id).await?;
    let (list, damage) = app.coordinator.undamaged_pairs(&test, show, from).await?;
    Ok(Json(ListedPairs { list, damage }))
}

#[derive(Serialize)]
struct PlayedPair {
    #[serde(flatten)]
    summary: PairSummary,
    replays: Option<Vec<Replay>>,
}

async fn pair(
    State(app): State<App>,
    Path((id, index)): Path<(TestId, u64)>,
) -> Result<Json<PlayedPair>> {
    let test = app.coordinator.summary(id).await?;
    let record = find_pair(&app.coordinator, &test, index).await?;
    let variant = test.spec.setup.rules.variant;
    let both = |played| {
        (0..2)
            .map(|place| Replay::new(&played, place, variant))
            .collect::<Result<_>>()
    };
    let replays = record.games.map(both);
    Ok(Json(PlayedPair {
        replays: replays.transpose()?,
        summary: record.summary,
    }))
}

async fn facets(State(app): State<App>) -> Result<Json<Facets>> {
    Ok(Json(app.coordinator.facets().await?))
}

async fn fleet(State(app): State<App>) -> Json<Fleet> {
    Json(app.coordinator.fleet())
}

async fn workers(
    State(app): State<App>,
    Query(Paging { page }): Query<Paging>,
) -> Result<Json<Page<WorkerProfile>>> {
    Ok(Json(app.coordinator.workers(page).await?))
}

async fn contributors(
    State(app): State<App>,
    Query(Paging { page }): Query<Paging>,
) -> Result<Json<Page<Contributor>>> {
    Ok(Json(app.coordinator.contributors(page).await?))
}

async fn calculator(Query(query): Query<CalculatorQuery>) -> Result<Json<Vec<Prospect>>> {
    Ok(Json(Calculator::new(&query)?.prospects(CALCULATOR_STEPS)))
}

#[cfg(test)]
mod description {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn names_exactly_the_routes_that_exist() {
        let document: serde_json::Value = serde_json::from_str(DESCRIPTION).unwrap();
        let paths = document["paths"].as_object().unwrap();
        let described: BTreeSet<_> = paths.keys().cloned().collect();
        let served: BTreeSet<_> = routes().paths().collect();
        assert_eq!(described, served);
        assert_eq!(document["servers"][0]["url"], crate::address::API_ROOT);
    }
}
