//! Decoding a row of the `tests` table.

use elomill_model::{Spec, State, Test};
use elomill_proto::{TestId, decode_side, v1};
use jiff::Timestamp;
use sqlx::{Row, sqlite::SqliteRow};

use super::codec::{Columns, present};
use crate::Error;

pub(super) fn view(row: &SqliteRow) -> Result<Test, Error> {
    let spec = present(row.message::<v1::Spec>("spec"))?;
    let mut test = Test::new(
        TestId(row.try_get("id")?),
        row.try_get("author")?,
        spec.try_into().map_err(Error::damaged)?,
        present(row.time("created_at"))?,
    );
    test.series = row.try_get::<Option<u64>, _>("series_id")?.map(TestId);
    test.ended_at = row.time("ended_at")?;
    test.is_deleted = row.try_get("deleted")?;
    let imported = row
        .message::<v1::Imported>("imported")?
        .map(TryInto::try_into);
    test.imported = imported.transpose().map_err(Error::damaged)?;
    let progress = &mut test.progress;
    progress.state = present(row.parsed("state"))?;
    progress.awaits_approval = !row.try_get::<bool, _>("approved")?;
    progress.reason = row.try_get("reason")?;
    progress.failure = row.parsed("failure")?;
    let failed_side: Option<i32> = row.try_get("failed_side")?;
    progress.failed_side = failed_side.and_then(|side| decode_side(side).ok());
    progress.tally = row.tally()?;
    progress.bench = row.message::<v1::Measurement>("bench")?.map(Into::into);
    progress.caveats = serde_json::from_str(row.try_get("caveats")?).map_err(Error::damaged)?;
    if let Some(timings) = row.try_get("timings")? {
        progress.timings = serde_json::from_str(timings).map_err(Error::damaged)?;
    }
    test.warnings = test.find_warnings(Some(row.try_get("openings")?));
    Ok(test)
}

/// A row of `tests` for a list. One that cannot be read shows as a test named "damaged" that has
/// ended in an error, which clients of every release understand.
pub(super) fn listed(row: &SqliteRow) -> Result<Test, Error> {
    let error = match view(row) {
        Err(error @ Error::Damaged(_)) => error,
        other => return other,
    };
    let time = |column| {
        row.time(column)
            .ok()
            .flatten()
            .unwrap_or(Timestamp::UNIX_EPOCH)
    };
    let mut test = Test::new(
        TestId(row.try_get("id")?),
        row.try_get("author").unwrap_or_default(),
        Spec::placeholder("damaged")?.into(),
        time("created_at"),
    );
    test.ended_at = Some(time("ended_at"));
    test.progress.state = State::Error;
    test.progress.reason = Some(error.to_string());
    Ok(test)
}
