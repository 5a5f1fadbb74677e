//! Books. An installation has only their addresses, from which its workers download them.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use elomill_arena::unpacked_text;
use elomill_model::FileKind;
use elomill_proto::{BlobStore, Digest};

use super::ImportReport;
use super::installation::{Installation, read_json};
use crate::auth::local_name;
use crate::catalog::check_name;
use crate::store::Store;
use crate::{Error, NamedFile, http};

const MAX_BYTES: u64 = 2 << 30;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_mins(20);

#[derive(serde::Deserialize)]
struct Description {
    /// Of the unpacked text.
    sha: String,
    source: String,
}

pub(super) async fn import(
    source: &Installation,
    store: &Store,
    blobs: &BlobStore,
    report: &mut ImportReport,
) -> Result<(), Error> {
    let known = store.named_files(FileKind::Book).await?;
    let names = source.config.books.iter();
    let names: Vec<_> = names
        .filter(|name| !known.iter().any(|it| it.name.eq_ignore_ascii_case(name)))
        .collect();
    let scratch = tempfile::tempdir().map_err(Error::system)?;
    let (folder, downloads) = (source.folder.as_path(), scratch.path());
    // All at once, so that a host that cannot be reached costs one timeout.
    let found: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = names
            .iter()
            .map(|name| scope.spawn(move || find(folder, name, downloads)))
            .collect();
        threads
            .into_iter()
            .map(|it| it.join().unwrap_or(Err("its download failed".into())))
            .collect()
    });
    for (name, found) in names.into_iter().zip(found) {
        let adding = async {
            let (path, sha) = found?;
            if !Digest::of(unpacked_text(&path, MAX_BYTES)?)
                .to_string()
                .eq_ignore_ascii_case(&sha)
            {
                return Err("it does not match the `sha` in its description".into());
            }
            let by = local_name();
            let file = NamedFile::of(
                FileKind::Book,
                name,
                &path,
                blobs.insert(File::open(&path)?)?,
                &by,
            )?;
            Ok::<_, Failure>(store.add_named_file(FileKind::Book, &file, &by).await?)
        };
        match adding.await {
            Ok(()) => report.books += 1,
            Err(why) => report.left_out.push(format!(
                "the book {name}: {why}. Upload it under that name on the page /books"
            )),
        }
    }
    Ok(())
}

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A copy of the book in the installation, or else a download, and the hash that it must have.
fn find(folder: &Path, name: &str, downloads: &Path) -> Result<(PathBuf, String), Failure> {
    check_name(name)?;
    let Description { sha, source } = read_json(&folder.join(format!("Books/{name}.json")))?;
    let copies = [
        format!("Books/{name}"),
        format!("Books/{name}.zip"),
        format!("Client/Books/{name}"),
    ];
    if let Some(path) = copies
        .iter()
        .map(|it| folder.join(it))
        .find(|it| it.is_file())
    {
        return Ok((path, sha));
    }
    let config = http::config(source.starts_with("https"))
        .timeout_resolve(Some(ANSWER_TIMEOUT))
        .timeout_connect(Some(ANSWER_TIMEOUT))
        .timeout_recv_response(Some(ANSWER_TIMEOUT))
        .timeout_global(Some(DOWNLOAD_TIMEOUT));
    let path = downloads.join(name);
    let download = || {
        let body = config.build().new_agent().get(&source).call()?.into_body();
        Ok::<_, Failure>(io::copy(
            &mut body.into_with_config().limit(MAX_BYTES).reader(),
            &mut File::create(&path)?,
        )?)
    };
    download().map_err(|error| format!("cannot download {source}: {error}"))?;
    Ok((path, sha))
}
