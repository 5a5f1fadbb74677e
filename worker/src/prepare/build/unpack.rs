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

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// A snapshot of these paths and contents. A content of `-> path` makes a symbolic link.
    pub fn archive(files: &[(&str, &str)]) -> Vec<u8> {
        let mut builder = tar::Builder::new(Vec::new());
        for &(path, mut content) in files {
            let mut header = tar::Header::new_old();
            // The setter would refuse the paths that these tests need.
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            if let Some(target) = content.strip_prefix("-> ") {
                header.set_entry_type(EntryType::Symlink);
                header.set_link_name(target).unwrap();
                content = "";
            }
            header.set_size(content.len() as u64);
            header.set_mode(0o644);
            header.set_cksum();
            builder.append(&header, content.as_bytes()).unwrap();
        }
        zstd::encode_all(builder.into_inner().unwrap().as_slice(), 1).unwrap()
    }

    fn unpack_in(root: &Path, files: &[(&str, &str)]) -> io::Result<()> {
        let snapshot = root.join("snapshot");
        fs::write(&snapshot, archive(files)).unwrap();
        let cancel = CancellationToken::new();
        unpack(&snapshot, &root.join("source"), MEGABYTE, &cancel)
    }

    #[test]
    fn links_within_the_source_work() {
        let root = tempfile::tempdir().unwrap();
        unpack_in(root.path(), &[("a/net", "weights"), ("b", "-> a")]).unwrap();
        assert_eq!(
            fs::read(root.path().join("source/b/net")).unwrap(),
            b"weights"
        );
    }

    #[test]
    fn nothing_is_written_outside() {
        for files in [
            &[("../escaped", "x")][..],
            &[("up", "-> .."), ("up/escaped", "x")],
        ] {
            let root = tempfile::tempdir().unwrap();
            assert!(unpack_in(root.path(), files).is_err());
            assert!(!root.path().join("escaped").exists());
        }
    }

    #[test]
    fn size_and_number_of_files_are_bounded() {
        let large = "0".repeat(2 << 20);
        for files in [vec![("large", large.as_str())], vec![("empty", ""); 300]] {
            let root = tempfile::tempdir().unwrap();
            let error = unpack_in(root.path(), &files).unwrap_err();
            assert_eq!(error.to_string(), "it is over 1 MB");
        }
    }
}
