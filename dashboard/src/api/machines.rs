//! One worker's machine.

use axum::Json;
use axum::extract::{Path, State};
use elomill_proto::WorkerId;
use elomill_server::internal::MachineReport;

use crate::access::{ADMINS, READERS};
use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::openapi::{Endpoint, get, post};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        get(READERS, "/workers/{worker}", machine)
            .summary("A worker, connected or not, with its latest tests"),
        post(ADMINS, "/workers/{worker}/block", set_blocked::<true>)
            .summary("Keeps all work from a worker. The pairs that it has reported stay"),
        post(ADMINS, "/workers/{worker}/unblock", set_blocked::<false>)
            .summary("Lets it play again"),
    ]
}

async fn machine(State(app): State<App>, Path(id): Path<u64>) -> Result<Json<MachineReport>> {
    Ok(Json(app.coordinator.machine(WorkerId(id)).await?))
}

async fn set_blocked<const BLOCKED: bool>(
    State(app): State<App>,
    Path(id): Path<u64>,
    Posted(caller, _): Posted,
) -> Result<Json<MachineReport>> {
    Ok(Json(
        app.coordinator
            .set_blocked(&caller, WorkerId(id), BLOCKED)
            .await?,
    ))
}
