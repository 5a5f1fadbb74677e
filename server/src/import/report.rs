//! What an import tells its user.

use serde::Serialize;

/// What an import has added.
#[derive(Debug, Default, Serialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct ImportReport {
    pub tests: usize,
    /// Those of the new tests whose numbers were taken.
    pub renumbered: usize,
    /// The tests of an earlier import that have played on since.
    pub updated: usize,
    pub archives: usize,
    pub accounts: usize,
    pub engines: usize,
    pub books: usize,
    pub networks: usize,
    /// What was not imported, and why.
    pub left_out: Vec<String>,
}
