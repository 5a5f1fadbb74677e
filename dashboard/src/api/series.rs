//! Series, and the paths of tunes.

use axum::Json;
use axum::extract::{Path, State};
use axum::routing::{get, post};
use elomill_model::{Series, Waypoint};
use elomill_proto::TestId;
use elomill_server::SeriesList;

use crate::access::DEVELOPERS;
use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::query::{Query, SeriesQuery};
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::default()
        .route("/series", get(list))
        .route("/series/{series}", get(series))
        .route_for(DEVELOPERS, "/series/{series}/stop", post(stop))
        .route_for(DEVELOPERS, "/series/{series}/resume", post(resume))
        .route("/tests/{id}/waypoints", get(waypoints))
}

async fn list(
    State(app): State<App>,
    Query(SeriesQuery { before }): Query<SeriesQuery>,
) -> Result<Json<SeriesList>> {
    Ok(Json(app.coordinator.list_series(before, u32::MAX).await?))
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

async fn waypoints(State(app): State<App>, Path(id): Path<TestId>) -> Result<Json<Vec<Waypoint>>> {
    app.coordinator.summary(id).await?;
    Ok(Json(app.coordinator.waypoints(id).await?))
}
