//! The pages, and the layout that they share.

mod account;
mod actions;
mod admin;
mod calculator;
mod diff;
mod door;
mod engines;
mod files;
mod game;
mod games;
mod index;
mod new_test;
mod pager;
mod series;
mod settings;
mod summary;
mod test;
mod tokens;
mod tune;
mod workers;

use askama::Template;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;

use crate::error::{Error, Result};
use crate::routes::Routes;
use crate::viewer::Viewer;
use crate::{App, guard};

/// The navigation: each section with its address and its name.
const SECTIONS: [(Section, &str, &str); 6] = [
    (Section::Tests, "/", "Tests"),
    (Section::Series, "/series", "Series"),
    (Section::Workers, "/workers", "Workers"),
    (Section::Contributors, "/contributors", "Contributors"),
    (Section::Library, "/engines", "Library"),
    (Section::Calculator, "/calculator", "Calculator"),
];

pub fn routes() -> Routes {
    Routes::default()
        .merge(door::routes())
        .merge(account::routes())
        .merge(tokens::routes())
        .nest("/admin", admin::routes())
        .merge(engines::routes())
        .merge(files::routes())
        .merge(new_test::routes())
        .merge(actions::routes())
        .merge(series::routes())
        .route("/", get(index::page))
        .route("/live/tests", get(index::feed))
        .route("/tests/{id}", get(test::page))
        .route("/live/tests/{id}", get(test::feed))
        .route("/tests/{id}/diff", get(diff::page))
        .route("/tests/{id}/games", get(games::page))
        .route("/tests/{id}/games/{round}", get(game::page))
        .route("/workers", get(workers::page))
        .route("/live/workers", get(workers::feed))
        .route("/contributors", get(workers::contributors))
        .route("/calculator", get(calculator::page))
}

/// Where in the navigation a page belongs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Tests,
    Series,
    Workers,
    Contributors,
    Library,
    Calculator,
    Other,
}

/// What `layout.html` needs. Every page has one, in a field called `layout`.
pub struct Layout {
    section: Section,
    title: String,
    pub viewer: Viewer,
}

impl Layout {
    pub fn new(section: Section, title: impl Into<String>) -> Self {
        let (title, viewer) = (title.into(), Viewer::current());
        Self {
            section,
            title,
            viewer,
        }
    }

    /// Each link's address and name, and whether it is the page's own section.
    pub fn navigation(&self) -> [(&str, &str, bool); SECTIONS.len()] {
        SECTIONS.map(|(section, address, name)| (address, name, section == self.section))
    }

    pub fn title(&self) -> &str {
        &self.title
    }
}

/// The tabs of a test's pages.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Result,
    Games,
    Diff,
}

/// The coordinator's address as the browser knows it, for commands that people copy.
pub struct ServerUrl(String);

impl ServerUrl {
    /// The whole address of `path`.
    pub fn of(&self, path: &str) -> String {
        format!("{}{path}", self.0)
    }

    fn command(&self, words: &str) -> String {
        self.command_with(words, "TOKEN")
    }

    fn command_with(&self, words: &str, token: &str) -> String {
        format!("elomill {words} --server {} --token {token}", self.0)
    }
}

impl FromRequestParts<App> for ServerUrl {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self> {
        let site = app.coordinator.site();
        if let Some(url) = &site.public_url {
            return Ok(Self(url.to_string()));
        }
        // It goes into a shell, so it must hold nothing that a shell acts on.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
        let host = guard::authority(&request.uri, &request.headers)
            .map(|host| host.to_string())
            .filter(|host| host.chars().all(is_plain))
            .unwrap_or_else(|| app.coordinator.address().to_string());
        Ok(Self(format!("{}://{host}", site.scheme())))
    }
}

pub fn render(page: &impl Template) -> Result<Html<String>> {
    page.render().map(Html).map_err(Error::internal)
}

/// Sends the browser on after a form, so that reloading does not send the form again.
fn see(path: &str) -> Response {
    Redirect::to(path).into_response()
}
