//! A test's games, their positions or a network, as a file.

use axum::Extension;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use elomill_arena::SampleFilter;
use elomill_proto::TestId;
use elomill_server::{
    Caller, Coordinator, Error,
    internal::{Export, Format},
};
use futures_util::{FutureExt, StreamExt, future::OptionFuture, stream};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::app::App;
use crate::error::Result;
use crate::query::Query;

pub const PGN: &str = "application/x-chess-pgn";
pub const TEXT: &str = "text/plain";
pub const BINARY: &str = "application/octet-stream";

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DataQuery {
    /// By default, text.
    format: Format,
    /// Keep positions in check.
    keep_checks: bool,
    /// Keep positions before a capture or a promotion.
    keep_captures: bool,
    /// Keep positions with a mate score.
    keep_mates: bool,
    /// Drop scores beyond this many centipawns.
    max_score: Option<u32>,
    /// Drop this many positions from the start of each game.
    skip_plies: u32,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DamageQuery {
    /// Leave out damaged pairs, at which the download otherwise fails.
    skip_damaged: bool,
}

pub async fn pgn(State(app): State<App>, Path(id): Path<TestId>) -> Result<Response> {
    file(app, id, Export::of(Format::Pgn), false).await
}

pub async fn export(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Query(query): Query<DataQuery>,
    Query(DamageQuery { skip_damaged }): Query<DamageQuery>,
) -> Result<Response> {
    let DataQuery {
        format,
        keep_checks,
        keep_captures,
        keep_mates,
        max_score,
        skip_plies,
    } = query;
    let filter = SampleFilter {
        keep_checks,
        keep_captures,
        keep_mates,
        max_score,
        skip_plies,
    };
    file(app, id, Export { format, filter }, skip_damaged).await
}

pub async fn network(
    State(app): State<App>,
    Path(name): Path<String>,
    Extension(caller): Extension<Caller>,
) -> Result<Response> {
    let (file, chunks) = app.coordinator.download_network(&caller, &name).await?;
    // A name in the library has no character that would need quoting.
    let headers = [
        (CONTENT_TYPE, BINARY.to_owned()),
        (CONTENT_LENGTH, file.bytes.to_string()),
        (
            CONTENT_DISPOSITION,
            format!("attachment; filename=\"{}\"", file.name),
        ),
    ];
    Ok((headers, Body::from_stream(chunks)).into_response())
}

/// Streams the counted games a page at a time, as fast as the client takes them.
async fn file(app: App, id: TestId, export: Export, skip_damaged: bool) -> Result<Response> {
    let read = move |first| page(app.coordinator.clone(), id, export, first, skip_damaged);
    // The status cannot change once the body has begun, so a missing test must fail here.
    let (first, next) = read(0).await?;
    let rest = stream::try_unfold(next, move |next| {
        OptionFuture::from(next.map(&read)).map(Option::transpose)
    });
    let (kind, extension) = match export.format {
        Format::Pgn => (PGN, "pgn"),
        Format::Text => (TEXT, "txt"),
        Format::Bullet => (BINARY, "bin"),
        Format::Viriformat => (BINARY, "vf"),
        Format::Binpack => (BINARY, "binpack"),
    };
    let file = format!("attachment; filename=\"elomill-{id}.{extension}\"");
    let body = Body::from_stream(stream::iter([Ok(first)]).chain(rest));
    Ok(([(CONTENT_TYPE, kind)], [(CONTENT_DISPOSITION, file)], body).into_response())
}

/// A page's bytes, and where the next one starts. PGN names a damaged pair in a line of its own.
/// The other formats have no room for that, so they fail unless the client has asked to skip it.
async fn page(
    coordinator: Coordinator,
    id: TestId,
    export: Export,
    first: u64,
    skip_damaged: bool,
) -> Result<(Vec<u8>, Option<u64>), Error> {
    let mut page = coordinator.export_undamaged(id, export, first).await?;
    for what in page.damage {
        tracing::warn!(what, "a download lacks damaged games");
        if export.format == Format::Pgn {
            let line = format!("% This file is incomplete. Damaged: {what}\n\n");
            page.data.extend(line.into_bytes());
        } else if !skip_damaged {
            let advice = "add skip_damaged=true to the query for all other games";
            return Err(Error::Damaged(format!("{what}; {advice}")));
        }
    }
    Ok((page.data, page.next_pair))
}
