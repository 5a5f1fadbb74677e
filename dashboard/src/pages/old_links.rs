//! The addresses that `OpenBench` had, which commit messages and chats still hold.

use axum::extract::{Path, State};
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
    routes
        .route("/index/", get(async || redirect("/")))
        .route("/user/{*rest}", get(user))
}

async fn test(State(app): State<App>, Path(rest): Path<String>) -> Result<Response> {
    let id = match rest.trim_end_matches('/') {
        "new" => return Ok(redirect("/tests/new")),
        number => match number.parse() {
            Ok(number) => app.coordinator.imported_as(number).await?,
            Err(_) => None,
        },
    };
    let id =
        id.ok_or_else(|| Error::not_found("no test of that number was imported from OpenBench"))?;
    Ok(redirect(&format!("/tests/{id}")))
}

async fn user(Path(rest): Path<String>) -> Response {
    redirect(&link("/", &[("author", rest.split('/').next())]))
}
