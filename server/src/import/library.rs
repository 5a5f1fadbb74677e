//! Engines, with their presets, and their networks.

use std::collections::HashMap;
use std::fs::File;

use elomill_model::FileKind;
use elomill_proto::{BlobStore, Digest};
use elomill_submit::{GitUrl, NewProject};
use sqlx::sqlite::SqliteRow;

use super::installation::{Fields, Installation, read_json};
use super::{ImportReport, books};
use crate::auth::local_name;
use crate::catalog::{EngineChange, check_name};
use crate::store::Store;
use crate::{Error, NamedFile};

/// The library's networks, by the first 8 digits of their hashes, as `OpenBench` names them.
pub(super) type Networks = HashMap<String, NamedFile>;

#[derive(serde::Deserialize)]
struct Description {
    source: String,
    #[serde(default)]
    private: bool,
}

pub(super) async fn import(
    source: &Installation,
    rows: &[SqliteRow],
    store: &Store,
    blobs: &BlobStore,
    report: &mut ImportReport,
) -> Result<Networks, Error> {
    books::import(source, store, blobs, report).await?;
    let files = store.named_files(FileKind::Network).await?.into_iter();
    let mut networks: Networks = files.map(|file| (short_hash(file.sha256), file)).collect();
    let mut defaults = HashMap::new();
    for row in rows {
        let [engine, name, hash] =
            ["engine", "name", "sha256"].map(|it| row.field::<String>(it).unwrap_or_default());
        let (hash, mut problem) = (hash.to_uppercase(), None);
        if !networks.contains_key(&hash) {
            match read_network(source, row, &hash, &networks, blobs) {
                Ok(file) => {
                    store
                        .add_named_file(FileKind::Network, &file, &local_name())
                        .await?;
                    networks.insert(hash.clone(), file);
                    report.networks += 1;
                }
                Err(why) => problem = Some(why),
            }
        }
        if let Some(file) = networks.get(&hash) {
            problem = (file.name != name)
                .then(|| format!("only its name, as the library has it as {}", file.name));
            if row.field("default") == Ok(true) {
                defaults.insert(engine.clone(), file.name.clone());
            }
        }
        report
            .left_out
            .extend(problem.map(|why| format!("the network {name} of {engine}: {why}")));
    }
    for name in &source.config.engines {
        if store.engine(name).await.is_err() {
            let outcome = add_engine(source, name, defaults.get(name), store, report).await;
            report
                .left_out
                .extend(outcome.err().map(|why| format!("the engine {name}: {why}")));
        }
    }
    Ok(networks)
}

fn short_hash(digest: Digest) -> String {
    format!("{digest:.8}").to_uppercase()
}

fn read_network(
    source: &Installation,
    row: &SqliteRow,
    hash: &str,
    known: &Networks,
    blobs: &BlobStore,
) -> Result<NamedFile, String> {
    let (engine, name): (String, String) = (row.field("engine")?, row.field("name")?);
    // In OpenBench each engine has its own names.
    let is_free = |name: &String| {
        check_name(name).is_ok() && !known.values().any(|it| it.name.eq_ignore_ascii_case(name))
    };
    let mut names = [name.clone(), format!("{engine}-{name}"), hash.to_owned()].into_iter();
    let name = names
        .find(is_free)
        .ok_or("the library has no free name for it")?;
    let path = source.folder.join("Media").join(hash);
    let unreadable = |error| format!("cannot read {}: {error}", path.display());
    if short_hash(Digest::of_file(&path).map_err(unreadable)?) != hash {
        return Err(format!("{} does not match its hash", path.display()));
    }
    let digest = File::open(&path)
        .and_then(|file| blobs.insert(file))
        .map_err(unreadable)?;
    let file = NamedFile::of(
        FileKind::Network,
        &name,
        &path,
        digest,
        &row.field::<String>("author")?,
    );
    Ok(NamedFile {
        created_at: row.moment("created")?,
        ..file.map_err(|error| error.to_string())?
    })
}

/// Its repository is not asked, since the coordinator may run elsewhere, with other keys.
async fn add_engine(
    source: &Installation,
    name: &str,
    network: Option<&String>,
    store: &Store,
    report: &mut ImportReport,
) -> Result<(), Error> {
    check_name(name)?;
    let path = source.folder.join("Engines").join(format!("{name}.json"));
    let description: Description = read_json(&path)?;
    let url: GitUrl = description.source.trim().parse()?;
    // A preset names its book even if that is missing, so that no test silently plays from another.
    let (settings, mut notes) = match NewProject::from_openbench_with(&path, &source.config.books) {
        Ok(project) => (Some(project.text), project.notes),
        Err(error) => (
            None,
            vec![format!("all, as they cannot be translated: {error}")],
        ),
    };
    if description.private {
        notes.push("its ready builds; the coordinator needs a key for its repository, and workers get its source".to_owned());
    }
    let by = local_name();
    store.add_engine(name, url.as_str(), &by).await?;
    let change = EngineChange {
        url: None,
        network: network.map(String::as_str),
        settings: settings.as_deref(),
    };
    store.change_engine(name, change, &by).await?;
    report.engines += 1;
    report.left_out.extend(
        notes
            .iter()
            .map(|note| format!("of the settings of {name}: {note}")),
    );
    Ok(())
}
