//! Storing the accounts and tests of an import.

use std::collections::{BTreeMap, HashMap};

use elomill_model::{Severity, Test, Waypoint};
use elomill_proto::{TestId, v1};
use jiff::Timestamp;
use prost::Message;
use sqlx::{Row, SqliteConnection};

use super::audit_log::commit_as;
use super::bulk::with_rows;
use super::codec::tally_json;
use super::{Store, search, test_rows, tunes};
use crate::auth::AuditEvent;
use crate::scheduler::PathChange;
use crate::{Account, Error};

pub(crate) struct ImportedTest {
    /// Tells it from the tests of other installations, and finds it at a second import.
    pub key: String,
    pub test: Test,
    /// Where a tune's parameters stand.
    pub values: Vec<f64>,
    pub events: Vec<(Timestamp, Severity, String)>,
}

pub(crate) struct ImportedAccount {
    pub account: Account,
    pub password_hash: Option<String>,
    pub games: i64,
    /// The fields with which its form starts, as a JSON object.
    pub last_used: serde_json::Value,
}

impl Store {
    /// What earlier imports have stored, by its keys. A test that was purged has no value.
    pub async fn imported_tests(&self) -> Result<HashMap<String, Option<Test>>, Error> {
        let purged = sqlx::query_scalar("SELECT submission_key FROM purged");
        let mut known: HashMap<_, _> = purged
            .fetch_all(&self.readers)
            .await?
            .into_iter()
            .map(|key| (key, None))
            .collect();
        let query = sqlx::query("SELECT * FROM tests WHERE imported_number NOT NULL");
        for row in query.fetch_all(&self.readers).await? {
            known.insert(
                row.try_get("submission_key")?,
                Some(test_rows::listed(&row)?),
            );
        }
        Ok(known)
    }

    /// Adds the accounts that are new, and sets the games of all. Gives the number of the new ones,
    /// and the names that an account had which no import has seen.
    pub async fn import_accounts(
        &self,
        accounts: &[ImportedAccount],
    ) -> Result<(usize, Vec<String>), Error> {
        let (mut db, mut added, mut taken) = (self.begin().await?, 0, Vec::new());
        for ImportedAccount {
            account,
            password_hash,
            games,
            last_used,
        } in accounts
        {
            let query =
                sqlx::query_scalar("SELECT imported_games IS NULL FROM accounts WHERE name = ?");
            match query.bind(&account.name).fetch_optional(&mut *db).await? {
                None => added += 1,
                Some(true) => taken.push(account.name.clone()),
                Some(false) => {}
            }
            let query = sqlx::query_scalar(
                "INSERT INTO accounts (name, role, trusted, approver, disabled, password_hash, created_at, imported_games)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?)
                 ON CONFLICT DO UPDATE SET imported_games = excluded.imported_games RETURNING id",
            );
            let query = query
                .bind(&account.name)
                .bind(<&str>::from(account.role))
                .bind(account.trusted);
            let query = query
                .bind(account.approver)
                .bind(account.disabled)
                .bind(password_hash);
            let id: i64 = query
                .bind(account.created_at.as_second())
                .bind(games)
                .fetch_one(&mut *db)
                .await?;
            let query =
                sqlx::query("INSERT OR IGNORE INTO last_used (account_id, fields) VALUES (?, ?)");
            query
                .bind(id)
                .bind(last_used.to_string())
                .execute(&mut *db)
                .await?;
        }
        db.commit().await?;
        Ok((added, taken))
    }

