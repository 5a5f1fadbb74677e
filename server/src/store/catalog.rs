//! Registered engines, and the names of books and networks.

use elomill_model::FileKind;
use elomill_proto::Digest;
use sqlx::{Row, sqlite::SqliteRow};

use super::Store;
use super::audit_log::commit_as;
use super::codec::{Columns, present};
use crate::auth::AuditEvent;
use crate::catalog::EngineChange;
use crate::{Action, Engine, Error, NamedFile};

impl Store {
    pub async fn engines(&self) -> Result<Vec<Engine>, Error> {
        let query = sqlx::query("SELECT * FROM engines ORDER BY name");
        let rows = query.fetch_all(&self.readers).await?;
        rows.iter().map(engine).collect()
    }

    pub async fn engine(&self, name: &str) -> Result<Engine, Error> {
        let query = sqlx::query("SELECT * FROM engines WHERE name = ?").bind(name);
        let row = query.fetch_optional(&self.readers).await?;
        engine(&row.ok_or_else(|| Error::NotInCatalog("engine", name.to_owned()))?)
    }

    pub async fn add_engine(&self, name: &str, url: &str, by: &str) -> Result<Engine, Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query(
            "INSERT INTO engines (name, url, added_by) VALUES (?, ?, ?)
             ON CONFLICT DO NOTHING RETURNING *",
        );
        let query = query.bind(name).bind(url).bind(by);
        let row = query.fetch_optional(&mut *db).await?;
        let added = engine(&row.ok_or_else(|| Error::NameTaken(name.to_owned()))?)?;
        let event = AuditEvent::new(by, Action::RegisterEngine, format!("{name}: {url}"));
        commit_as(db, &event).await?;
        Ok(added)
    }

    pub async fn change_engine(
        &self,
        name: &str,
        change: EngineChange<'_>,
        by: &str,
    ) -> Result<Engine, Error> {
        let network = match change.network {
            Some(network) if !network.is_empty() => {
                Some(self.named_file(FileKind::Network, network).await?.name)
            }
            other => other.map(str::to_owned),
        };
        let mut db = self.begin().await?;
        let query = sqlx::query(
            "UPDATE engines SET network = nullif(coalesce(?, network), ''),
                                settings = nullif(coalesce(?, settings), ''),
                                url = coalesce(?, url)
             WHERE name = ? RETURNING *",
        );
        let query = query
            .bind(network)
            .bind(change.settings)
            .bind(change.url)
            .bind(name);
        let row = query.fetch_optional(&mut *db).await?;
        let changed = engine(&row.ok_or_else(|| Error::NotInCatalog("engine", name.to_owned()))?)?;
        let network = changed.network.as_deref().unwrap_or("none");
        let settings = (changed.settings.as_ref())
            .map_or("none".to_owned(), |it| format!("{:.12}", Digest::of(it)));
        let detail = format!(
            "{name}: network {network}, settings {settings}, address {}",
            changed.url
        );
        commit_as(db, &AuditEvent::new(by, Action::ChangeEngine, detail)).await?;
        Ok(changed)
    }

    pub async fn remove_engine(&self, name: &str, by: &str) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query("DELETE FROM engines WHERE name = ?").bind(name);
        if query.execute(&mut *db).await?.rows_affected() == 0 {
            return Err(Error::NotInCatalog("engine", name.to_owned()));
        }
        commit_as(db, &AuditEvent::new(by, Action::RemoveEngine, name)).await
    }

    /// The newest first.
    pub async fn named_files(&self, kind: FileKind) -> Result<Vec<NamedFile>, Error> {
        let query = sqlx::query("SELECT * FROM named_files WHERE shelf = ? ORDER BY rowid DESC");
        let query = query.bind(<&str>::from(kind));
        let rows = query.fetch_all(&self.readers).await?;
        rows.iter().map(named_file).collect()
    }

    pub async fn named_file(&self, kind: FileKind, name: &str) -> Result<NamedFile, Error> {
        let query = sqlx::query("SELECT * FROM named_files WHERE shelf = ? AND name = ?");
        let query = query.bind(<&str>::from(kind)).bind(name);
        let row = query.fetch_optional(&self.readers).await?;
        named_file(&row.ok_or_else(|| Error::NotInCatalog(kind.into(), name.to_owned()))?)
    }

    /// The same content cannot be added under a second name, so that an upload quota also bounds
    /// the number of names.
    pub async fn add_named_file(
        &self,
        kind: FileKind,
        file: &NamedFile,
        by: &str,
    ) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query =
            sqlx::query_scalar("SELECT name FROM named_files WHERE shelf = ? AND sha256 = ?");
        let query = query.bind(<&str>::from(kind)).bind(Vec::from(file.sha256));
        if let Some(twin) = query.fetch_optional(&mut *db).await? {
            return Err(Error::SameFile(twin));
        }
        let query = sqlx::query(
            "INSERT INTO named_files (shelf, name, sha256, bytes, openings, chess960, added_by, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        )
        .bind(<&str>::from(kind))
        .bind(&file.name)
        .bind(Vec::from(file.sha256))
        .bind(file.bytes.cast_signed())
        .bind(file.openings.map(u64::cast_signed))
        .bind(file.chess960)
        .bind(&file.added_by).bind(file.created_at.as_second());
        if query.execute(&mut *db).await?.rows_affected() == 0 {
            return Err(Error::NameTaken(file.name.clone()));
        }
        let detail = format!("{kind} {}: {}", file.name, file.sha256);
        commit_as(db, &AuditEvent::new(by, Action::AddFile, detail)).await
    }

    pub async fn remove_named_file(
        &self,
        kind: FileKind,
        name: &str,
        by: &str,
    ) -> Result<(), Error> {
        let mut db = self.begin().await?;
        let query = sqlx::query("DELETE FROM named_files WHERE shelf = ? AND name = ?");
        let query = query.bind(<&str>::from(kind)).bind(name);
        query.execute(&mut *db).await?;
        let event = AuditEvent::new(by, Action::RemoveFile, format!("{kind} {name}"));
        commit_as(db, &event).await
    }
}

fn engine(row: &SqliteRow) -> Result<Engine, Error> {
    Ok(Engine {
        name: row.try_get("name")?,
        url: row.try_get("url")?,
        network: row.try_get("network")?,
        settings: row.try_get("settings")?,
        added_by: row.try_get("added_by")?,
        created_at: present(row.time("created_at"))?,
    })
}

fn named_file(row: &SqliteRow) -> Result<NamedFile, Error> {
    Ok(NamedFile {
        name: row.try_get("name")?,
        sha256: row.sha256()?,
        bytes: row.try_get("bytes")?,
        openings: row.try_get("openings")?,
        chess960: row.try_get("chess960")?,
        added_by: row.try_get("added_by")?,
        created_at: present(row.time("created_at"))?,
    })
}
