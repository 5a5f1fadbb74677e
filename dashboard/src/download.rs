//! A test's games, or their positions, as a file.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use elomill_arena::SampleFilter;
use elomill_proto::TestId;
use elomill_server::{Export, Format};
use futures_util::{StreamExt, stream};
use serde::Deserialize;

use crate::App;
use crate::error::Result;
use crate::query::Query;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DataQuery {
    format: Format,
    keep_checks: bool,
    keep_captures: bool,
    keep_mates: bool,
    max_score: Option<u32>,
    skip_plies: u32,
}

pub async fn pgn(State(app): State<App>, Path(id): Path<TestId>) -> Result<impl IntoResponse> {
    file(app, id, Export::of(Format::Pgn)).await
}

pub async fn export(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Query(query): Query<DataQuery>,
) -> Result<impl IntoResponse> {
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
    file(app, id, Export { format, filter }).await
}

/// Streams the counted games a page at a time, as fast as the client takes them.
async fn file(app: App, id: TestId, export: Export) -> Result<impl IntoResponse> {
    // Read before the reply begins, so that a missing test gets its status.
    let first = app.coordinator.export(id, export, 0).await?;
    let rest = stream::try_unfold(first.next_pair, move |next| {
        let coordinator = app.coordinator.clone();
        async move {
            let Some(next) = next else { return Ok(None) };
            let page = coordinator.export(id, export, next).await;
            page.map(|page| Some((page.data, page.next_pair)))
        }
    });
    let (kind, extension) = match export.format {
        Format::Pgn => ("application/x-chess-pgn", "pgn"),
        Format::Text => ("text/plain", "txt"),
        Format::Bullet => ("application/octet-stream", "bin"),
    };
    let file = format!("attachment; filename=\"elomill-{id}.{extension}\"");
    Ok((
        [(CONTENT_TYPE, kind)],
        [(CONTENT_DISPOSITION, file)],
        Body::from_stream(stream::iter([Ok(first.data)]).chain(rest)),
    ))
}
