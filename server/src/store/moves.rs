//! The `moves` table, which holds the games of each pair.
//!
//! A row has the length of its extras as a varint, the extras, and the packed pair. The extras are
//! an `elomill.v1.Pair` with only what packing leaves out, compressed with zstd, or nothing if that
//! is empty. A row from before format 7 is a whole `Pair`, compressed with zstd.

use elomill_arena::{Evidence, Opening, PackedPair, Pair, Side, Variant};
use elomill_model::{GameScore, PairScore, Points};
use elomill_proto::{TestId, v1};
use prost::Message;
use sqlx::{Row, SqliteConnection};

use super::codec::{checksum, verify};
use crate::{Error, GameSummary};

/// How a row from before format 7 begins: 28 B5 2F FD. A later row that begins with 28 has extras,
/// which are zstd too, so its second byte is 28.
const OLD_START: [u8; 4] = zstd::zstd_safe::MAGICNUMBER.to_le_bytes();

/// For each game of a pair, what its worker has added to the comments of the plies.
pub(crate) type Notes = [Vec<String>; 2];

/// Takes out of a pair what packing leaves out, but for a copy of the evidence.
pub(crate) fn take_extras(pair: &mut v1::Pair) -> v1::Pair {
    let extras = |game: &mut Option<v1::Game>| {
        let game = game.as_mut()?;
        let extras = v1::Game {
            evidence: game.evidence.clone(),
            notes: std::mem::take(&mut game.notes),
            dev_bad_pv: game.dev_bad_pv.take(),
            base_bad_pv: game.base_bad_pv.take(),
            ..v1::Game::default()
        };
        (extras != v1::Game::default()).then_some(extras)
    };
    v1::Pair {
        dev_white: extras(&mut pair.dev_white),
        dev_black: extras(&mut pair.dev_black),
        openings: std::mem::take(&mut pair.openings),
    }
}

/// The content of a row.
pub(crate) fn encode_games(extras: &v1::Pair, packed: &[u8]) -> std::io::Result<Vec<u8>> {
    let extras = match extras.encode_to_vec() {
        plain if plain.is_empty() => plain,
        plain => zstd::bulk::compress(&plain, 1)?,
    };
    let mut row = Vec::with_capacity(1 + extras.len() + packed.len());
    prost::encode_length_delimiter(extras.len(), &mut row)?;
    row.extend_from_slice(&extras);
    row.extend_from_slice(packed);
    Ok(row)
}

/// A row of the `moves` table.
pub(crate) struct StoredGames {
    /// Its `openings` are the games' FENs, if the engine generated them.
    pub extras: v1::Pair,
    games: Games,
}

enum Games {
    Packed(Box<PackedPair>),
    Old(Pair),
}

impl StoredGames {
    pub fn decode(mut row: &[u8]) -> Result<Self, Error> {
        let message = |compressed| {
            let bytes = zstd::decode_all(compressed).map_err(Error::damaged)?;
            v1::Pair::decode(&*bytes).map_err(Error::damaged)
        };
        if row.starts_with(&OLD_START) {
            let mut pair = message(row)?;
            let extras = take_extras(&mut pair);
            let games = Games::Old(pair.try_into().map_err(Error::damaged)?);
            return Ok(Self { extras, games });
        }
        let length = prost::decode_length_delimiter(&mut row).map_err(Error::damaged)?;
        let parts = row.split_at_checked(length);
        let (extras, packed) = parts.ok_or_else(|| Error::damaged("its games are cut short"))?;
        let extras = (length > 0).then(|| message(extras)).transpose()?;
        Ok(Self {
            extras: extras.unwrap_or_default(),
            games: Games::Packed(Box::new(PackedPair::new(packed.to_vec()))),
        })
    }

    /// The games, which were played from these openings, and their extras.
    pub fn unpack(
        self,
        openings: [&Opening; 2],
        variant: Variant,
    ) -> Result<(Pair, v1::Pair), Error> {
        let pair = match self.games {
            Games::Old(pair) => return Ok((pair, self.extras)),
            Games::Packed(packed) => packed.unpack(openings, variant),
        };
        let mut pair =
            pair.ok_or_else(|| Error::damaged("its moves do not follow from its openings"))?;
        for (game, extras) in pair
            .games
            .iter_mut()
            .zip([&self.extras.dev_white, &self.extras.dev_black])
        {
            let evidence = extras.as_ref().and_then(|it| it.evidence.clone());
            let evidence = evidence.map(Evidence::try_from).transpose();
            game.evidence = evidence.map_err(Error::damaged)?.map(Box::new);
        }
        Ok((pair, self.extras))
    }

    fn score(&self) -> PairScore {
        PairScore::of(match &self.games {
            Games::Packed(packed) => &packed.results,
            Games::Old(pair) => pair,
        })
    }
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
        let stored = StoredGames::decode(packed)?;
        if summaries(stored.score()) != results {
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
