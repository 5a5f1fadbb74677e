//! Values to and from the columns that hold them.

use std::str::FromStr;

use elomill_model::Tally;
use elomill_proto::{Digest, TestId};
use jiff::Timestamp;
use prost::Message;
use sqlx::{Row, sqlite::SqliteRow};

use crate::Error;

/// The checksum of a row of `pairs` or `moves`: the first 32 bits of a SHA-256.
pub(super) fn checksum(test: TestId, index: u64, content: &[u8]) -> i32 {
    let whole = [&test.0.to_le_bytes(), &index.to_le_bytes(), content].concat();
    let hash = Vec::from(Digest::of(whole));
    i32::from_le_bytes([hash[0], hash[1], hash[2], hash[3]])
}

/// Fails if the row has another checksum than this. `what` names its content.
pub(super) fn verify(row: &SqliteRow, expected: i32, what: &str) -> Result<(), Error> {
    match row.try_get::<Option<i64>, _>("checksum")? {
        Some(found) if found != i64::from(expected) => {
            Err(Error::Damaged(format!("the checksum of {what} is wrong")))
        }
        _ => Ok(()),
    }
}

pub(super) fn tally_json(tally: &Tally) -> String {
    serde_json::json!(tally).to_string()
}

/// What the ids of a page lie below.
pub(super) fn id_bound(before: Option<TestId>) -> i64 {
    let bound = before.and_then(|id| id.0.try_into().ok());
    bound.unwrap_or(i64::MAX)
}

/// Reads the columns whose values have a form of their own.
pub(super) trait Columns {
    fn sha256(&self) -> Result<Digest, Error>;
    fn tally(&self) -> Result<Tally, Error>;
    fn time(&self, column: &str) -> Result<Option<Timestamp>, Error>;
    fn parsed<T: FromStr<Err: ToString>>(&self, column: &str) -> Result<Option<T>, Error>;
    fn message<M: Message + Default>(&self, column: &str) -> Result<Option<M>, Error>;
}

impl Columns for SqliteRow {
    fn sha256(&self) -> Result<Digest, Error> {
        let bytes: Vec<u8> = self.try_get("sha256")?;
        bytes.try_into().map_err(Error::damaged)
    }

    fn tally(&self) -> Result<Tally, Error> {
        serde_json::from_str(self.try_get("tally")?).map_err(Error::damaged)
    }

    fn time(&self, column: &str) -> Result<Option<Timestamp>, Error> {
        let second: Option<i64> = self.try_get(column)?;
        second
            .map(Timestamp::from_second)
            .transpose()
            .map_err(Error::damaged)
    }

    fn parsed<T: FromStr<Err: ToString>>(&self, column: &str) -> Result<Option<T>, Error> {
        let text: Option<&str> = self.try_get(column)?;
        text.map(str::parse).transpose().map_err(Error::damaged)
    }

    fn message<M: Message + Default>(&self, column: &str) -> Result<Option<M>, Error> {
        let bytes: Option<&[u8]> = self.try_get(column)?;
        bytes.map(M::decode).transpose().map_err(Error::damaged)
    }
}

/// For a column that the schema declares `NOT NULL`.
pub(super) fn present<T>(value: Result<Option<T>, Error>) -> Result<T, Error> {
    value?.ok_or_else(|| Error::damaged("a value is missing"))
}
