//! The links between the pages of a list.

use askama::Template;
use askama::filters::HtmlSafe;
use elomill_server::Page;

use crate::query::page_link;
use crate::text::FormatCount;

#[derive(Template)]
#[template(path = "parts/pager.html")]
pub struct Pager {
    page: u64,
    pages: u64,
    previous: Option<String>,
    next: Option<String>,
}

impl HtmlSafe for Pager {}

impl Pager {
    /// For one page of the list at the address `list`.
    pub fn new<T>(list: &str, shown: &Page<T>) -> Self {
        let (page, pages) = (u64::from(shown.page.get()), shown.pages);
        Self {
            page,
            pages,
            previous: (page > 1).then(|| page_link(list, pages.min(page - 1))),
            next: (page < pages).then(|| page_link(list, page + 1)),
        }
    }
}
