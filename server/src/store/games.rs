//! Listing a test's pairs, and reading one of them.

use elomill_arena::{Ending, Side};
use elomill_proto::{TestId, encode_ending};
use sqlx::{QueryBuilder, Row, sqlite::SqliteRow};

use super::Store;
use super::codec::{StoredGames, unpack_games};
use super::pairs::game_score;
use crate::tally::{GameScore, Points};
use crate::{Error, GameSummary, PairFilter, PairSummary};

impl Store {
    /// The pairs that pass the filter, from the index `first` on.
    pub async fn pair_summaries(
        &self,
        test: TestId,
        filter: PairFilter,
        first: u64,
        limit: u32,
    ) -> Result<Vec<PairSummary>, Error> {
        let test = test.0.cast_signed();
        let mut query = QueryBuilder::new(
            "SELECT pairs.*, workers.name,
                 arrival < horizon AND standing IS NOT 'excluded' AND NOT is_repeat AS counted
             FROM pairs
             CROSS JOIN tests ON tests.id = test_id
             CROSS JOIN workers ON workers.id = worker_id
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
        let rows = query.build().fetch_all(&self.readers).await?;
        rows.iter().map(summary).collect()
    }

    /// The games of a pair, if their moves are kept.
    pub async fn games(&self, test: TestId, pair: u64) -> Result<Option<StoredGames>, Error> {
        let packed: Option<Vec<u8>> =
            sqlx::query_scalar("SELECT games FROM moves WHERE test_id = ? AND pair_index = ?")
                .bind(test.0.cast_signed())
                .bind(pair.cast_signed())
                .fetch_optional(&self.readers)
                .await?;
        packed.as_deref().map(unpack_games).transpose()
    }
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

fn summary(row: &SqliteRow) -> Result<PairSummary, Error> {
    let games = [
        game_score(row, "white_points", "white_ending")?,
        game_score(row, "black_points", "black_ending")?,
    ];
    Ok(PairSummary {
        pair: row.try_get("pair_index")?,
        worker: row.try_get("name")?,
        counted: row.try_get("counted")?,
        games: games.map(|GameScore { points, ending }| GameSummary {
            winner: match points {
                Points::Win => Some(Side::Dev),
                Points::Draw => None,
                Points::Loss => Some(Side::Base),
            },
            ending,
        }),
    })
}
