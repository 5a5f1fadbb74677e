//! Listing a test's pairs, and reading one of them.

use elomill_arena::Ending;
use elomill_proto::{TestId, encode_ending};
use futures_util::TryStreamExt;
use sqlx::{QueryBuilder, Row, Sqlite, pool::PoolConnection, sqlite::SqliteRow};

use super::moves::{self, StoredGames, summaries};
use super::{Store, pairs};
use crate::{Error, PairFilter, PairSummary};

pub(crate) struct GameReader(PoolConnection<Sqlite>);

impl GameReader {
    /// The games of a pair, if their moves are kept.
    pub async fn games(
        &mut self,
        test: TestId,
        pair: &PairSummary,
    ) -> Result<Option<StoredGames>, Error> {
        moves::read(&mut self.0, test, pair.pair, pair.games).await
    }
}

impl Store {
    /// The pairs that pass the filter, from the index `first` on. Each comes with its index, or if
    /// it is damaged with the lowest that it can have.
    pub async fn pair_summaries(
        &self,
        id: TestId,
        filter: PairFilter,
        first: u64,
        limit: u32,
    ) -> Result<Vec<(u64, Result<PairSummary, Error>)>, Error> {
        let (mut found, mut next) = (Vec::new(), first);
        while let Some(left @ 1..) = u64::from(limit).checked_sub(found.len() as u64) {
            let mut query = select(id, filter, next, left.cast_signed());
            let mut rows = query.build().fetch(&self.readers);
            let error = loop {
                let pair = match rows.try_next().await.map_err(Error::from) {
                    Ok(Some(row)) => summary(id, &row),
                    Ok(None) => return Ok(found),
                    Err(error @ Error::Damaged(_)) => break error,
                    Err(error) => return Err(error),
                };
                let index = pair.as_ref().map_or(next, |pair| pair.pair.max(next));
                found.push((index, pair.map_err(Error::in_test(id))));
                next = index.saturating_add(1);
            };
            drop(rows);
            // SQLite stops at a row that it cannot parse. The `moves` table shows which pair that
            // is.
            let sql = "SELECT min(pair_index) FROM moves WHERE test_id = ? AND pair_index >= ?";
            let query = sqlx::query_scalar(sql)
                .bind(id.0.cast_signed())
                .bind(next.cast_signed());
            let lost: Option<u64> = query.fetch_one(&self.readers).await?;
            let (Some(index), PairFilter::All) = (lost, filter) else {
                found.push((next, Err(Error::in_test(id)(error))));
                break;
            };
            found.push((index, Err(Error::in_pair(id, index)(error))));
            next = index + 1;
        }
        Ok(found)
    }

    /// It holds one of the few connections, so the store must not be asked anything else meanwhile.
    pub async fn game_reader(&self) -> Result<GameReader, Error> {
        Ok(GameReader(self.readers.acquire().await?))
    }

    /// Fails if a result of the test's pairs is damaged or missing.
    pub async fn check_results(&self, test: TestId) -> Result<(), Error> {
        let mut db = self.readers.begin().await?;
        let outcome = pairs::check_each(&mut db, test, &mut |_, _| {}).await;
        outcome.map_err(Error::in_test(test))
    }
}

fn select(id: TestId, filter: PairFilter, first: u64, limit: i64) -> QueryBuilder<Sqlite> {
    let test = id.0.cast_signed();
    let mut query = QueryBuilder::new(
        "SELECT pairs.*, workers.name,
             is_tallied AND standing IS NOT 'excluded' AS counted
         FROM tallied_pairs AS pairs
         LEFT JOIN workers ON workers.id = worker_id
         LEFT JOIN contributions USING (test_id, worker_id)
         WHERE test_id = ",
    );
    query.push_bind(test).push(" AND pair_index >= ");
    query.push_bind(i64::try_from(first).unwrap_or(i64::MAX));
    match Condition::from(filter) {
        Condition::Points(sql) => query.push(sql),
        // Faults are rare, so their own table finds them without a pass over the pairs.
        Condition::Fault(ending) => query
            .push(" AND pair_index IN (SELECT pair_index FROM faults WHERE test_id = ")
            .push_bind(test)
            .push(" AND ending = ")
            .push_bind(encode_ending(ending))
            .push(")"),
    };
    query.push(" ORDER BY pair_index LIMIT ").push_bind(limit);
    query
}

enum Condition {
    Points(&'static str),
    Fault(Ending),
}

impl From<PairFilter> for Condition {
    fn from(filter: PairFilter) -> Self {
        match filter {
            PairFilter::All => Self::Points(""),
            PairFilter::Decisive => Self::Points(" AND white_points + black_points != 2"),
            PairFilter::Won => Self::Points(" AND white_points + black_points > 2"),
            PairFilter::Lost => Self::Points(" AND white_points + black_points < 2"),
            PairFilter::Crash => Self::Fault(Ending::Crash),
            PairFilter::TimeLoss => Self::Fault(Ending::TimeLoss),
            PairFilter::Stall => Self::Fault(Ending::Stall),
            PairFilter::IllegalMove => Self::Fault(Ending::IllegalMove),
        }
    }
}

fn summary(test: TestId, row: &SqliteRow) -> Result<PairSummary, Error> {
    let entry = pairs::entry(test, row)?;
    Ok(PairSummary {
        pair: entry.index,
        worker: row.try_get("name")?,
        counted: row.try_get("counted")?,
        games: summaries(entry.score),
        time_scale: entry.time_scale,
    })
}
