//! The pages, and the layout that they share.

mod calculator;
mod diff;
mod game;
mod games;
mod index;
mod pager;
mod settings;
mod summary;
mod test;
mod workers;

use askama::Template;
use axum::Router;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::Html;
use axum::routing::get;

use crate::error::{Error, Result};
use crate::{App, guard};

/// The navigation: each section with its address and its name.
const SECTIONS: [(Section, &str, &str); 4] = [
    (Section::Tests, "/", "Tests"),
    (Section::Workers, "/workers", "Workers"),
    (Section::Contributors, "/contributors", "Contributors"),
    (Section::Calculator, "/calculator", "Calculator"),
];

pub fn routes() -> Router<App> {
    Router::new()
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
    Workers,
    Contributors,
    Calculator,
    Other,
}

/// What `layout.html` needs. Every page has one, in a field called `layout`.
pub struct Layout {
    section: Section,
    title: String,
}

impl Layout {
    pub fn new(section: Section, title: impl Into<String>) -> Self {
        let title = title.into();
        Self { section, title }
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
struct ServerUrl(String);

impl ServerUrl {
    fn command(&self, words: &str) -> String {
        format!("elomill {words} --server {} --token TOKEN", self.0)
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
