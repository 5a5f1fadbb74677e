//! Submitting tests, and acting on them.

use axum::Json;
use axum::extract::{Path, State};
use elomill_model::{FrozenWork, Series, SeriesKind, Spec, Test, add_new};
use elomill_proto::{TestId, WorkerId};
use elomill_server::internal::WorkDraft;
use schemars::JsonSchema;
use serde::Serialize;

use crate::access::{ADMINS, APPROVERS, DEVELOPERS};
use crate::actions::PRIORITY_FIELDS;
use crate::app::App;
use crate::cost::{self, Cost};
use crate::error::{Error, Result};
use crate::fields::Posted;
use crate::openapi::{Endpoint, NEW_TEST, TEST_SETTINGS, post};

pub const AUTHOR: &str = "its author, approvers and admins";
const RESUME: &str = "Resumes a test that was stopped or ended in an error, or lets workers that \
    left it try again; 409 if it has run its course";

pub fn endpoints() -> Vec<Endpoint> {
    let (exclude, restore) = (set_excluded::<true>, set_excluded::<false>);
    vec![
        post(DEVELOPERS, "/tests", submit)
            .summary("Submits a test, a tune or data generation, of a registered engine")
            .body(NEW_TEST),
        post(DEVELOPERS, "/series", submit_series)
            .summary("Submits a chain, a race, a gauntlet, a tournament, a history or a bisection")
            .body(NEW_TEST),
        post(DEVELOPERS, "/tests/preview", preview)
            .summary("What a new test or series would be and cost. Nothing is stored")
            .body(NEW_TEST),
        post(DEVELOPERS, "/tests/{id}/clone", submit)
            .summary("Submits the same engines with other settings and a new seed")
            .body(TEST_SETTINGS),
        post(DEVELOPERS, "/tests/{id}/clone/preview", preview)
            .summary("What a clone would be and cost. Nothing is stored")
            .body(TEST_SETTINGS),
        post(DEVELOPERS, "/tests/{id}/stop", stop)
            .summary("Stops a test")
            .allowed(AUTHOR),
        post(DEVELOPERS, "/tests/{id}/resume", resume)
            .summary(RESUME)
            .allowed(AUTHOR),
        post(DEVELOPERS, "/tests/{id}/priority", set_priority)
            .summary("Changes a test's priority")
            .allowed(AUTHOR)
            .fields(PRIORITY_FIELDS),
        post(APPROVERS, "/tests/{id}/approve", approve)
            .summary("Lets an untrusted developer's test run"),
        post(ADMINS, "/tests/{id}/workers/{worker}/exclude", exclude)
            .summary("Takes a worker's pairs out of a test"),
        post(ADMINS, "/tests/{id}/workers/{worker}/restore", restore)
            .summary("Puts a worker's pairs back"),
    ]
}

async fn submit(
    State(app): State<App>,
    original: Option<Path<TestId>>,
    Posted(caller, fields): Posted,
) -> Result<Json<Test>> {
    let original = original.map(|Path(id)| id);
    let actions = app.actions(&caller, &fields);
    let draft = actions.draft(original).await?;
    if let FrozenWork::Series(plan) = &draft.work {
        return Err(Error::bad_request(format!(
            "this makes a {}; send it to /series",
            plan.kind
        )));
    }
    let warnings = draft.warnings.clone();
    let id = actions.submit(original, draft).await?.id();
    let mut test = app.coordinator.test(id).await?;
    add_new(&mut test.warnings, warnings);
    Ok(Json(test))
}

async fn submit_series(
    State(app): State<App>,
    Posted(caller, fields): Posted,
) -> Result<Json<Series>> {
    let actions = app.actions(&caller, &fields);
    let draft = actions.draft(None).await?;
    if let FrozenWork::Test(_) = draft.work {
        return Err(Error::bad_request(
            "this makes a single test; send it to /tests",
        ));
    }
    let warnings = draft.warnings.clone();
    let id = actions.submit(None, draft).await?.id();
    let mut series = app.coordinator.get_series(id).await?;
    if let Some(first) = series.members.iter_mut().find_map(|it| it.test.as_mut()) {
        add_new(&mut first.warnings, warnings);
    }
    Ok(Json(series))
}

#[derive(Serialize, JsonSchema)]
struct Preview {
    /// For a series, those of its first test, as the costs are.
    settings: Spec,
    warnings: Vec<String>,
    costs: Vec<Cost>,
    /// The kind of series, if it is one.
    series: Option<SeriesKind>,
    /// Each test that it may start.
    tests: Vec<Spec>,
}

async fn preview(
    State(app): State<App>,
    original: Option<Path<TestId>>,
    Posted(caller, fields): Posted,
) -> Result<Json<Preview>> {
    let original = original.map(|Path(id)| id);
    let WorkDraft { work, warnings, .. } = app.actions(&caller, &fields).draft(original).await?;
    let tests: Vec<_> = work.specs().into_iter().map(|it| it.spec.clone()).collect();
    let settings = tests
        .first()
        .cloned()
        .ok_or_else(|| Error::internal("a plan has no test"))?;
    Ok(Json(Preview {
        costs: cost::expected(&settings),
        series: work.kind_of_series(),
        settings,
        warnings,
        tests,
    }))
}

async fn stop(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Json<Test>> {
    Ok(Json(app.coordinator.stop(&caller, id).await?))
}

async fn resume(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Json<Test>> {
    Ok(Json(app.actions(&caller, &fields).resume(id).await?))
}

async fn approve(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Json<Test>> {
    Ok(Json(app.coordinator.approve(&caller, id).await?))
}

async fn set_priority(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Json<Test>> {
    let actions = app.actions(&caller, &fields);
    Ok(Json(actions.set_priority(id).await?))
}

async fn set_excluded<const EXCLUDED: bool>(
    State(app): State<App>,
    Path((id, worker)): Path<(TestId, u64)>,
    Posted(caller, _): Posted,
) -> Result<Json<Test>> {
    let changed = app
        .coordinator
        .set_excluded(&caller, id, WorkerId(worker), EXCLUDED);
    Ok(Json(changed.await?))
}
