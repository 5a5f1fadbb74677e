//! How long an `OpenBench` installation of 50,000 tests takes to import. The last line is JSON.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::ensure;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, SqliteConnection, sqlite::SqliteConnectOptions};

/// The test data has 20 tests.
const COPIES: u32 = 2500;

/// Makes `copies` of each row, itself included, whose `keys` are apart by `step`.
fn multiply(table: &str, keys: &[&str], copies: u32, step: u32) -> String {
    let shifts: Vec<_> = keys
        .iter()
        .map(|key| format!("{key} = {key} + {step} * n"))
        .collect();
    format!(
        "CREATE TEMP TABLE more AS
             WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n + 1 < {copies})
             SELECT * FROM copy, OpenBench_{table};
         UPDATE more SET {};
         ALTER TABLE more DROP COLUMN n;
         INSERT INTO OpenBench_{table} SELECT * FROM more;
         DROP TABLE more;",
        shifts.join(", ")
    )
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let (old, data) = (folder.path().join("old"), folder.path().join("data"));
    let database = old.join("db.sqlite3");
    std::fs::create_dir_all(old.join("Config"))?;
    // With no books, nothing is downloaded.
    std::fs::write(old.join("Config/config.json"), "{}")?;
    let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/openbench/present/db.sqlite3");
    std::fs::copy(original, &database)?;

    let mut db =
        SqliteConnection::connect_with(&SqliteConnectOptions::new().filename(database)).await?;
    for sql in [
        multiply("engine", &["id"], COPIES, 100),
        multiply("test", &["id", "dev_id", "base_id"], COPIES, 100),
        multiply("spsarun", &["id", "tune_id"], COPIES, 100),
        multiply("spsaparameter", &["id", "spsa_run_id"], COPIES, 100),
        multiply("logevent", &["id", "test_id"], COPIES, 100),
        multiply("result", &["id", "test_id"], COPIES, 100),
        multiply("result", &["id"], 10, 100 * COPIES),
    ] {
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut db).await?;
    }
    db.close().await?;

    let import = |new_tests: u32| {
        let (mut command, start) = (Command::new(env!("CARGO_BIN_EXE_elomill")), Instant::now());
        let output = command
            .args(["import", "--json", "--data"])
            .args([&data, &old])
            .output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let report: Value = serde_json::from_slice(&output.stdout)?;
        ensure!(
            report["tests"] == new_tests,
            "it imported {} tests",
            report["tests"]
        );
        Ok(start.elapsed().as_secs_f64())
    };
    let (first, second) = (import(20 * COPIES)?, import(0)?);
    println!(
        "{}",
        json!({"tests": 20 * COPIES, "first_seconds": first, "second_seconds": second})
    );
    Ok(())
}
