//! The JSON API. Doc comments on the fields of its types are served as their descriptions.

mod changes;
mod library;
mod machines;
mod people;
mod series;
mod test_actions;

use std::sync::LazyLock;

use axum::Json;
use axum::extract::{Path, State};
use elomill_model::{Figures, Job, Test};
use elomill_proto::TestId;
use elomill_server::internal::TestFilter;
use elomill_server::{Contributor, Facets, Fleet, Page, PairSummary, WorkerProfile};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::access::READERS;
use crate::address::API_ROOT;
use crate::app::App;
use crate::calculator::{Calculator, CalculatorQuery, Prospect};
use crate::diff::Diff;
use crate::download::{self, BINARY, PGN, TEXT};
use crate::error::{Error, Result};
use crate::openapi::{Endpoint, document, get};
use crate::query::{DiffQuery, Paging, PairQuery, Query};
use crate::replay::{Replay, find_pair};
use crate::routes::Routes;

pub static DESCRIPTION: LazyLock<Value> = LazyLock::new(|| document(&endpoints()));
const CALCULATOR_STEPS: u16 = 30;

pub fn routes() -> Routes {
    let add = |routes: Routes, it: Endpoint| routes.route_for(it.audience, &it.path, it.handler);
    endpoints().into_iter().fold(Routes::default(), add)
}

fn endpoints() -> Vec<Endpoint> {
    let mut all = vec![
        get(READERS, "/tests", tests)
            .summary("Tests without their details: running, then pending, then the latest to end"),
        get(READERS, "/tests/{id}", test).summary("A test with its workers, faults and log"),
        get(READERS, "/tests/{id}/outlook", outlook)
            .summary("How a test is likely to end, and its result block"),
        get(READERS, "/tests/{id}/checkpoints", checkpoints)
            .summary("Its figures at up to 256 steps, in the order in which its pairs count"),
        get(READERS, "/tests/{id}/diff", diff).summary("What dev's source changes against base's"),
        get(READERS, "/tests/{id}/pairs", pairs).summary("Up to 50 of its pairs, by index"),
        get(READERS, "/tests/{id}/pairs/{pair}", pair).summary("A pair with its moves"),
        get(READERS, "/tests/{id}/pgn", download::pgn)
            .summary("Its counted games so far")
            .downloads(&[PGN]),
        get(READERS, "/tests/{id}/export", download::export)
            .summary("The positions of its counted games so far, to train on")
            .downloads(&[TEXT, BINARY, PGN]),
        get(READERS, "/facets", facets).summary("The values that tests can be filtered by"),
        get(READERS, "/fleet", fleet).summary("The totals of the workers and the queue"),
        get(READERS, "/workers", workers).summary("The connected workers"),
        get(READERS, "/contributors", contributors)
            .summary("The owners of workers, by core-hours given"),
        get(READERS, "/calculator", calculator)
            .summary("An SPRT's chance of passing and expected games against true Elo"),
        get(READERS, "/openapi.json", description).summary("This description"),
    ];
    all.extend(test_actions::endpoints());
    all.extend(changes::endpoints());
    all.extend(machines::endpoints());
    all.extend(library::endpoints());
    all.extend(people::endpoints());
    all.extend(series::endpoints());
    all
}

async fn description() -> Json<Map<String, Value>> {
    Json(DESCRIPTION.as_object().cloned().unwrap_or_default())
}

async fn tests(
    State(app): State<App>,
    Query(filter): Query<TestFilter>,
    Query(Paging { page }): Query<Paging>,
) -> Result<Json<Page<Test>>> {
    Ok(Json(app.coordinator.find_tests(&filter, page).await?))
}

async fn test(State(app): State<App>, Path(id): Path<TestId>) -> Result<Json<Test>> {
    match app.coordinator.job(id).await? {
        Job::Test(test) => Ok(Json(*test)),
        Job::Series(_) => Err(Error::not_found(format!(
            "{id} is a series; see {API_ROOT}/series/{id}"
        ))),
    }
}

#[derive(Serialize, JsonSchema)]
struct Outlook {
    /// If its games had no cap.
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

#[derive(Serialize, JsonSchema)]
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

#[derive(Serialize, JsonSchema)]
struct ListedPairs {
    items: Vec<PlayedPair>,
    /// The value of `from` for the next page.
    next: Option<u64>,
    /// Names the pairs that are left out because their result is damaged.
    damage: Vec<String>,
}

async fn pairs(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Query(PairQuery { show, from }): Query<PairQuery>,
) -> Result<Json<ListedPairs>> {
    let test = app.coordinator.summary(id).await?;
    let (list, damage) = app.coordinator.undamaged_pairs(&test, show, from).await?;
    let listed = |summary| PlayedPair {
        summary,
        replays: None,
    };
    Ok(Json(ListedPairs {
        items: list.items.into_iter().map(listed).collect(),
        next: list.next,
        damage,
    }))
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Pair")]
struct PlayedPair {
    #[serde(flatten)]
    summary: PairSummary,
    /// Left out of lists; null once the moves have expired.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[expect(clippy::option_option, reason = "JSON tells a missing key from null")]
    replays: Option<Option<Vec<Replay>>>,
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
        replays: Some(replays.transpose()?),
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
        let document = &*DESCRIPTION;
        let paths = document["paths"].as_object().unwrap();
        let described: BTreeSet<_> = paths.keys().cloned().collect();
        let served: BTreeSet<_> = routes().paths().collect();
        assert_eq!(described, served);
        assert_eq!(document["servers"][0]["url"], API_ROOT);
    }

    #[test]
    fn every_reference_leads_somewhere() {
        for rest in DESCRIPTION.to_string().split(r##""$ref":"#"##).skip(1) {
            let (target, _) = rest.split_once('"').unwrap();
            assert!(DESCRIPTION.pointer(target).is_some(), "{target}");
        }
    }

    #[test]
    fn a_new_test_and_a_clone_take_exactly_the_settings_of_the_table() {
        use elomill_submit::Scope;

        let described = |pointer: &str| {
            let properties = format!("/components/schemas/{pointer}/properties");
            let keys = DESCRIPTION.pointer(&properties).unwrap().as_object();
            keys.unwrap()
                .keys()
                .map(String::as_str)
                .collect::<BTreeSet<_>>()
        };
        let taken = |scope: Scope, others: &[&'static str]| {
            let keys = scope.keys().map(|key| key.name);
            keys.chain(others.iter().copied()).collect::<BTreeSet<_>>()
        };
        let cloned = described("TestSettings");
        assert_eq!(cloned, taken(Scope::Cloned, &["key"]));
        let others = [
            "key",
            "engine",
            "dev-commit",
            "base-commit",
            "kind",
            "entrants",
            "range",
        ];
        assert_eq!(
            &cloned | &described("NewTest/allOf/1"),
            taken(Scope::Form, &others)
        );
    }

    #[test]
    fn a_query_parameter_is_never_null() {
        let parameters = DESCRIPTION["paths"]["/tests"]["get"]["parameters"].to_string();
        assert!(
            parameters.contains("/State") && !parameters.contains("null"),
            "{parameters}"
        );
    }

    #[test]
    fn every_endpoint_has_a_summary_and_a_successful_response() {
        for (path, item) in DESCRIPTION["paths"].as_object().unwrap() {
            for operation in item.as_object().unwrap().values() {
                assert_ne!(operation["summary"], "", "{path}");
                assert_eq!(
                    operation["responses"].as_object().unwrap().len(),
                    2,
                    "{path}"
                );
            }
        }
    }
}
