//! The pairs that are leased to workers.

use elomill_model::TimeScale;
use elomill_proto::{LeaseId, TestId, WorkerId};
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::bulk::with_rows;
use crate::Error;
use crate::scheduler::{Changes, Lease};

pub(super) async fn read(db: &mut SqliteConnection, test: TestId) -> Result<Vec<Lease>, Error> {
    let query = sqlx::query("SELECT * FROM leases WHERE test_id = ? ORDER BY first_pair");
    let lease = |row: &SqliteRow| {
        Ok(Lease {
            id: LeaseId(row.try_get::<i64, _>("id")?.cast_unsigned()),
            worker: WorkerId(row.try_get("worker_id")?),
            pairs: row.try_get("first_pair")?..row.try_get("end_pair")?,
            lapsed: row.try_get("lapsed")?,
            time_scale: row.try_get::<Option<u32>, _>("time_scale")?.map(TimeScale),
        })
    };
    let rows = query.bind(test.0.cast_signed()).fetch_all(db).await?;
    rows.iter().map(lease).collect()
}

pub(super) async fn write(db: &mut SqliteConnection, changes: &Changes) -> sqlx::Result<()> {
    let (mut kept, mut gone) = (Vec::new(), Vec::new());
    for (&(test, id), lease) in &changes.leases {
        match lease {
            Some(lease) => kept.push((test, lease)),
            None => gone.push((test, id)),
        }
    }
    let sql = [
        "REPLACE INTO leases (test_id, id, worker_id, first_pair, end_pair, lapsed, time_scale)",
        "",
    ];
    with_rows(db, sql, kept, |row, (test, lease)| {
        for number in [
            test.0,
            lease.id.0,
            lease.worker.0,
            lease.pairs.start,
            lease.pairs.end,
        ] {
            row.push_bind(number.cast_signed());
        }
        row.push_bind(lease.lapsed)
            .push_bind(lease.time_scale.map(|it| it.0));
    })
    .await?;

    let sql = [
        "DELETE FROM leases WHERE (test_id, id) IN (SELECT * FROM (",
        "))",
    ];
    with_rows(db, sql, gone, |row, (test, id)| {
        row.push_bind(test.0.cast_signed())
            .push_bind(id.0.cast_signed());
    })
    .await
}
