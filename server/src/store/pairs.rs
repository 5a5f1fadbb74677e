//! Pairs: their results, their moves and the evidence of their faults.

use std::collections::HashSet;

use elomill_proto::{TestId, WorkerId, decode_ending, encode_ending, v1};
use futures_util::TryStreamExt;
use prost::Message;
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::Store;
use super::codec::{Columns, StoredGames, present, unpack_games};
use super::write::{Values, with_rows};
use crate::board::{Entry, StoredPair};
use crate::tally::{GameScore, PairScore, Points};
use crate::{Error, Fault};

const FAULTS_SHOWN: u32 = 10;

impl Store {
    /// The counted pairs from the index `first` on, with their games unless those have expired.
    pub async fn counted_pairs(
        &self,
        test: TestId,
        first: u64,
        limit: u32,
    ) -> Result<Vec<(u64, Option<StoredGames>)>, Error> {
        let query = sqlx::query(
            "SELECT pair_index, games FROM pairs
             JOIN tests ON tests.id = test_id
             JOIN contributions USING (test_id, worker_id)
             LEFT JOIN moves USING (test_id, pair_index)
             WHERE test_id = ? AND pair_index >= ? AND arrival < horizon AND standing != 'excluded'
                 AND NOT is_repeat
             ORDER BY pair_index LIMIT ?",
        );
        let query = query
            .bind(test.0.cast_signed())
            .bind(i64::try_from(first).unwrap_or(i64::MAX));
        let pair = |row: &SqliteRow| {
            let games: Option<&[u8]> = row.try_get("games")?;
            Ok((
                row.try_get("pair_index")?,
                games.map(unpack_games).transpose()?,
            ))
        };
        query
            .bind(limit)
            .fetch_all(&self.readers)
            .await?
            .iter()
            .map(pair)
            .collect()
    }
}

/// Every stored pair of a test, in the order of arrival.
pub(super) async fn entries(db: &mut SqliteConnection, test: TestId) -> Result<Vec<Entry>, Error> {
    let query = sqlx::query("SELECT * FROM pairs WHERE test_id = ? ORDER BY arrival");
    let mut rows = query.bind(test.0.cast_signed()).fetch(db);
    let mut entries = Vec::new();
    while let Some(row) = rows.try_next().await? {
        let white = game_score(&row, "white_points", "white_ending")?;
        let black = game_score(&row, "black_points", "black_ending")?;
        entries.push(Entry {
            index: row.try_get("pair_index")?,
            worker: WorkerId(row.try_get("worker_id")?),
            score: PairScore([white, black]),
            is_repeat: row.try_get("is_repeat")?,
        });
    }
    Ok(entries)
}

pub(super) async fn generated_openings(
    db: &mut SqliteConnection,
    test: TestId,
) -> Result<HashSet<u64>, Error> {
    let query = sqlx::query_scalar("SELECT key FROM generated_openings WHERE test_id = ?");
    let keys = query.bind(test.0.cast_signed()).fetch(db);
    Ok(keys.map_ok(i64::cast_unsigned).try_collect().await?)
}

pub(super) fn game_score(row: &SqliteRow, points: &str, ending: &str) -> Result<GameScore, Error> {
    Ok(GameScore {
        points: Points::from_repr(row.try_get(points)?)
            .ok_or_else(|| Error::damaged("a result"))?,
        ending: decode_ending(row.try_get(ending)?).map_err(Error::damaged)?,
    })
}

pub(super) async fn latest_faults(
    db: &mut SqliteConnection,
    test: TestId,
) -> Result<Vec<Fault>, Error> {
    let query = sqlx::query(
        "SELECT faults.*, name FROM faults JOIN workers ON workers.id = worker_id
         WHERE test_id = ? ORDER BY arrival DESC, game DESC LIMIT ?",
    );
    let rows = query
        .bind(test.0.cast_signed())
        .bind(FAULTS_SHOWN)
        .fetch_all(db)
        .await?;
    let fault = |row: &SqliteRow| {
        let evidence = present(row.message::<v1::Evidence>("evidence"))?;
        Ok(Fault {
            pair: row.try_get("pair_index")?,
            worker: row.try_get("name")?,
            ending: decode_ending(row.try_get("ending")?).map_err(Error::damaged)?,
            evidence: evidence.try_into().map_err(Error::damaged)?,
        })
    };
    rows.iter().map(fault).collect()
}

pub(super) async fn write(db: &mut SqliteConnection, pairs: &[StoredPair]) -> sqlx::Result<()> {
    write_games(db, pairs).await?;
    write_generated_openings(db, pairs).await?;
    write_faults(db, pairs).await
}

async fn write_games(db: &mut SqliteConnection, pairs: &[StoredPair]) -> sqlx::Result<()> {
    let sql = [
        "INSERT INTO pairs (test_id, pair_index, arrival, worker_id,
             white_points, white_ending, black_points, black_ending, is_repeat)",
        "ON CONFLICT DO NOTHING",
    ];
    with_rows(db, sql, pairs.iter().collect(), |row, stored| {
        bind_place(row, stored);
        for game in stored.pair.score.0 {
            row.push_bind(game.points as u8)
                .push_bind(encode_ending(game.ending));
        }
        row.push_bind(stored.is_repeat);
    })
    .await?;

    let sql = [
        "INSERT INTO moves (test_id, pair_index, games)",
        "ON CONFLICT DO NOTHING",
    ];
    with_rows(db, sql, pairs.iter().collect(), |row, stored| {
        row.push_bind(stored.test.0.cast_signed())
            .push_bind(stored.index.cast_signed());
        row.push_bind(&stored.pair.moves);
    })
    .await
}

async fn write_generated_openings(
    db: &mut SqliteConnection,
    pairs: &[StoredPair],
) -> sqlx::Result<()> {
    let sql = [
        "INSERT INTO generated_openings (test_id, key)",
        "ON CONFLICT DO NOTHING",
    ];
    let keys = pairs.iter().flat_map(|stored| {
        stored
            .pair
            .openings
            .iter()
            .flatten()
            .map(|key| (stored.test, key))
    });
    with_rows(db, sql, keys.collect(), |row, (test, key)| {
        row.push_bind(test.0.cast_signed())
            .push_bind(key.cast_signed());
    })
    .await
}

async fn write_faults(db: &mut SqliteConnection, pairs: &[StoredPair]) -> sqlx::Result<()> {
    let sql = [
        "INSERT INTO faults (test_id, pair_index, arrival, worker_id, game, ending, evidence)",
        "ON CONFLICT DO NOTHING",
    ];
    let faults = pairs
        .iter()
        .flat_map(|stored| stored.pair.faults.iter().map(move |fault| (stored, fault)));
    with_rows(db, sql, faults.collect(), |row, (stored, fault)| {
        let (game, ending, evidence) = fault;
        bind_place(row, stored);
        row.push_bind(game).push_bind(encode_ending(*ending));
        row.push_bind(v1::Evidence::from(evidence.clone()).encode_to_vec());
    })
    .await
}

/// Binds `test_id, pair_index, arrival, worker_id`.
fn bind_place(row: &mut Values, stored: &StoredPair) {
    for number in [
        stored.test.0,
        stored.index,
        stored.arrival as u64,
        stored.worker.0,
    ] {
        row.push_bind(number.cast_signed());
    }
}
