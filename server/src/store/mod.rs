//! The SQLite database. All SQL is in these modules.

mod accounts;
mod audit_log;
mod catalog;
mod codec;
mod contributors;
mod events;
mod games;
mod invitations;
mod leases;
mod maintenance;
mod pairs;
mod rights;
mod search;
mod series;
mod tests;
mod tokens;
mod trails;
mod tunes;
mod uploads;
mod webhooks;
mod workers;
mod write;

use std::time::Duration;

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{SqlStr, SqlitePool};

pub(crate) use self::accounts::StoredAccount;
pub(crate) use self::codec::{StoredGames, pack_games};
pub(crate) use self::tests::Submission;
pub(crate) use self::tokens::NewToken;
pub(crate) use self::webhooks::Delivery;
use crate::{DataDir, Error, os};

/// Version N is the Nth entry. Entries are only ever added.
const MIGRATIONS: [(&str, &str); 1] =
    [("schema", include_str!("../../migrations/0001_schema.sql"))];

const READERS: u32 = 4;
/// In KiB when negative. It holds the rows that a large fleet's reports keep changing.
const WRITER_CACHE: &str = "-32768";
/// In pages. The same pages change again and again, so a longer log means less copying.
const LOG_LENGTH: &str = "4096";
/// The writer's statements differ by their number of rows.
const WRITER_STATEMENTS: usize = 512;
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// One connection that writes, so that transactions never contend, and a few that read.
#[derive(Clone, Debug)]
pub(crate) struct Store {
    writer: SqlitePool,
    readers: SqlitePool,
}

impl Store {
    /// Opens the database, creating or upgrading it if need be.
    pub async fn open(dir: &DataDir) -> Result<Self, Error> {
        let options = SqliteConnectOptions::new()
            .filename(dir.database_path())
            .create_if_missing(true)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(BUSY_TIMEOUT);
        let writing = (options.clone())
            .pragma("cache_size", WRITER_CACHE)
            .pragma("wal_autocheckpoint", LOG_LENGTH)
            .statement_cache_capacity(WRITER_STATEMENTS);
        let pool = |connections, options| {
            let pool = SqlitePoolOptions::new()
                .max_connections(connections)
                .test_before_acquire(false);
            pool.idle_timeout(None)
                .max_lifetime(None)
                .connect_lazy_with(options)
        };
        let store = Self {
            writer: pool(1, writing),
            readers: pool(READERS, options),
        };
        store.migrate(dir).await?;
        Ok(store)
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

    async fn migrate(&self, dir: &DataDir) -> Result<(), Error> {
        // sqlx's own migration lock does nothing on SQLite.
        let path = dir.schema_lock_path();
        let lock = os::open_private(&path).map_err(Error::at(&path))?;
        lock.lock().map_err(Error::at(path))?;

        // Larger pages waste less room on records of a kilobyte or two. Both settings persist.
        let settings = "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL";
        sqlx::raw_sql(settings).execute(&self.writer).await?;

        let migrations = (1..).zip(MIGRATIONS).map(|(version, (name, sql))| {
            Migration::new(
                version,
                name.into(),
                MigrationType::Simple,
                SqlStr::from_static(sql),
                false,
            )
        });
        match Migrator::with_migrations(migrations.collect())
            .run(&self.writer)
            .await
        {
            Err(MigrateError::VersionMissing(_)) => Err(Error::NewerDatabase(dir.database_path())),
            other => other.map_err(|error| Error::Database(error.into())),
        }
    }
}
