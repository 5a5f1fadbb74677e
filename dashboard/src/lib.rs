//! Elomill's live pages and JSON API.
//!
//! Pages are rendered on the server from the templates in `templates/`, which escape all text.
//! The parts of them that change are sent again as server-sent events.

mod access;
mod actions;
mod address;
mod api;
mod app;
mod assets;
mod calculator;
mod chart;
mod cookie;
mod cost;
mod diff;
mod download;
mod error;
mod error_response;
mod fields;
mod form;
mod layout;
mod live;
mod openapi;
mod pages;
#[doc(hidden)]
pub mod play;
mod query;
mod replay;
mod routes;
mod security;
mod server_url;
mod text;
mod upload;
mod viewer;

use std::collections::BTreeSet;

use axum::middleware::from_fn_with_state;
use axum::{Router, middleware};
use elomill_server::Coordinator;

/// The routes of the pages and the API.
pub fn router(coordinator: Coordinator) -> Router {
    let app = app::App::new(coordinator);
    routes()
        .into_router(&app)
        .fallback(pages::old_links::fallback)
        .layer(from_fn_with_state(app.clone(), security::check_origin))
        .layer(from_fn_with_state(app.clone(), security::check_host))
        .layer(middleware::from_fn(error_response::format_errors))
        .layer(from_fn_with_state(app.clone(), viewer::identify))
        .layer(middleware::map_response(security::add_security_headers))
        .with_state(app)
}

/// The pattern of each address that [`router`] serves, such as `/tests/{id}`.
pub fn paths() -> BTreeSet<String> {
    routes().paths().collect()
}

/// What `/api/v1/openapi.json` serves.
#[doc(hidden)]
pub fn api_description() -> &'static serde_json::Value {
    &api::DESCRIPTION
}

fn routes() -> routes::Routes {
    pages::routes()
        .nest(address::API_ROOT, api::routes())
        .merge(assets::routes())
}
