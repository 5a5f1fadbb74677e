//! Elomill's live pages and JSON API.

use axum::Router;
use elomill_server::Coordinator;

/// The routes of the pages and the API.
pub fn router(coordinator: Coordinator) -> Router {
    Router::new().with_state(coordinator)
}
