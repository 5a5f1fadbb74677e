//! Finding tests.

use elomill_arena::{Limit, Side};
use elomill_model::{FrozenSpec, Test};
use elomill_proto::{Invalid, Location, Program, TestId};
use sqlx::{QueryBuilder, Sqlite, SqliteConnection, query::Query};

use super::Store;
use super::test_rows::listed;
use crate::view::PageNumber;
use crate::{Error, Facets, Page, internal::TestFilter};

/// Further words of a search are ignored, which bounds its cost.
const MAX_WORDS: usize = 10;
const ORDER: &str = " ORDER BY rank DESC, ended_at DESC, id DESC";

/// What a list has of a series.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grouping {
    EachTest,
    /// Only the first of its tests that match.
    FirstOfSeries,
}

impl Store {
    /// The running tests, then those that wait, then those that ended last.
    pub async fn search(
        &self,
        filter: &TestFilter,
        grouping: Grouping,
        number: PageNumber,
    ) -> Result<Page<Test>, Error> {
        let mut db = self.readers.begin().await?;
        let mut list = matching("SELECT *", filter, grouping)?;
        list.push(ORDER)
            .push(" LIMIT ")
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
            let mut count = matching("SELECT count(*)", filter, grouping)?;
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
                 SELECT (SELECT min({column}) FROM tests WHERE {column} > value) FROM found WHERE value NOT NULL
             )
             SELECT value FROM found WHERE value NOT NULL ORDER BY value"
        ));
        // As bytes, so that a damaged name does not fail the list.
        let names: Vec<Vec<u8>> = query.build_query_scalar().fetch_all(&self.readers).await?;
        Ok(names.into_iter().flat_map(String::from_utf8).collect())
    }

    /// Makes the tests that an older release has stored searchable.
    pub(super) async fn fill_search_columns(&self) -> Result<(), Error> {
        let rows = sqlx::query("SELECT * FROM tests WHERE limits IS NULL")
            .fetch_all(&self.readers)
            .await?;
        if rows.is_empty() {
            return Ok(());
        }
        let mut db = self.begin().await?;
        for row in rows {
            let test = listed(&row)?;
            index(&mut db, test.id, &test.author, &test.frozen_spec()).await?;
        }
        Ok(db.commit().await?)
    }
}

/// Sets the columns in which searches look.
pub(super) async fn index(
    db: &mut SqliteConnection,
    id: TestId,
    author: &str,
    spec: &FrozenSpec,
) -> sqlx::Result<()> {
    let query = sqlx::query(
        "UPDATE tests SET keywords = ?, limits = ?, networks = ?, network_hashes = ? WHERE id = ?",
    );
    let query = columns(author, spec)
        .into_iter()
        .fold(query, Query::bind)
        .bind(id.0.cast_signed());
    query.execute(db).await.map(drop)
}

/// `keywords`, `limits`, `networks` and `network_hashes`. SQLite folds the case of ASCII alone, so it
/// is folded here.
pub(super) fn columns(author: &str, spec: &FrozenSpec) -> [String; 4] {
    let mut words = vec![
        spec.name.clone(),
        spec.engine.clone(),
        author.to_owned(),
        spec.frozen.notes.clone(),
    ];
    let (mut limits, mut networks, mut hashes) = (Vec::new(), Vec::new(), Vec::new());
    for side in Side::BOTH {
        let (origin, engine) = (spec.origins[side].clone(), &spec.setup.engines[side]);
        words.extend(
            [Some(origin.label), origin.commit, origin.subject]
                .into_iter()
                .flatten(),
        );
        limits.push(engine.limit.to_string());
        if let Program::Build(build) = &engine.program
            && let Some(network) = &build.network
        {
            networks.push(network.name().to_owned());
            if let Location::Blob(digest) = network.location() {
                hashes.push(digest.to_string());
            }
        }
    }
    networks.extend(
        spec.frozen
            .option_files
            .iter()
            .map(|it| it.name().to_owned()),
    );
    [words, limits, networks, hashes]
        .map(|lines| format!("\n{}\n", lines.join("\n")).to_lowercase())
}

fn matching(
    select: &'static str,
    filter: &TestFilter,
    grouping: Grouping,
) -> Result<QueryBuilder<Sqlite>, Invalid> {
    let mut query = QueryBuilder::new(select);
    conditions(query.push(" FROM tests AS shown WHERE "), filter)?;
    if grouping == Grouping::FirstOfSeries {
        query.push(
            " AND (series_id IS NULL OR id = (
                  SELECT id FROM tests INDEXED BY tests_by_series WHERE series_id = shown.series_id AND ",
        );
        conditions(&mut query, filter)?;
        query.push(ORDER).push(" LIMIT 1))");
    }
    Ok(query)
}

fn conditions(query: &mut QueryBuilder<Sqlite>, filter: &TestFilter) -> Result<(), Invalid> {
    query
        .push("deleted = ")
        .push_bind(filter.deleted.unwrap_or(false));
    let limit = filter.tc.as_deref().map(str::parse::<Limit>).transpose();
    let limit = limit.map_err(|error| Invalid::new("time control", error))?;
    for (before, value, after) in [
        (" AND engine = ", filter.engine.clone(), ""),
        (" AND author = ", filter.author.clone(), ""),
        (" AND state = ", filter.state.map(|it| it.to_string()), ""),
        (
            " AND instr(limits, ",
            limit.map(|it| format!("\n{it}\n").to_lowercase()),
            ")",
        ),
        (
            " AND created_at >= unixepoch(",
            filter.since.map(|it| it.to_string()),
            ")",
        ),
        (
            " AND created_at - 86400 < unixepoch(",
            filter.until.map(|it| it.to_string()),
            ")",
        ),
    ] {
        if let Some(value) = value {
            query.push(before).push_bind(value).push(after);
        }
    }
    for (condition, value) in [
        (" AND (approved OR ended_at NOT NULL) = ", filter.approved),
        (" AND (imported_number NOT NULL) = ", filter.imported),
    ] {
        if let Some(value) = value {
            query.push(condition).push_bind(value);
        }
    }
    if let Some(network) = &filter.network {
        let text = network.trim().to_lowercase();
        // A short text would be found inside most hashes, so those must start with it.
        query.push(" AND (instr(networks, ").push_bind(text.clone());
        query
            .push(") OR instr(network_hashes, ")
            .push_bind(format!("\n{text}"))
            .push("))");
    }
    let words = filter.words.as_deref().unwrap_or_default().to_lowercase();
    for word in words.split_whitespace().take(MAX_WORDS) {
        let id = word.parse().ok().map(|TestId(id)| id.cast_signed());
        query.push(" AND (instr(keywords, ").push_bind(word);
        query.push(") OR id = ").push_bind(id);
        query
            .push(" OR series_id IN (SELECT id FROM series WHERE id = ")
            .push_bind(id);
        query
            .push(" OR instr(lower(name || ' ' || notes), ")
            .push_bind(word)
            .push(")))");
    }
    Ok(())
}
