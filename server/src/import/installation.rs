//! The folder and the database of an `OpenBench` installation.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use elomill_arena::decode_text;
use jiff::{Timestamp, civil::DateTime, tz::Offset};
use serde::{Deserialize, de::DeserializeOwned};
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{Connection, Decode, Row, Sqlite, SqliteConnection, Type};

use crate::Error;

/// The file by which an installation is known.
pub const OPENBENCH_DATABASE: &str = "db.sqlite3";

pub(super) struct Installation {
    pub folder: PathBuf,
    pub config: Config,
    db: SqliteConnection,
}

/// `Config/config.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Config {
    pub engines: Vec<String>,
    pub books: Vec<String>,
    /// Whether an approver's own tests need another's approval.
    pub use_cross_approval: bool,
    pub require_login_to_view: bool,
}

/// The database as of one moment.
pub(super) struct Rows {
    pub accounts: Vec<SqliteRow>,
    pub networks: Vec<SqliteRow>,
    pub tests: Vec<SqliteRow>,
    /// By the number of their tune. Before `OpenBench` had this table, a test had them as JSON.
    pub parameters: HashMap<u64, Vec<SqliteRow>>,
    /// By the number of their test.
    pub events: HashMap<u64, Vec<SqliteRow>>,
    pub machines: u64,
}

const ACCOUNTS: &str = "
    SELECT auth_user.*, max(enabled) AS enabled, max(approver) AS approver, sum(games) AS games, engine, repos
    FROM auth_user LEFT JOIN OpenBench_profile ON user_id = auth_user.id GROUP BY auth_user.id";
const TESTS: &str = "
    SELECT test.*, dev.name AS dev_name, dev.sha AS dev_sha, dev.bench AS dev_bench, base.name AS base_name,
           base.sha AS base_sha, base.bench AS base_bench, crashes, time_losses
    FROM OpenBench_test AS test
    LEFT JOIN OpenBench_engine AS dev ON dev.id = dev_id LEFT JOIN OpenBench_engine AS base ON base.id = base_id
    LEFT JOIN (SELECT test_id, sum(crashes) AS crashes, sum(timeloss) AS time_losses
               FROM OpenBench_result GROUP BY test_id) ON test_id = test.id
    ORDER BY test.id";
const PARAMETERS: &str = "
    SELECT parameter.*, tune_id AS test_id, iterations, pairs_per, alpha, gamma, a_ratio
    FROM OpenBench_spsaparameter AS parameter JOIN OpenBench_spsarun AS run ON run.id = spsa_run_id
    ORDER BY parameter.[index], parameter.id";

impl Installation {
    pub async fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(OPENBENCH_DATABASE);
        let options = SqliteConnectOptions::new().filename(&path).read_only(true);
        let mut db = SqliteConnection::connect_with(&options)
            .await
            .map_err(unusable(&path))?;
        // The newest of the columns that every supported schema has.
        let probe =
            sqlx::query("SELECT dev_engine, use_penta, upload_pgns FROM OpenBench_test LIMIT 0");
        probe.execute(&mut db).await.map_err(|cause| {
            unusable(&path)(format!(
                "it is not the database of an OpenBench from 2024 or later ({cause}); for an older one, update OpenBench and run `manage.py migrate` first"
            ))
        })?;
        let config = read_json(&folder.join("Config/config.json"))?;
        Ok(Self {
            folder: folder.to_owned(),
            config,
            db,
        })
    }

    pub async fn read(&mut self) -> Result<Rows, Error> {
        let reading = async {
            let mut db = self.db.begin().await?;
            let mut all = async |sql| sqlx::query(sql).fetch_all(&mut *db).await;
            let has_parameters =
                !all("SELECT 1 FROM sqlite_schema WHERE name = 'OpenBench_spsaparameter'")
                    .await?
                    .is_empty();
            Ok::<_, sqlx::Error>(Rows {
                accounts: all(ACCOUNTS).await?,
                networks: all("SELECT * FROM OpenBench_network ORDER BY id").await?,
                tests: all(TESTS).await?,
                parameters: by_test(if has_parameters {
                    all(PARAMETERS).await?
                } else {
                    Vec::new()
                })?,
                events: by_test(all("SELECT * FROM OpenBench_logevent ORDER BY id").await?)?,
                machines: all("SELECT count(*) FROM OpenBench_machine")
                    .await?
                    .iter()
                    .try_fold(0, |_, row| row.try_get(0))?,
            })
        };
        reading
            .await
            .map_err(unusable(&self.folder.join(OPENBENCH_DATABASE)))
    }
}

fn by_test(rows: Vec<SqliteRow>) -> sqlx::Result<HashMap<u64, Vec<SqliteRow>>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for row in rows {
        groups
            .entry(row.try_get::<i64, _>("test_id")?.cast_unsigned())
            .or_default()
            .push(row);
    }
    Ok(groups)
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let text = decode_text(std::fs::read(path).map_err(Error::at(path))?);
    serde_json::from_str(&text).map_err(unusable(path))
}

fn unusable<E: ToString>(path: &Path) -> impl FnOnce(E) -> Error {
    move |cause| Error::at(path)(io::Error::new(ErrorKind::InvalidData, cause.to_string()))
}

/// Reads the columns of a row. Each error is the reason why that row is left out.
pub(super) trait Fields {
    fn field<T: for<'r> Decode<'r, Sqlite> + Type<Sqlite>>(
        &self,
        column: &str,
    ) -> Result<T, String>;
    /// For a column that may be null, or that only some schemas have.
    fn or_default<T: for<'r> Decode<'r, Sqlite> + Type<Sqlite> + Default>(
        &self,
        column: &str,
    ) -> Result<T, String>;
    /// Django stores times in UTC, with no zone.
    fn moment(&self, column: &str) -> Result<Timestamp, String>;
}

impl Fields for SqliteRow {
    fn field<T: for<'r> Decode<'r, Sqlite> + Type<Sqlite>>(
        &self,
        column: &str,
    ) -> Result<T, String> {
        self.try_get(column).map_err(|error| error.to_string())
    }

    fn or_default<T: for<'r> Decode<'r, Sqlite> + Type<Sqlite> + Default>(
        &self,
        column: &str,
    ) -> Result<T, String> {
        match self.try_get::<Option<T>, _>(column) {
            Err(sqlx::Error::ColumnNotFound(_)) => Ok(T::default()),
            value => value
                .map(Option::unwrap_or_default)
                .map_err(|error| error.to_string()),
        }
    }

    fn moment(&self, column: &str) -> Result<Timestamp, String> {
        let time = self.field::<String>(column)?.parse::<DateTime>();
        time.and_then(|time| Offset::UTC.to_timestamp(time))
            .map_err(|error| format!("{column}: {error}"))
    }
}
