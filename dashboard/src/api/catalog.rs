//! Engines, books and networks.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{delete, get, post, put};
use axum::{Extension, Json};
use elomill_model::FileKind;
use elomill_server::{Caller, Engine, NamedFile};
use futures_util::TryStreamExt;

use crate::App;
use crate::error::{Error, Result};
use crate::fields::Posted;
use crate::routes::{ADMINS, DEVELOPERS, Routes};

pub fn routes() -> Routes {
    Routes::default()
        .route("/engines", get(engines))
        .route_for(ADMINS, "/engines", post(register_engine))
        .route_for(ADMINS, "/engines/{name}", delete(remove_engine))
        .route_for(DEVELOPERS, "/engines/{name}/branches", get(branches))
        .nest("/books", shelf_routes(FileKind::Book))
        .nest("/networks", shelf_routes(FileKind::Network))
}

fn shelf_routes(shelf: FileKind) -> Routes {
    let changes = put(upload).delete(remove_file);
    Routes::default()
        .route("", get(files).route_layer(Extension(shelf)))
        .route_for(DEVELOPERS, "/{name}", changes.route_layer(Extension(shelf)))
}

async fn engines(State(app): State<App>) -> Result<Json<Vec<Engine>>> {
    Ok(Json(app.coordinator.engines().await?))
}

async fn register_engine(
    State(app): State<App>,
    Posted(caller, fields): Posted,
) -> Result<Json<Engine>> {
    app.act(&caller, &fields).register_engine().await.map(Json)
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
    Extension(shelf): Extension<FileKind>,
) -> Result<Json<Vec<NamedFile>>> {
    Ok(Json(app.coordinator.named_files(shelf).await?))
}

async fn upload(
    State(app): State<App>,
    Path(name): Path<String>,
    Extension(shelf): Extension<FileKind>,
    Extension(caller): Extension<Caller>,
    body: Body,
) -> Result<Json<NamedFile>> {
    let chunks = body.into_data_stream().map_err(Error::bad_request);
    let added = app
        .coordinator
        .add_named_file(&caller, shelf, &name, chunks);
    added.await.map(Json)
}

async fn remove_file(
    State(app): State<App>,
    Path(name): Path<String>,
    Extension(shelf): Extension<FileKind>,
    Posted(caller, _): Posted,
) -> Result<StatusCode> {
    app.coordinator
        .remove_named_file(&caller, shelf, &name)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}
