//! Workers, and what each has given to a test.

use std::num::NonZeroU64;

use elomill_proto::{TestId, WorkerId};
use elomill_stats::Pentanomial;
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use super::Store;
use super::codec::{Columns, present};
use crate::access::TokenId;
use crate::board::Contribution;
use crate::{AuditRecord, CpuSplit, Error, Participant};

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
    query
        .fetch_all(db)
        .await?
        .iter()
        .map(contribution)
        .collect()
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
        let (
            id,
            Contribution {
                tally,
                standing,
                nps,
                audits,
            },
        ) = contribution(row)?;
        let (name, cpu) = (row.try_get("name")?, row.try_get("cpu")?);
        Ok(Participant {
            id,
            name,
            cpu,
            nps,
            standing,
            audits,
            tally,
        })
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
