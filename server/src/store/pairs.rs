//! Pairs: their results, their moves and the evidence of their faults.

use std::collections::{HashMap, HashSet};

use elomill_model::{Fault, GameScore, PairScore, Points, Standing, Tally, TimeScale};
use elomill_proto::{TestId, WorkerId, decode_ending, encode_ending, v1};
use futures_util::{TryStreamExt, future::BoxFuture};
use prost::Message;
use rangemap::RangeSet;
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::bulk::{Values, with_rows};
use super::codec::{Columns, checksum, present, verify};
use super::{moves, workers};
use crate::Error;
use crate::scheduler::{PairResult, StoredPair};

const FAULTS_SHOWN: u32 = 10;

/// Every stored pair of a test, in the order of arrival. It fails if a result is damaged, so
/// that no such result is ever counted again.
pub(super) async fn entries(
    db: &mut SqliteConnection,
    test: TestId,
) -> Result<Vec<PairResult>, Error> {
    let mut entries = Vec::new();
    check_each(db, test, &mut |arrival, entry| {
        entries.push((arrival, entry));
    })
    .await?;
    entries.sort_unstable_by_key(|&(arrival, _)| arrival);
    Ok(entries.into_iter().map(|(_, entry)| entry).collect())
}

/// Hands each pair to `take` with its place in the order of arrival, and checks that they add up.
/// Boxed, so that it is compiled and optimised in this crate.
pub(super) fn check_each<'a>(
    db: &'a mut SqliteConnection,
    test: TestId,
    take: &'a mut Taker,
) -> BoxFuture<'a, Result<(), Error>> {
    Box::pin(read_each(db, test, take))
}

type Taker<'a> = dyn FnMut(u64, PairResult) + Send + 'a;

async fn read_each(
    db: &mut SqliteConnection,
    test: TestId,
    take: &mut Taker<'_>,
) -> Result<(), Error> {
    let contributions: HashMap<_, _> = workers::contributions(db, test)
        .await?
        .into_iter()
        .collect();
    let query = sqlx::query("SELECT * FROM tallied_pairs WHERE test_id = ?");
    let mut rows = query.bind(test.0.cast_signed()).fetch(&mut *db);
    let (mut count, mut arrivals, mut unconfirmed) = (0, RangeSet::new(), Vec::new());
    let (mut total, mut by_worker) = (Tally::default(), HashMap::<_, Tally>::new());
    while let Some(row) = rows.try_next().await? {
        let entry = entry(test, &row)?;
        let arrival: u64 = row.try_get("arrival")?;
        arrivals.insert(arrival..arrival + 1);
        count += 1;
        if row.try_get("is_tallied")? {
            by_worker
                .entry(entry.worker)
                .or_default()
                .record(entry.score);
            let own = contributions.get(&entry.worker);
            if own.is_none_or(|own| own.standing != Standing::Excluded) {
                total.record(entry.score);
            }
        } else if row.try_get::<Option<i64>, _>("checksum")?.is_none() {
            unconfirmed.push(entry);
        }
        take(arrival, entry);
    }
    drop(rows);
    // With neither a checksum nor a tally to hold it against, only its games can confirm a result.
    for entry in unconfirmed {
        moves::read(db, test, entry.index, moves::summaries(entry.score)).await?;
    }

    let query = sqlx::query("SELECT tally FROM tests WHERE id = ?").bind(test.0.cast_signed());
    let mut shares = contributions.iter();
    let adds_up = total == query.fetch_one(db).await?.tally()?
        && shares.all(|(id, own)| by_worker.remove(id).unwrap_or_default() == own.tally)
        && by_worker.is_empty();
    if arrivals.gaps(&(0..count)).next().is_none() && adds_up {
        Ok(())
    } else {
        let why = format!("test {test}: its pairs do not add up to its stored result");
        Err(Error::Damaged(why))
    }
}

/// A row of `pairs`, if it matches its checksum.
pub(super) fn entry(test: TestId, row: &SqliteRow) -> Result<PairResult, Error> {
    let index = row.try_get("pair_index")?;
    let read = || {
        let white = game_score(row, "white_points", "white_ending")?;
        let black = game_score(row, "black_points", "black_ending")?;
        let entry = PairResult {
            index,
            worker: WorkerId(row.try_get("worker_id")?),
            score: PairScore([white, black]),
            is_repeat: row.try_get("is_repeat")?,
            fingerprint: row.try_get("fingerprint")?,
            positions: row.try_get("positions")?,
            time_scale: row.try_get::<Option<u32>, _>("time_scale")?.map(TimeScale),
        };
        let expected = checksum(test, index, &result_bytes(entry));
        verify(row, expected, "its result")?;
        Ok(entry)
    };
    read().map_err(Error::in_pair(test, index))
}

