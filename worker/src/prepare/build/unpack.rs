//! Unpacking a source snapshot, which may have been made with ill will.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use tar::{Archive, EntryType};
use tokio_util::sync::CancellationToken;

use crate::{launch, machine::MEGABYTE};

/// Far above any engine's source, networks included.
pub const MAX_BYTES: u64 = 4096 * MEGABYTE;
/// What an entry takes on a disk besides its content, which bounds their number.
const ENTRY_BYTES: u64 = 4096;

/// Writes the files, folders and links of a `.tar.zst` into `folder`, and nothing outside it.
pub fn unpack(
    snapshot: &Path,
    folder: &Path,
    max_bytes: u64,
    cancel: &CancellationToken,
) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // This also bounds the long names and attributes that are read before their entry is seen.
    let stream = zstd::Decoder::new(File::open(snapshot)?)?.take(max_bytes);
    let mut archive = Archive::new(stream);
    let mut bytes = 0_u64;
    for entry in archive.entries()? {
        launch::check(cancel)?;
        let mut entry = entry?;
        bytes = bytes.saturating_add(entry.size().saturating_add(ENTRY_BYTES));
        if bytes > max_bytes {
            let megabytes = max_bytes / MEGABYTE;
            return Err(io::Error::other(format!("it is over {megabytes} MB")));
        }
        let is_wanted = matches!(
            entry.header().entry_type(),
            EntryType::Regular | EntryType::Directory | EntryType::Symlink | EntryType::Link
        );
        if is_wanted && !entry.unpack_in(folder)? {
            let path = entry.path()?.display().to_string();
            return Err(io::Error::other(format!("`{path}` leads out of it")));
        }
    }
    Ok(())
}
