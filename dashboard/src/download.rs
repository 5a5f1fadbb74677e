//! A test's games as a PGN file.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use elomill_proto::TestId;
use futures_util::{StreamExt, stream};

use crate::App;
use crate::error::Result;

/// Streams the counted games a page at a time, as fast as the client takes them.
pub async fn pgn(State(app): State<App>, Path(id): Path<TestId>) -> Result<impl IntoResponse> {
    // Read before the reply begins, so that a missing test gets its status.
    let first = app.coordinator.pgn_page(id, 0).await?;
    let rest = stream::try_unfold(first.next_pair, move |next| {
        let coordinator = app.coordinator.clone();
        async move {
            let Some(next) = next else { return Ok(None) };
            let page = coordinator.pgn_page(id, next).await;
            page.map(|page| Some((page.pgn, page.next_pair)))
        }
    });
    let file = format!("attachment; filename=\"elomill-{id}.pgn\"");
    Ok((
        [(CONTENT_TYPE, "application/x-chess-pgn")],
        [(CONTENT_DISPOSITION, file)],
        Body::from_stream(stream::iter([Ok(first.pgn)]).chain(rest)),
    ))
}
