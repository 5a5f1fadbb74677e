//! Editing, extending, rerunning and deleting. Each takes the number of a test or of a series.

use axum::Json;
use axum::extract::{Path, State};
use elomill_model::Job;
use elomill_proto::TestId;
use schemars::JsonSchema;
use serde::Serialize;

use super::test_actions::AUTHOR;
use crate::access::{ADMINS, DEVELOPERS};
use crate::actions::{EDIT_FIELDS, EXTEND_FIELDS, RERUN_FIELDS};
use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::openapi::{Endpoint, delete, patch, post};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        patch(DEVELOPERS, "/tests/{id}", edit).summary("Changes the name, notes or weight of a test or a series").allowed(AUTHOR).fields(EDIT_FIELDS),
        post(DEVELOPERS, "/tests/{id}/extend", extend).summary("Gives a test or a series a greater length, and goes on with it; 409 if it has a verdict").allowed(AUTHOR).fields(EXTEND_FIELDS),
        post(DEVELOPERS, "/tests/{id}/rerun", rerun).summary("Submits a test or a series again, with other openings").fields(RERUN_FIELDS),
        delete(DEVELOPERS, "/tests/{id}", set_deleted::<true>).summary("Stops a test or a series, and hides it from lists").allowed(AUTHOR),
        post(DEVELOPERS, "/tests/{id}/undelete", set_deleted::<false>).summary("Shows it in lists again").allowed(AUTHOR),
        post(ADMINS, "/tests/{id}/purge", purge).summary("Removes one that is deleted for good, and frees its disk space"),
    ]
}

async fn edit(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Json<Job>> {
    app.actions(&caller, &fields).edit(id).await.map(Json)
}

async fn extend(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Json<Job>> {
    app.actions(&caller, &fields).extend(id).await.map(Json)
}

async fn rerun(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Json<Job>> {
    app.actions(&caller, &fields).rerun(id).await.map(Json)
}

async fn set_deleted<const DELETED: bool>(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Json<Job>> {
    Ok(Json(
        app.coordinator.set_deleted(&caller, id, DELETED).await?,
    ))
}

#[derive(Serialize, JsonSchema)]
struct Purged {
    freed_bytes: u64,
}

async fn purge(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Json<Purged>> {
    let freed_bytes = app.coordinator.purge(&caller, id).await?;
    Ok(Json(Purged { freed_bytes }))
}
