//! The addresses that `OpenBench` had, which commit messages and chats still hold.

use axum::extract::{Path, State};
use axum::http::Uri;
use axum::response::Response;
use axum::routing::get;

use crate::app::App;
use crate::error::{Error, Result};
use crate::layout::redirect;
use crate::query::link;
use crate::routes::Routes;

pub fn routes() -> Routes {
    let add = |routes: Routes, kind| routes.route(&format!("/{kind}/{{*rest}}"), get(test));
    let routes = ["test", "tune", "datagen", "viewTest"]
        .into_iter()
        .fold(Routes::default(), add);
    routes.route("/user/{*rest}", get(user))
}

/// Answers an address that no route has, which may be that of one of `OpenBench`'s lists.
pub async fn fallback(uri: Uri) -> Result<Response> {
    let first = uri
        .path()
        .trim_start_matches('/')
        .split_once('/')
        .map(|(first, _)| first);
    Ok(redirect(match first {
        Some("index" | "search") => "/",
        Some("greens") => "/?state=passed",
        Some("newTest") => "/tests/new",
        Some("machines") => "/workers",
        Some("users") => "/contributors",
        Some("networks") => "/networks",
        Some("login") => "/login",
        _ => return Err(Error::not_found("there is nothing at this address")),
    }))
}

async fn test(State(app): State<App>, Path(rest): Path<String>) -> Result<Response> {
    let id = match rest.trim_end_matches('/') {
        "new" => return Ok(redirect("/tests/new")),
        number => match number.parse() {
            Ok(number) => app.coordinator.imported_as(number).await?,
            Err(_) => None,
        },
    };
    let id = id.ok_or_else(|| {
        Error::not_found(
            "no test here had that number in OpenBench; it was not imported, or has been purged",
        )
    })?;
    Ok(redirect(&format!("/tests/{id}")))
}

async fn user(Path(rest): Path<String>) -> Response {
    redirect(&link("/", &[("author", rest.split('/').next())]))
}
