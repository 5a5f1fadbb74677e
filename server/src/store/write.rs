//! Storing the board's changes.

use elomill_proto::{encode_ending, encode_side, v1};
use prost::Message;
use sqlx::query_builder::Separated;
use sqlx::{QueryBuilder, Sqlite, SqliteConnection};

use super::codec::tally_json;
use super::search::keywords;
use super::{Store, audit_log, series, tunes};
use crate::board::{Changes, StoredPair};
use crate::{Error, Tally};

/// Each statement is a trip to SQLite's thread, so rows go many at a time.
const ROWS_PER_STATEMENT: usize = 128;

type Values<'a> = Separated<'a, Sqlite, &'static str>;

impl Store {
    /// Writes all of the changes or none. They are durable when this returns.
    pub async fn write(&self, changes: &Changes) -> Result<(), Error> {
        let mut db = self.begin().await?;
        write_workers(&mut db, changes).await?;
        write_tests(&mut db, changes).await?;
        write_pairs(&mut db, &changes.pairs).await?;
        write_trails(&mut db, changes).await?;
        tunes::write(&mut db, &changes.tunes).await?;
        write_generated_openings(&mut db, &changes.pairs).await?;
        write_given(&mut db, &changes.pairs).await?;
        write_faults(&mut db, &changes.pairs).await?;
        write_contributions(&mut db, changes).await?;
        write_leases(&mut db, changes).await?;
        write_events(&mut db, changes).await?;
        for deed in &changes.deeds {
            audit_log::append(&mut db, deed).await?;
        }
        Ok(db.commit().await?)
    }
}

/// Runs `head VALUES (row), (row), ... tail` for all of the rows.
async fn with_rows<T>(
    db: &mut SqliteConnection,
    [head, tail]: [&'static str; 2],
    rows: Vec<T>,
    bind: impl Fn(&mut Values, &T),
) -> sqlx::Result<()> {
    for chunk in rows.chunks(ROWS_PER_STATEMENT) {
        let mut statement = QueryBuilder::new(head);
        statement
            .push(" ")
            .push_values(chunk, |mut values, row| bind(&mut values, row));
        statement
            .push(" ")
            .push(tail)
            .build()
            .execute(&mut *db)
            .await?;
    }
    Ok(())
}

async fn write_workers(db: &mut SqliteConnection, changes: &Changes) -> sqlx::Result<()> {
    let sql = [
        "INSERT INTO workers (id, token_id, key, name, cpu)",
        "ON CONFLICT DO UPDATE SET name = excluded.name, cpu = excluded.cpu, joined_at = unixepoch()",
    ];
    with_rows(
        db,
        sql,
        changes.workers.iter().collect(),
        |row, (id, worker)| {
            row.push_bind(id.0.cast_signed())
                .push_bind(worker.token.0)
                .push_bind(&worker.key);
            row.push_bind(&worker.machine.name)
                .push_bind(&worker.machine.cpu);
        },
    )
    .await
}

async fn write_tests(db: &mut SqliteConnection, changes: &Changes) -> sqlx::Result<()> {
    let sql = [
        "INSERT INTO tests (id, author, submission_key, engine, keywords, spec, openings, tally,
             series_id)",
        "ON CONFLICT DO NOTHING",
    ];
    with_rows(db, sql, changes.new_tests.iter().collect(), |row, test| {
        row.push_bind(test.id.0.cast_signed())
            .push_bind(&test.author)
            .push_bind(&test.key);
        row.push_bind(&test.spec.engine).push_bind(keywords(test));
        row.push_bind(v1::Spec::from((*test.spec).clone()).encode_to_vec());
        row.push_bind(test.openings.cast_signed())
            .push_bind(tally_json(&Tally::default()));
        row.push_bind(test.membership.map(|it| it.series.0.cast_signed()));
    })
    .await?;
    for test in &changes.new_tests {
        if let Some(membership) = test.membership {
            series::link(db, membership, test.id).await?;
        }
    }

    for (id, spec) in &changes.specs {
        sqlx::query("UPDATE tests SET spec = ? WHERE id = ?")
            .bind(v1::Spec::from((**spec).clone()).encode_to_vec())
            .bind(id.0.cast_signed())
            .execute(&mut *db)
            .await?;
    }
    for (id, (progress, horizon)) in &changes.progress {
        sqlx::query(
            "UPDATE tests SET state = ?, approved = ?, reason = ?, failure = ?, failed_side = ?,
                 reference = ?, horizon = ?, tally = ?,
                 ended_at = CASE WHEN ? THEN NULL ELSE coalesce(ended_at, unixepoch()) END
             WHERE id = ?",
        )
        .bind(<&str>::from(progress.state))
        .bind(!progress.awaits_approval)
        .bind(&progress.reason)
        .bind(progress.failure.map(<&str>::from))
        .bind(progress.failed_side.map(encode_side))
        .bind(
            progress
                .reference
                .map(|figures| v1::Measurement::from(figures).encode_to_vec()),
        )
        .bind((*horizon as u64).cast_signed())
        .bind(tally_json(&progress.tally))
        .bind(progress.state.is_active())
        .bind(id.0.cast_signed())
        .execute(&mut *db)
        .await?;
    }
    Ok(())
}

