//! Series, and the paths of tunes.

use axum::Json;
use axum::extract::{Path, State};
use elomill_model::{Series, Waypoint};
use elomill_proto::TestId;
use elomill_server::SeriesList;

use super::test_actions::AUTHOR;
use crate::access::{APPROVERS, DEVELOPERS, READERS};
use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::openapi::{Endpoint, get, post};
use crate::query::{Query, SeriesQuery};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        get(READERS, "/series", list).summary("Up to 20 series, newest first"),
        get(READERS, "/series/{series}", series)
            .summary("A series, with its members and their tests"),
        post(DEVELOPERS, "/series/{series}/stop", stop)
            .summary("Stops a series")
            .allowed(AUTHOR),
        post(DEVELOPERS, "/series/{series}/resume", resume)
            .summary(
                "Resumes a series that was stopped or ended in an error; 409 if \
                 it has run its course",
            )
            .allowed(AUTHOR),
        post(APPROVERS, "/series/{series}/approve", approve)
            .summary("Approves those of its tests that wait now"),
        get(READERS, "/tests/{id}/waypoints", waypoints)
            .summary("A tune's values at even steps, in the order of its parameters"),
    ]
}

async fn list(
    State(app): State<App>,
    Query(SeriesQuery { before }): Query<SeriesQuery>,
) -> Result<Json<SeriesList>> {
    Ok(Json(
        app.coordinator.list_series(before, u32::MAX, false).await?,
    ))
}

async fn series(State(app): State<App>, Path(id): Path<TestId>) -> Result<Json<Series>> {
    Ok(Json(app.coordinator.get_series(id).await?))
}

async fn stop(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Json<Series>> {
    Ok(Json(app.coordinator.stop_series_tests(&caller, id).await?))
}

async fn resume(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Json<Series>> {
    Ok(Json(app.actions(&caller, &fields).resume_series(id).await?))
}

async fn approve(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Json<Series>> {
    Ok(Json(app.coordinator.approve_series(&caller, id).await?))
}

async fn waypoints(State(app): State<App>, Path(id): Path<TestId>) -> Result<Json<Vec<Waypoint>>> {
    app.coordinator.summary(id).await?;
    Ok(Json(app.coordinator.waypoints(id).await?))
}