    /// Adds the `new` tests, and replaces the results of those that have `played_on`.
    pub async fn import_tests(
        &self,
        new: &[ImportedTest],
        played_on: &[ImportedTest],
        event: &AuditEvent,
    ) -> Result<(), Error> {
        let mut db = self.begin().await?;
        // The size of its book is not known, and the largest raises no warning.
        let sql = [
            "INSERT INTO tests (id, author, submission_key, engine, keywords, limits, networks, network_hashes,
                                spec, openings, created_at, deleted, state, reason, tally, ended_at, imported,
                                imported_number)",
            "",
        ];
        with_rows(
            &mut db,
            sql,
            new.iter().collect(),
            |row, ImportedTest { key, test, .. }| {
                let spec = test.frozen_spec();
                row.push_bind(test.id.0.cast_signed())
                    .push_bind(&test.author)
                    .push_bind(key)
                    .push_bind(&spec.engine);
                for text in search::columns(&test.author, &spec) {
                    row.push_bind(text);
                }
                row.push_bind(v1::Spec::from(spec).encode_to_vec())
                    .push_bind(i64::MAX);
                row.push_bind(test.created_at.as_second())
                    .push_bind(test.is_deleted);
                row.push_bind(<&str>::from(test.progress.state))
                    .push_bind(&test.progress.reason);
                row.push_bind(tally_json(&test.progress.tally))
                    .push_bind(test.ended_at.map(Timestamp::as_second));
                row.push_bind(mark(test))
                    .push_bind(test.imported.as_ref().map(|it| it.number.cast_signed()));
            },
        )
        .await?;
        // Accounts' names match in any letter case, and authors' do not.
        let sql = "UPDATE tests SET author = name FROM accounts
                   WHERE imported_number NOT NULL AND name = author AND name != author COLLATE BINARY";
        sqlx::query(sql).execute(&mut *db).await?;
        let all = || new.iter().chain(played_on);
        let events = all().flat_map(|it| it.events.iter().map(|event| (it.test.id, event)));
        let sql = ["INSERT INTO events (test_id, at, severity, text)", ""];
        with_rows(
            &mut db,
            sql,
            events.collect(),
            |row, (test, (at, severity, text))| {
                row.push_bind(test.0.cast_signed())
                    .push_bind(at.as_second());
                row.push_bind(<&str>::from(severity)).push_bind(text);
            },
        )
        .await?;
        for ImportedTest { test, .. } in played_on {
            replace_result(&mut db, test).await?;
        }
        tunes::write(
            &mut db,
            &all().filter_map(path_of_tune).collect::<BTreeMap<_, _>>(),
        )
        .await?;
        commit_as(db, event).await
    }
}

async fn replace_result(db: &mut SqliteConnection, test: &Test) -> sqlx::Result<()> {
    let query = sqlx::query(
        "UPDATE tests SET state = ?, reason = ?, tally = ?, ended_at = ?, imported = ?, deleted = ? WHERE id = ?",
    );
    let query = query
        .bind(<&str>::from(test.progress.state))
        .bind(&test.progress.reason);
    let query = query
        .bind(tally_json(&test.progress.tally))
        .bind(test.ended_at.map(Timestamp::as_second));
    query
        .bind(mark(test))
        .bind(test.is_deleted)
        .bind(test.id.0.cast_signed())
        .execute(&mut *db)
        .await?;
    for sql in [
        // A trigger has queued its verdict for the webhooks, though it is no news.
        "DELETE FROM deliveries WHERE test_id = ?1",
        // Its whole log has been added again.
        "DELETE FROM events WHERE test_id = ?1
             AND rowid NOT IN (SELECT min(rowid) FROM events WHERE test_id = ?1 GROUP BY at, text)",
    ] {
        sqlx::query(sql)
            .bind(test.id.0.cast_signed())
            .execute(&mut *db)
            .await?;
    }
    Ok(())
}

fn mark(test: &Test) -> Option<Vec<u8>> {
    Some(v1::Imported::from(test.imported.clone()?).encode_to_vec())
}

/// `OpenBench` keeps only the start and the end.
fn path_of_tune(ImportedTest { test, values, .. }: &ImportedTest) -> Option<(TestId, PathChange)> {
    let start = Waypoint {
        pairs: 0,
        values: test.spec.goal.tune()?.start(),
    };
    let end = Waypoint {
        pairs: test.progress.tally.games() / 2,
        values: values.clone(),
    };
    Some((
        test.id,
        PathChange {
            findings: None,
            first_step: 0,
            waypoints: vec![start, end],
        },
    ))
}
