//! Finding tests.

use elomill_model::Test;
use elomill_proto::TestId;
use sqlx::{QueryBuilder, Sqlite};

use super::Store;
use super::test_rows::listed;
use crate::scheduler::SubmittedTest;
use crate::view::PageNumber;
use crate::{Error, Facets, Page, internal::TestFilter};

/// Further words of a search are ignored, which bounds its cost.
const MAX_WORDS: usize = 10;

impl Store {
    /// The running tests, then those that wait, then those that ended last.
    pub async fn search(
        &self,
        filter: &TestFilter,
        number: PageNumber,
    ) -> Result<Page<Test>, Error> {
        let mut db = self.readers.begin().await?;
        let mut list = matching("SELECT *", filter);
        list.push(" ORDER BY rank DESC, ended_at DESC, id DESC LIMIT ")
            .push_bind(PageNumber::SIZE)
            .push(" OFFSET ")
            .push_bind(number.offset());
        let rows = list.build().fetch_all(&mut *db).await?;

        // A page that is not full tells the total, which spares a search a second pass.
        let is_last =
            rows.len() < PageNumber::SIZE as usize && (number.offset() == 0 || !rows.is_empty());
        let total = if is_last {
            u64::from(number.offset()) + rows.len() as u64
        } else {
            let mut count = matching("SELECT count(*)", filter);
            count.build_query_scalar().fetch_one(&mut *db).await?
        };
        Ok(number.page(rows.iter().map(listed).collect::<Result<_, _>>()?, total))
    }

    pub async fn facets(&self) -> Result<Facets, Error> {
        Ok(Facets {
            engines: self.distinct("engine").await?,
            authors: self.distinct("author").await?,
        })
    }

    /// Does one index look-up for each value, where `DISTINCT` would visit every test.
    async fn distinct(&self, column: &'static str) -> sqlx::Result<Vec<String>> {
        let mut query = QueryBuilder::new(format!(
            "WITH RECURSIVE found (value) AS (
                 SELECT min({column}) FROM tests
                 UNION ALL
                 SELECT (SELECT min({column}) FROM tests WHERE {column} > value)
                 FROM found WHERE value NOT NULL
             ) SELECT value FROM found WHERE value NOT NULL ORDER BY value"
        ));
        // As bytes, so that a damaged name does not fail the list.
        let names: Vec<Vec<u8>> = query.build_query_scalar().fetch_all(&self.readers).await?;
        Ok(names.into_iter().flat_map(String::from_utf8).collect())
    }
}

/// The text in which a search looks. SQLite folds the case of ASCII alone, so it is folded here.
pub(super) fn keywords(test: &SubmittedTest) -> String {
    let spec = &test.spec;
    let mut parts = vec![spec.name.as_str(), &spec.engine, &test.author];
    for origin in [&spec.origins.dev, &spec.origins.base] {
        parts.push(&origin.label);
        parts.extend(origin.commit.as_deref());
        parts.extend(origin.subject.as_deref());
    }
    parts.join("\n").to_lowercase()
}

fn matching(select: &'static str, filter: &TestFilter) -> QueryBuilder<Sqlite> {
    let mut query = QueryBuilder::new(select);
    query.push(" FROM tests");
    // With no WHERE at all, SQLite counts an index page by page and not row by row.
    if *filter != TestFilter::default() {
        query.push(" WHERE true");
    }
    for (condition, value) in [
        (" AND engine = ", filter.engine.as_deref()),
        (" AND author = ", filter.author.as_deref()),
        (" AND state = ", filter.state.map(<&str>::from)),
    ] {
        if let Some(value) = value {
            query.push(condition).push_bind(value);
        }
    }
    let words = filter.words.as_deref().unwrap_or_default().to_lowercase();
    for word in words.split_whitespace().take(MAX_WORDS) {
        let id = word.parse().ok().map(|TestId(id)| id.cast_signed());
        query.push(" AND (instr(keywords, ").push_bind(word);
        query.push(") OR id = ").push_bind(id).push(")");
    }
    query
}
