//! Workers, and what each has given to a test.

use std::num::NonZeroU64;

use elomill_model::{AuditRecord, CpuSplit, Participant};
use elomill_proto::{TestId, WorkerId, v1};
use elomill_stats::Pentanomial;
use prost::Message;
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::Store;
use super::bulk::with_rows;
use super::codec::{Columns, present, tally_json};
use crate::Error;
use crate::auth::TokenId;
use crate::scheduler::{Changes, Contribution, StoredPair};

const PARTICIPANTS_SHOWN: u32 = 100;
const CPUS_SHOWN: u32 = 20;

impl Store {
    pub async fn find_worker(&self, token: TokenId, key: &str) -> Result<Option<WorkerId>, Error> {
        let id: Option<u64> =
            sqlx::query_scalar("SELECT max(id) FROM workers WHERE token_id = ? AND key = ?")
                .bind(token.0)
                .bind(key)
                .fetch_one(&self.readers)
                .await?;
        Ok(id.map(WorkerId))
    }

    pub async fn last_worker_id(&self) -> Result<u64, Error> {
        let query = sqlx::query_scalar("SELECT coalesce(max(id), 0) FROM workers");
        Ok(query.fetch_one(&self.readers).await?)
    }
}

pub(super) async fn contributions(
    db: &mut SqliteConnection,
    test: TestId,
) -> Result<Vec<(WorkerId, Contribution)>, Error> {
    let query =
        sqlx::query("SELECT * FROM contributions WHERE test_id = ?").bind(test.0.cast_signed());
    let rows = query.fetch_all(db).await?;
    rows.iter().map(contribution).collect()
}

pub(super) async fn participants(
    db: &mut SqliteConnection,
    test: TestId,
) -> Result<Vec<Participant>, Error> {
    let rows = sqlx::query(
        "SELECT shown.*, name, cpu FROM (
             SELECT * FROM contributions WHERE test_id = ? AND pairs > 0
             ORDER BY standing = 'counted', pairs DESC, worker_id LIMIT ?
         ) AS shown JOIN workers ON workers.id = worker_id
         ORDER BY standing = 'counted', pairs DESC, worker_id",
    );
    let rows = rows
        .bind(test.0.cast_signed())
        .bind(PARTICIPANTS_SHOWN)
        .fetch_all(db)
        .await?;
    let participant = |row: &SqliteRow| {
        let (id, own) = contribution(row)?;
        let mut worker = Participant::new(id, row.try_get("name")?, row.try_get("cpu")?);
        worker.nps = own.nps;
        worker.standing = own.standing;
        worker.audits = own.audits;
        worker.tally = own.tally;
        Ok(worker)
    };
    rows.iter().map(participant).collect()
}

pub(super) async fn cpu_splits(
    db: &mut SqliteConnection,
    test: TestId,
) -> Result<Vec<CpuSplit>, Error> {
    let query = sqlx::query_as(
        "SELECT cpu, count(*), sum(tally ->> '$.pentanomial[0]'), sum(tally ->> '$.pentanomial[1]'),
             sum(tally ->> '$.pentanomial[2]'), sum(tally ->> '$.pentanomial[3]'),
             sum(tally ->> '$.pentanomial[4]')
         FROM contributions JOIN workers ON workers.id = worker_id
         WHERE test_id = ? AND pairs > 0 AND standing != 'excluded'
         GROUP BY cpu ORDER BY sum(pairs) DESC, cpu LIMIT ?",
    );
    let rows = query
        .bind(test.0.cast_signed())
        .bind(CPUS_SHOWN)
        .fetch_all(db)
        .await?;
    let split = |(cpu, workers, ll, ld, dd, wd, ww)| CpuSplit {
        cpu,
        workers,
        pentanomial: Pentanomial([ll, ld, dd, wd, ww]),
    };
    Ok(rows.into_iter().map(split).collect())
}

fn contribution(row: &SqliteRow) -> Result<(WorkerId, Contribution), Error> {
    let nps: Option<i64> = row.try_get("nps")?;
    let contribution = Contribution {
        tally: row.tally()?,
        audits: AuditRecord {
            compared: row.try_get("compared")?,
            outvoted: row.try_get("outvoted")?,
        },
        standing: present(row.parsed("standing"))?,
        nps: nps.and_then(|nps| NonZeroU64::new(nps.cast_unsigned())),
    };
    Ok((WorkerId(row.try_get("worker_id")?), contribution))
}

pub(super) async fn write(db: &mut SqliteConnection, changes: &Changes) -> sqlx::Result<()> {
    let sql = [
        "INSERT INTO workers (id, token_id, key, name, cpu, machine, version)",
        "ON CONFLICT DO UPDATE SET name = excluded.name, cpu = excluded.cpu, joined_at = unixepoch(),
                                   machine = excluded.machine, version = excluded.version",
    ];
    let workers = changes.workers.iter().collect();
    with_rows(db, sql, workers, |row, (id, worker)| {
        row.push_bind(id.0.cast_signed())
            .push_bind(worker.token.0)
            .push_bind(&worker.key)
            .push_bind(&worker.machine.name)
            .push_bind(&worker.machine.cpu)
            .push_bind(v1::Machine::from(worker.machine.clone()).encode_to_vec())
            .push_bind(&worker.peer.version);
    })
    .await
}

/// Adds the pairs to what their workers have given.
pub(super) async fn credit(db: &mut SqliteConnection, pairs: &[StoredPair]) -> sqlx::Result<()> {
    let sql = [
        "INSERT INTO credits (id, core_seconds, pairs_given)",
        "ON CONFLICT DO UPDATE SET pairs_given = pairs_given + 1, core_seconds = core_seconds + excluded.core_seconds",
    ];
    with_rows(db, sql, pairs.iter().collect(), |row, stored| {
        row.push_bind(stored.entry.worker.0.cast_signed())
            .push_bind(stored.core_seconds)
            .push(1);
    })
    .await
}

pub(super) async fn write_contributions(
    db: &mut SqliteConnection,
    changes: &Changes,
) -> sqlx::Result<()> {
    let sql = [
        "REPLACE INTO contributions (test_id, worker_id, standing, nps, compared, outvoted,
             pairs, tally)",
        "",
    ];
    let contributions = changes.contributions.iter().collect();
    with_rows(db, sql, contributions, |row, ((test, worker), own)| {
        row.push_bind(test.0.cast_signed())
            .push_bind(worker.0.cast_signed())
            .push_bind(<&str>::from(own.standing))
            .push_bind(own.nps.map(|nps| nps.get().cast_signed()))
            .push_bind(own.audits.compared.cast_signed())
            .push_bind(own.audits.outvoted.cast_signed())
            .push_bind(own.tally.pairs().cast_signed())
            .push_bind(tally_json(&own.tally));
    })
    .await
}
