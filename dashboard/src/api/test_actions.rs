//! Submitting tests, and acting on them.

use axum::Json;
use axum::extract::{Path, State};
use axum::routing::post;
use elomill_model::{Spec, Test};
use elomill_proto::{TestId, WorkerId};
use elomill_server::Draft;
use serde::Serialize;

use crate::access::{ADMINS, DEVELOPERS};
use crate::app::App;
use crate::cost::{self, Cost};
use crate::error::Result;
use crate::fields::Posted;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::default()
        .route_for(DEVELOPERS, "/tests", post(submit))
        .route_for(DEVELOPERS, "/tests/preview", post(preview))
        .route_for(DEVELOPERS, "/tests/{id}/clone", post(submit))
        .route_for(DEVELOPERS, "/tests/{id}/clone/preview", post(preview))
        .route_for(DEVELOPERS, "/tests/{id}/stop", post(stop))
        .route_for(DEVELOPERS, "/tests/{id}/resume", post(resume))
        .route_for(DEVELOPERS, "/tests/{id}/priority", post(set_priority))
        .route_for(ADMINS, "/tests/{id}/approve", post(approve))
        .route_for(
            ADMINS,
            "/tests/{id}/workers/{worker}/exclude",
            post(set_excluded::<true>),
        )
        .route_for(
            ADMINS,
            "/tests/{id}/workers/{worker}/restore",
            post(set_excluded::<false>),
        )
}

async fn submit(
    State(app): State<App>,
    original: Option<Path<TestId>>,
    Posted(caller, fields): Posted,
) -> Result<Json<Test>> {
    let original = original.map(|Path(id)| id);
    app.actions(&caller, &fields)
        .submit(original)
        .await
        .map(Json)
}

#[derive(Serialize)]
struct Preview {
    settings: Spec,
    warnings: Vec<String>,
    costs: Vec<Cost>,
}

async fn preview(
    State(app): State<App>,
    original: Option<Path<TestId>>,
    Posted(caller, fields): Posted,
) -> Result<Json<Preview>> {
    let original = original.map(|Path(id)| id);
    let Draft { spec, warnings, .. } = app.actions(&caller, &fields).draft(original).await?;
    Ok(Json(Preview {
        costs: cost::expected(&spec),
        settings: spec,
        warnings,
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
    app.actions(&caller, &fields)
        .set_priority(id)
        .await
        .map(Json)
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