/// What the checksum of a row of `pairs` covers.
fn result_bytes(entry: PairResult) -> Vec<u8> {
    let mut bytes = entry.worker.0.to_le_bytes().to_vec();
    for game in entry.score.0 {
        bytes.push(game.points as u8);
        bytes.extend(encode_ending(game.ending).to_le_bytes());
    }
    bytes.push(entry.is_repeat.into());
    // In SQLite's files, NULL and zero differ by one bit, so they must differ here too.
    for value in [entry.fingerprint, entry.time_scale.map(|it| it.0.into())] {
        bytes.push(value.is_some().into());
        bytes.extend(value.unwrap_or_default().to_le_bytes());
    }
    bytes
}

pub(super) async fn generated_openings(
    db: &mut SqliteConnection,
    test: TestId,
) -> Result<HashSet<u64>, Error> {
    let query = sqlx::query_scalar("SELECT key FROM generated_openings WHERE test_id = ?");
    let keys = query.bind(test.0.cast_signed()).fetch(db);
    Ok(keys.map_ok(i64::cast_unsigned).try_collect().await?)
}

fn game_score(row: &SqliteRow, points: &str, ending: &str) -> Result<GameScore, Error> {
    Ok(GameScore {
        points: Points::from_repr(row.try_get(points)?)
            .ok_or_else(|| Error::damaged("a game has no such result"))?,
        ending: decode_ending(row.try_get(ending)?).map_err(Error::damaged)?,
    })
}

/// Leaves out any that cannot be read, since the games hold the same evidence.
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
    let fault = |row: &SqliteRow| -> Result<_, Error> {
        let evidence = present(row.message::<v1::Evidence>("evidence"))?;
        Ok(Fault {
            pair: row.try_get("pair_index")?,
            worker: row.try_get("name")?,
            ending: decode_ending(row.try_get("ending")?).map_err(Error::damaged)?,
            evidence: evidence.try_into().map_err(Error::damaged)?,
        })
    };
    Ok(rows.iter().flat_map(fault).collect())
}

pub(super) async fn write(db: &mut SqliteConnection, pairs: &[StoredPair]) -> sqlx::Result<()> {
    write_games(db, pairs).await?;
    write_generated_openings(db, pairs).await?;
    write_faults(db, pairs).await
}

async fn write_games(db: &mut SqliteConnection, pairs: &[StoredPair]) -> sqlx::Result<()> {
    let sql = [
        "INSERT INTO pairs (test_id, pair_index, arrival, worker_id,
             white_points, white_ending, black_points, black_ending, is_repeat, fingerprint, time_scale, positions, checksum)",
        "ON CONFLICT DO NOTHING",
    ];
    with_rows(db, sql, pairs.iter().collect(), |row, stored| {
        bind_place(row, stored);
        for game in stored.pair.score.0 {
            row.push_bind(game.points as u8)
                .push_bind(encode_ending(game.ending));
        }
        let content = result_bytes(stored.entry);
        row.push_bind(stored.entry.is_repeat)
            .push_bind(stored.entry.fingerprint)
            .push_bind(stored.entry.time_scale.map(|it| it.0))
            .push_bind(stored.entry.positions)
            .push_bind(checksum(stored.test, stored.entry.index, &content));
    })
    .await?;

    let sql = [
        "INSERT INTO moves (test_id, pair_index, games, checksum)",
        "ON CONFLICT DO NOTHING",
    ];
    with_rows(db, sql, pairs.iter().collect(), |row, stored| {
        row.push_bind(stored.test.0.cast_signed())
            .push_bind(stored.entry.index.cast_signed());
        let sum = checksum(stored.test, stored.entry.index, &stored.pair.moves);
        row.push_bind(&stored.pair.moves).push_bind(sum);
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
        stored.entry.index,
        stored.arrival as u64,
        stored.entry.worker.0,
    ] {
        row.push_bind(number.cast_signed());
    }
}
