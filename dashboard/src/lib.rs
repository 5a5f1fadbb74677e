//! Elomill's live pages and JSON API.
//!
//! Pages are rendered on the server from the templates in `templates/`, which escape all text.
//! The parts of them that change are sent again as server-sent events.

mod acts;
mod api;
mod assets;
mod calculator;
mod chart;
mod cookie;
mod cost;
mod diff;
mod download;
mod error;
mod fields;
mod form;
mod guard;
mod live;
mod pages;
mod query;
mod replay;
mod routes;
mod text;
mod upload;
mod viewer;

use std::collections::BTreeSet;

use axum::middleware::from_fn_with_state;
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
    routes()
        .into_router(&app)
        .fallback(async || error::Error::not_found("there is nothing at this address"))
        .layer(from_fn_with_state(app.clone(), guard::check_origin))
        .layer(from_fn_with_state(app.clone(), guard::check_host))
        .layer(middleware::from_fn(error::present))
        .layer(from_fn_with_state(app.clone(), viewer::identify))
        .layer(middleware::map_response(guard::add_security_headers))
        .with_state(app)
}

/// The pattern of each address that [`router`] serves, such as `/tests/{id}`.
pub fn paths() -> BTreeSet<String> {
    routes().paths().collect()
}

fn routes() -> routes::Routes {
    pages::routes()
        .nest(api::ROOT, api::routes())
        .merge(assets::routes())
}
