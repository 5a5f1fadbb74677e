//! The `moves` table, which holds the compressed games of each pair.

use std::cell::RefCell;

use elomill_arena::{Pair, Side};
use elomill_model::{GameScore, PairScore, Points};
use elomill_proto::{TestId, v1};
use prost::Message;
use sqlx::{Row, SqliteConnection};
use zstd::bulk::Compressor;

use super::codec::{checksum, verify};
use crate::{Error, GameSummary};

/// The fastest level: there is little to gain beyond coding the columns' skewed bytes.
const ZSTD_LEVEL: i32 = 1;

/// Compresses both games of a pair for the `moves` table.
pub(crate) fn pack_games(pair: &v1::Pair) -> std::io::Result<Vec<u8>> {
    thread_local! {
        #[allow(clippy::missing_const_for_thread_local, reason = "it is const; the lint errs on Windows")]
        /// Setting one up costs more than compressing a pair.
        static COMPRESSOR: RefCell<Option<Compressor<'static>>> = const { RefCell::new(None) };
    }
    COMPRESSOR.with_borrow_mut(|slot| {
        let compressor = match slot {
            Some(compressor) => compressor,
            None => slot.insert(Compressor::new(ZSTD_LEVEL)?),
        };
        compressor.compress(&pair.encode_to_vec())
    })
}

/// For each game of a pair, what its worker has added to the comments of the plies.
pub(crate) type Notes = [Vec<String>; 2];

/// A row of the `moves` table.
pub(crate) struct StoredGames {
    pub pair: Pair,
    /// The FENs of their openings, if the engine generated them.
    pub openings: Vec<String>,
    pub notes: Notes,
}

fn unpack_games(packed: &[u8]) -> Result<StoredGames, Error> {
    let bytes = zstd::decode_all(packed).map_err(Error::damaged)?;
    let mut pair = v1::Pair::decode(&*bytes).map_err(Error::damaged)?;
    let notes = |game: &mut Option<v1::Game>| std::mem::take(&mut game.as_mut()?.notes).into();
    Ok(StoredGames {
        notes: [&mut pair.dev_white, &mut pair.dev_black]
            .map(notes)
            .map(Option::unwrap_or_default),
        openings: std::mem::take(&mut pair.openings),
        pair: pair.try_into().map_err(Error::damaged)?,
    })
}

/// The games of a pair, unless they have expired. They must match their checksum and `results`.
pub(super) async fn read(
    db: &mut SqliteConnection,
    test: TestId,
    index: u64,
    results: [GameSummary; 2],
) -> Result<Option<StoredGames>, Error> {
    let query = sqlx::query(
        "SELECT games, checksum, moves_expired
         FROM tests LEFT JOIN moves ON test_id = tests.id AND pair_index = ? WHERE tests.id = ?",
    );
    let query = query.bind(index.cast_signed()).bind(test.0.cast_signed());
    let reading = async {
        let row = query.fetch_one(db).await?;
        let packed = match row.try_get("games")? {
            Some(packed) => packed,
            None if row.try_get("moves_expired")? => return Ok(None),
            None => return Err(Error::damaged("its games are missing")),
        };
        verify(&row, checksum(test, index, packed), "its games")?;
        let stored = unpack_games(packed)?;
        if summaries(PairScore::of(&stored.pair)) != results {
            return Err(Error::damaged("its games and its result disagree"));
        }
        Ok(Some(stored))
    };
    reading.await.map_err(Error::in_pair(test, index))
}

pub(super) fn summaries(PairScore(games): PairScore) -> [GameSummary; 2] {
    games.map(|GameScore { points, ending }| GameSummary {
        winner: match points {
            Points::Win => Some(Side::Dev),
            Points::Draw => None,
            Points::Loss => Some(Side::Base),
        },
        ending,
    })
}
