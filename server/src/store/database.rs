//! Opening the database and bringing its schema up to date.

use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, SqlStr, Sqlite, SqlitePool};
use tokio::time::timeout;

use super::files;
use crate::{DataDir, Error, os};

/// Version N is the Nth entry. Entries are only ever added.
const MIGRATIONS: [(&str, &str); 7] = [
    ("schema", include_str!("../../migrations/0001_schema.sql")),
    (
        "checksums",
        include_str!("../../migrations/0002_checksums.sql"),
    ),
    (
        "tournaments",
        include_str!("../../migrations/0003_tournaments.sql"),
    ),
    ("teams", include_str!("../../migrations/0004_teams.sql")),
    ("forges", include_str!("../../migrations/0005_forges.sql")),
    (
        "measurements",
        include_str!("../../migrations/0006_measurements.sql"),
    ),
    (
        "packed games",
        include_str!("../../migrations/0007_packed_games.sql"),
    ),
];

const READERS: u32 = 4;
/// In KiB when negative. It holds the rows that a large fleet's reports keep changing.
const WRITER_CACHE: &str = "-49152";
/// In pages. The same pages change again and again, so a longer log means less copying.
const LOG_LENGTH: &str = "12288";
/// In bytes. A log that has grown beside a long reader is cut back to this.
const LOG_SIZE: &str = "134217728";
/// In bytes. Beyond this, results wait until no reader holds the log.
const MAX_LOG_SIZE: u64 = 256 << 20;
/// Large, because a bulk insert is a different statement for each number of rows.
const WRITER_STATEMENTS: usize = 512;
const PROGRESS_INTERVAL: Duration = Duration::from_secs(3);
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) type Transaction = sqlx::Transaction<'static, Sqlite>;

/// One connection that writes, so that transactions never contend, and a few that read.
#[derive(Clone, Debug)]
pub(crate) struct Store {
    pub(super) writer: SqlitePool,
    pub(super) readers: SqlitePool,
    pub(super) log_path: PathBuf,
    pub(super) max_log_size: u64,
}

impl Store {
    /// Opens the database, creating or upgrading it if need be.
    pub async fn open(dir: &DataDir) -> Result<Self, Error> {
        // sqlx's own migration lock does nothing on SQLite.
        let path = dir.schema_lock_path();
        let lock = os::open_private(&path).map_err(Error::at(&path))?;
        lock.lock().map_err(Error::at(path))?;

        files::check(dir)?;
        let has_log = files::has_log(dir);
        let store = Self::connect(dir, SqliteConnectOptions::new().create_if_missing(true));
        let version = store.version(dir).await?;
        // Larger pages waste less room on records of a kilobyte or two.
        // A purge can then give pages back without copying the database.
        if version == 0 {
            let layout = sqlx::raw_sql("PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL");
            layout.execute(&store.writer).await?;
        }
        store.migrate(version).await?;
        if version > 0 {
            store.note_restore().await?;
            store.fill_search_columns().await?;
        }
        let journal_mode = sqlx::raw_sql("PRAGMA journal_mode = WAL");
        journal_mode.execute(&store.writer).await?;
        if !has_log {
            store.mark_log(dir).await?;
        }
        Ok(store)
    }

    /// Opens a database that exists, for reading. It says whether its schema is up to date.
    pub async fn open_unchanged(dir: &DataDir) -> Result<(Self, bool), Error> {
        files::check(dir)?;
        // A connection that may write folds a log into the database when it closes. One that may
        // not leaves an empty log behind where there was none.
        let options = SqliteConnectOptions::new().read_only(dir.log_path().exists());
        let store = Self::connect(dir, options);
        let is_current = store.version(dir).await? == MIGRATIONS.len() as u64;
        Ok((store, is_current))
    }

    /// Waits for the queries under way, and folds the log into the database file.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }

    pub async fn coordinator_id(&self) -> Result<String, Error> {
        Ok(sqlx::query_scalar("SELECT id FROM coordinator")
            .fetch_one(&self.readers)
            .await?)
    }

    pub(super) async fn begin(&self) -> Result<Transaction, Error> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }

    fn connect(dir: &DataDir, options: SqliteConnectOptions) -> Self {
        let options = options
            .filename(dir.database_path())
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(BUSY_TIMEOUT)
            .disable_statement_logging();
        let writing = (options.clone())
            .pragma("cache_size", WRITER_CACHE)
            .pragma("wal_autocheckpoint", LOG_LENGTH)
            .pragma("journal_size_limit", LOG_SIZE)
            .statement_cache_capacity(WRITER_STATEMENTS);
        let pool = |connections, options| {
            let pool = SqlitePoolOptions::new()
                .max_connections(connections)
                .test_before_acquire(false);
            pool.idle_timeout(None)
                .max_lifetime(None)
                .connect_lazy_with(options)
        };
        Self {
            writer: pool(1, writing),
            readers: pool(READERS, options),
            log_path: dir.log_path(),
            max_log_size: MAX_LOG_SIZE,
        }
    }

    /// The number of migrations that the database has had. It fails if this release lacks one.
    async fn version(&self, dir: &DataDir) -> Result<u64, Error> {
        let reading = async {
            let tables = "SELECT count(*) FROM sqlite_schema WHERE name = '_sqlx_migrations'";
            if !sqlx::query_scalar(tables).fetch_one(&self.writer).await? {
                return Ok(0);
            }
            let query =
                sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM _sqlx_migrations");
            query.fetch_one(&self.writer).await
        };
        match reading.await.map_err(Error::from) {
            Ok(0) if dir.was_used() => Err(files::lost(dir, "holds nothing")),
            Ok(version) if version > MIGRATIONS.len() as u64 => {
                Err(Error::NewerDatabase(dir.database_path()))
            }
            Err(Error::Damaged(why)) => Err(files::lost(dir, &format!("cannot be read ({why})"))),
            other => other,
        }
    }

    /// Each step is one transaction. Some read every game, so a slow upgrade says how far it is.
    async fn migrate(&self, from: u64) -> Result<(), Error> {
        let migrations = (1..).zip(MIGRATIONS).map(|(version, (name, sql))| {
            Migration::new(
                version,
                name.into(),
                MigrationType::Simple,
                SqlStr::from_static(sql),
                false,
            )
        });
        let migrator = Migrator::with_migrations(migrations.collect());
        let last = MIGRATIONS.len() as u64;
        for format in (from + 1).min(last)..=last {
            let mut step = pin!(migrator.run_to(format.cast_signed(), &self.writer));
            let outcome = loop {
                if let Ok(outcome) = timeout(PROGRESS_INTERVAL, &mut step).await {
                    break outcome;
                }
                tracing::warn!("upgrading the database: format {format} of {last}");
            };
            outcome.map_err(|error| Error::Database(error.into()))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use elomill_model::SeriesKind;
    use strum::VariantArray;

    /// With no migration, an older release would open the database and end the series as damaged.
    #[test]
    fn each_kind_of_series_after_the_first_five_is_named_in_a_migration() {
        let first = ["chain", "race", "gauntlet", "history", "bisect"];
        for kind in SeriesKind::VARIANTS.iter().map(<&str>::from) {
            let is_named = super::MIGRATIONS[2..].iter().any(|it| it.1.contains(kind));
            assert!(
                first.contains(&kind) || is_named,
                "add a migration that names `{kind}`"
            );
        }
    }
}
