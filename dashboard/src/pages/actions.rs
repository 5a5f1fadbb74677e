//! The buttons on a test's page.

use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::post;
use elomill_model::{Participant, Standing, Test};
use elomill_proto::{TestId, WorkerId};

use super::see;
use crate::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::routes::{ADMINS, DEVELOPERS, Routes};

pub fn routes() -> Routes {
    let routes = Routes::default()
        .route_for(DEVELOPERS, "/stop", post(stop))
        .route_for(DEVELOPERS, "/resume", post(resume))
        .route_for(DEVELOPERS, "/priority", post(set_priority))
        .route_for(ADMINS, "/approve", post(approve))
        .route_for(
            ADMINS,
            "/workers/{worker}/exclude",
            post(set_excluded::<true>),
        )
        .route_for(
            ADMINS,
            "/workers/{worker}/restore",
            post(set_excluded::<false>),
        );
    Routes::default().nest("/tests/{id}", routes)
}

/// What decides which buttons a test has. The live part says it too, so that they follow the test.
pub fn stage(test: &Test) -> &'static str {
    match test.progress.state {
        state if state.is_interrupted() => "interrupted",
        state if !state.is_active() => "ended",
        _ if test.progress.awaits_approval => "unapproved",
        _ => "active",
    }
}

/// What an admin can do about a worker's pairs.
pub fn remedy(worker: &Participant) -> &'static str {
    match worker.standing {
        Standing::Excluded => "restore",
        _ => "exclude",
    }
}

async fn stop(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    Ok(back_to(&app.coordinator.stop(&caller, id).await?))
}

async fn resume(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    Ok(back_to(&app.act(&caller, &fields).resume(id).await?))
}

async fn approve(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    Ok(back_to(&app.coordinator.approve(&caller, id).await?))
}

async fn set_priority(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    Ok(back_to(&app.act(&caller, &fields).set_priority(id).await?))
}

async fn set_excluded<const EXCLUDED: bool>(
    State(app): State<App>,
    Path((id, worker)): Path<(TestId, u64)>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    let changed = app
        .coordinator
        .set_excluded(&caller, id, WorkerId(worker), EXCLUDED);
    Ok(back_to(&changed.await?))
}

pub fn back_to(test: &Test) -> Response {
    see(&format!("/tests/{}", test.id))
}
