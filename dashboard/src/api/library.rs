//! Engines, books and networks.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use elomill_model::FileKind;
use elomill_server::internal::{ForgeReport, Preset};
use elomill_server::{Caller, Engine, NamedFile};
use futures_util::TryStreamExt;

use crate::access::{ADMINS, APPROVERS, DEVELOPERS, READERS};
use crate::actions::{ENGINE_CHANGE_FIELDS, ENGINE_FIELDS, FORGE_FIELDS};
use crate::app::App;
use crate::download::{self, BINARY};
use crate::error::{Error, Result};
use crate::fields::Posted;
use crate::openapi::{Endpoint, delete, get, patch, post, put};
use crate::query::{ForkQuery, Query};

pub fn endpoints() -> Vec<Endpoint> {
    let mut all = vec![
        get(READERS, "/engines", engines).summary("The registered engines"),
        post(ADMINS, "/engines", register_engine)
            .summary("Registers an engine whose repository answers")
            .fields(ENGINE_FIELDS),
        delete(ADMINS, "/engines/{name}", remove_engine)
            .summary("Forgets an engine, and keeps its tests"),
        patch(APPROVERS, "/engines/{name}", change_engine)
            .summary("Changes an engine's default network or its settings")
            .fields(ENGINE_CHANGE_FIELDS),
        get(DEVELOPERS, "/engines/{name}/branches", branches)
            .summary("The branches of an engine's repository, or of a fork"),
        get(DEVELOPERS, "/engines/{name}/presets", presets)
            .summary("The presets of an engine's main branch"),
        get(ADMINS, "/engines/{name}/forge", check_forge)
            .summary("Tries an engine's connection to its forge, and says what it lacks"),
        put(ADMINS, "/engines/{name}/forge", connect_forge)
            .summary("Connects an engine to its forge, or changes that connection, and tries it")
            .fields(FORGE_FIELDS),
        delete(ADMINS, "/engines/{name}/forge", disconnect_forge)
            .summary("Forgets the token and the secret. Running chains go on"),
        get(DEVELOPERS, "/networks/{name}", download::network)
            .summary("Downloads a network")
            .allowed("trusted developers, and any developer if it is a default or their own")
            .downloads(&[BINARY]),
    ];
    all.extend(file_endpoints(FileKind::Book));
    all.extend(file_endpoints(FileKind::Network));
    all
}

fn file_endpoints(kind: FileKind) -> [Endpoint; 3] {
    let (list, one) = (format!("/{kind}s"), format!("/{kind}s/{{name}}"));
    let endpoints = [
        get(READERS, &list, files).summary(format!("The uploaded {kind}s, newest first")),
        put(DEVELOPERS, &one, upload).summary(format!("Uploads a {kind} under a new name")),
        delete(DEVELOPERS, &one, remove_file)
            .summary(format!("Frees a {kind}'s name. Its tests keep it"))
            .allowed("its uploader, and admins"),
    ];
    endpoints.map(|endpoint| endpoint.extension(kind))
}

async fn engines(State(app): State<App>) -> Result<Json<Vec<Engine>>> {
    Ok(Json(app.coordinator.engines().await?))
}

async fn register_engine(
    State(app): State<App>,
    Posted(caller, fields): Posted,
) -> Result<Json<Engine>> {
    let actions = app.actions(&caller, &fields);
    Ok(Json(actions.register_engine().await?))
}

async fn remove_engine(
    State(app): State<App>,
    Path(name): Path<String>,
    Posted(caller, _): Posted,
) -> Result<StatusCode> {
    app.coordinator.remove_engine(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn change_engine(
    State(app): State<App>,
    Path(name): Path<String>,
    Posted(caller, fields): Posted,
) -> Result<Json<Engine>> {
    app.actions(&caller, &fields)
        .change_engine(&name)
        .await
        .map(Json)
}

async fn check_forge(
    State(app): State<App>,
    Path(name): Path<String>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<ForgeReport>> {
    Ok(Json(app.coordinator.check_forge(&caller, &name).await?))
}

async fn connect_forge(
    State(app): State<App>,
    Path(name): Path<String>,
    Posted(caller, fields): Posted,
) -> Result<Json<ForgeReport>> {
    app.actions(&caller, &fields).connect_forge(&name).await?;
    Ok(Json(app.coordinator.check_forge(&caller, &name).await?))
}

async fn disconnect_forge(
    State(app): State<App>,
    Path(name): Path<String>,
    Posted(caller, _): Posted,
) -> Result<StatusCode> {
    app.coordinator.disconnect_forge(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn branches(
    State(app): State<App>,
    Path(name): Path<String>,
    Query(ForkQuery { fork }): Query<ForkQuery>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Vec<String>>> {
    Ok(Json(match fork {
        Some(fork) => {
            app.coordinator
                .branches_of_fork(&caller, &name, fork.trim())
                .await?
        }
        None => app.coordinator.branches(&caller, &name).await?,
    }))
}

async fn presets(
    State(app): State<App>,
    Path(name): Path<String>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Vec<Preset>>> {
    Ok(Json(app.coordinator.presets(&caller, &name).await?))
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
