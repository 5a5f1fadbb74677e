//! Who did what.

use askama::Template;
use axum::Extension;
use axum::extract::State;
use axum::response::Html;
use elomill_server::{AuditEntry, Caller};

use crate::app::App;
use crate::error::Result;
use crate::layout::{Layout, Section, render};
use crate::query::{LogQuery, Query};
use crate::text::FormatText;

#[derive(Template)]
#[template(path = "people/audit_log.html")]
struct AuditLogPage {
    layout: Layout,
    entries: Vec<AuditEntry>,
    is_newest: bool,
    /// The last entry that is shown, if there are older ones.
    older_than: Option<i64>,
}

pub async fn page(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Query(query): Query<LogQuery>,
) -> Result<Html<String>> {
    let entries = app
        .coordinator
        .audit_log(&caller, query.before, LogQuery::SIZE + 1);
    let mut entries = entries.await?;
    let has_more = entries.len() > LogQuery::SIZE as usize;
    entries.truncate(LogQuery::SIZE as usize);
    render(&AuditLogPage {
        layout: Layout::new(Section::Other, "Audit log"),
        is_newest: query.before.is_none(),
        older_than: entries.last().filter(|_| has_more).map(|entry| entry.id),
        entries,
    })
}
