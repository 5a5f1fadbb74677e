//! What all pages share: the layout with its navigation, rendering and redirects.

use askama::Template;
use axum::response::{Html, IntoResponse, Redirect, Response};

use crate::error::{Error, Result};
use crate::viewer::Viewer;

/// The navigation: each section with its address and its name.
const SECTIONS: [(Section, &str, &str); 6] = [
    (Section::Tests, "/", "Tests"),
    (Section::Series, "/series", "Series"),
    (Section::Workers, "/workers", "Workers"),
    (Section::Contributors, "/contributors", "Contributors"),
    (Section::Library, "/engines", "Library"),
    (Section::Calculator, "/calculator", "Calculator"),
];

/// Where in the navigation a page belongs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Tests,
    Series,
    Workers,
    Contributors,
    Library,
    Calculator,
    Approvals,
    Other,
}

/// What `layout.html` needs. Every page has one, in a field called `layout`.
pub struct Layout {
    pub section: Section,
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
pub enum Tab {
    Result,
    Games,
    Diff,
}

pub fn render(page: &impl Template) -> Result<Html<String>> {
    page.render().map(Html).map_err(Error::internal)
}

/// The answer to a form that succeeded. After a 303, reloading does not send the form again.
pub fn redirect(path: &str) -> Response {
    Redirect::to(path).into_response()
}
