//! Engines, books and networks.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{delete, get, post, put};
use axum::{Extension, Json};
use elomill_model::FileKind;
use elomill_server::{Caller, Engine, NamedFile};
use futures_util::TryStreamExt;

use crate::access::{ADMINS, DEVELOPERS};
use crate::app::App;
use crate::error::{Error, Result};
use crate::fields::Posted;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::default()
        .route("/engines", get(engines))
        .route_for(ADMINS, "/engines", post(register_engine))
        .route_for(ADMINS, "/engines/{name}", delete(remove_engine))
        .route_for(DEVELOPERS, "/engines/{name}/branches", get(branches))
        .nest("/books", file_routes(FileKind::Book))
        .nest("/networks", file_routes(FileKind::Network))
}

fn file_routes(kind: FileKind) -> Routes {
    let changes = put(upload).delete(remove_file);
    Routes::default()
        .route("", get(files).route_layer(Extension(kind)))
        .route_for(DEVELOPERS, "/{name}", changes.route_layer(Extension(kind)))
}

async fn engines(State(app): State<App>) -> Result<Json<Vec<Engine>>> {
    Ok(Json(app.coordinator.engines().await?))
}

async fn register_engine(
    State(app): State<App>,
    Posted(caller, fields): Posted,
) -> Result<Json<Engine>> {
    app.actions(&caller, &fields)
        .register_engine()
        .await
        .map(Json)
}

async fn remove_engine(
    State(app): State<App>,
    Path(name): Path<String>,
    Posted(caller, _): Posted,
) -> Result<StatusCode> {
    app.coordinator.remove_engine(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn branches(
    State(app): State<App>,
    Path(name): Path<String>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Vec<String>>> {
    Ok(Json(app.coordinator.branches(&caller, &name).await?))
}

async fn files(
    State(app): State<App>,
    Extension(kind): Extension<FileKind>,
) -> Result<Json<Vec<NamedFile>>> {
    Ok(Json(app.coordinator.named_files(kind).await?))
}

async fn upload(
    State(app): State<App>,
    Path(name): Path<String>,
    Extension(kind): Extension<FileKind>,
    Extension(caller): Extension<Caller>,
    body: Body,
) -> Result<Json<NamedFile>> {
    let chunks = body.into_data_stream().map_err(Error::bad_request);
    let added = app.coordinator.add_named_file(&caller, kind, &name, chunks);
    added.await.map(Json)
}

async fn remove_file(
    State(app): State<App>,
    Path(name): Path<String>,
    Extension(kind): Extension<FileKind>,
    Posted(caller, _): Posted,
) -> Result<StatusCode> {
    app.coordinator
        .remove_named_file(&caller, kind, &name)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}
