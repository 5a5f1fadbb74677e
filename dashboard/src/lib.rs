//! Elomill's live pages and JSON API.
//!
//! Pages are rendered on the server from the templates in `templates/`, which escape all text.
//! The parts of them that change are sent again as server-sent events.

mod api;
mod assets;
mod calculator;
mod chart;
mod diff;
mod download;
mod error;
mod guard;
mod live;
mod pages;
mod query;
mod replay;
mod text;

use axum::{Router, middleware};
use elomill_server::Coordinator;

/// What every handler has at hand.
#[derive(Clone)]
struct App {
    coordinator: Coordinator,
    feeds: live::Feeds,
    diffs: diff::Diffs,
}

/// The routes of the pages and the API.
pub fn router(coordinator: Coordinator) -> Router {
    let app = App {
        coordinator,
        feeds: live::Feeds::default(),
        diffs: diff::Diffs::default(),
    };
    Router::new()
        .merge(pages::routes())
        .nest(api::ROOT, api::routes())
        // The routes above show the coordinator's data. Those below are open to anyone.
        .route_layer(middleware::from_fn_with_state(
            app.clone(),
            guard::check_reader,
        ))
        .merge(assets::routes())
        .fallback(async || error::Error::not_found("there is nothing at this address"))
        .layer(middleware::from_fn_with_state(
            app.clone(),
            guard::check_host,
        ))
        .layer(middleware::from_fn(error::present))
        .layer(middleware::map_response(guard::add_security_headers))
        .with_state(app)
}