async fn write_pairs(db: &mut SqliteConnection, pairs: &[StoredPair]) -> sqlx::Result<()> {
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

async fn write_trails(db: &mut SqliteConnection, changes: &Changes) -> sqlx::Result<()> {
    let sql = ["REPLACE INTO trails (test_id, checkpoints)", ""];
    let trails = changes.trails.iter().collect();
    with_rows(db, sql, trails, |row, (test, checkpoints)| {
        row.push_bind(test.0.cast_signed())
            .push_bind(serde_json::json!(checkpoints).to_string());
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

/// Credits the pairs to their workers.
async fn write_given(db: &mut SqliteConnection, pairs: &[StoredPair]) -> sqlx::Result<()> {
    let sql = [
        "UPDATE workers SET pairs_given = pairs_given + pairs, core_seconds = core_seconds + seconds
         FROM (SELECT column1 AS worker, count(*) AS pairs, sum(column2) AS seconds FROM (",
        ") GROUP BY worker) WHERE id = worker",
    ];
    with_rows(db, sql, pairs.iter().collect(), |row, stored| {
        row.push_bind(stored.worker.0.cast_signed())
            .push_bind(stored.core_seconds);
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
    with_rows(
        db,
        sql,
        faults.collect(),
        |row, (stored, (game, ending, evidence))| {
            bind_place(row, stored);
            row.push_bind(game).push_bind(encode_ending(*ending));
            row.push_bind(v1::Evidence::from(evidence.clone()).encode_to_vec());
        },
    )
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

async fn write_contributions(db: &mut SqliteConnection, changes: &Changes) -> sqlx::Result<()> {
    let sql = [
        "REPLACE INTO contributions (test_id, worker_id, standing, nps, compared, outvoted,
             pairs, tally)",
        "",
    ];
    with_rows(
        db,
        sql,
        changes.contributions.iter().collect(),
        |row, ((test, worker), own)| {
            row.push_bind(test.0.cast_signed())
                .push_bind(worker.0.cast_signed());
            row.push_bind(<&str>::from(own.standing))
                .push_bind(own.nps.map(|nps| nps.get().cast_signed()));
            row.push_bind(own.audits.compared.cast_signed())
                .push_bind(own.audits.outvoted.cast_signed());
            row.push_bind(own.tally.pairs().cast_signed())
                .push_bind(tally_json(&own.tally));
        },
    )
    .await
}

async fn write_leases(db: &mut SqliteConnection, changes: &Changes) -> sqlx::Result<()> {
    let (mut kept, mut gone) = (Vec::new(), Vec::new());
    for (&(test, id), lease) in &changes.leases {
        match lease {
            Some(lease) => kept.push((test, lease)),
            None => gone.push((test, id)),
        }
    }
    let sql = [
        "REPLACE INTO leases (test_id, id, worker_id, first_pair, end_pair, lapsed)",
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
        row.push_bind(lease.lapsed);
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

async fn write_events(db: &mut SqliteConnection, changes: &Changes) -> sqlx::Result<()> {
    let sql = ["INSERT INTO events (test_id, severity, text)", ""];
    with_rows(
        db,
        sql,
        changes.events.iter().collect(),
        |row, (test, severity, text)| {
            row.push_bind(test.0.cast_signed())
                .push_bind(<&str>::from(severity))
                .push_bind(text);
        },
    )
    .await
}
