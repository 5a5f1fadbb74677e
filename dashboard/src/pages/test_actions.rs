//! Stopping, resuming and approving a test, its priority, and its workers' standing.

use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::post;
use elomill_model::{Participant, Standing, Test};
use elomill_proto::{TestId, WorkerId};

use crate::access::{ADMINS, APPROVERS, DEVELOPERS};
use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::layout::redirect;
use crate::routes::Routes;

pub fn routes() -> Routes {
    let routes = Routes::default()
        .route_for(DEVELOPERS, "/stop", post(stop))
        .route_for(DEVELOPERS, "/resume", post(resume))
        .route_for(DEVELOPERS, "/priority", post(set_priority))
        .route_for(APPROVERS, "/approve", post(approve))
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

/// What an admin can do about a worker's pairs.
pub fn worker_action(worker: &Participant) -> &'static str {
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
    Ok(redirect_to_test(&app.coordinator.stop(&caller, id).await?))
}

async fn resume(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    Ok(redirect_to_test(
        &app.actions(&caller, &fields).resume(id).await?,
    ))
}

async fn approve(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    Ok(redirect_to_test(
        &app.coordinator.approve(&caller, id).await?,
    ))
}

async fn set_priority(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    Ok(redirect_to_test(
        &app.actions(&caller, &fields).set_priority(id).await?,
    ))
}

async fn set_excluded<const EXCLUDED: bool>(
    State(app): State<App>,
    Path((id, worker)): Path<(TestId, u64)>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    let changed = app
        .coordinator
        .set_excluded(&caller, id, WorkerId(worker), EXCLUDED);
    Ok(redirect_to_test(&changed.await?))
}

fn redirect_to_test(test: &Test) -> Response {
    redirect(&format!("/tests/{}", test.id))
}
