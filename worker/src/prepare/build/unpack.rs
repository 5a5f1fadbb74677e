//! Unpacking a source snapshot, which may be malicious.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use tar::{Archive, EntryType};
use tokio_util::sync::CancellationToken;

use super::windows_source::WindowsSource;
use crate::{launch, machine::MEGABYTE};

/// Far above any engine's source, networks included.
pub const MAX_BYTES: u64 = 4096 * MEGABYTE;
/// What an entry takes on a disk besides its content. Counting it bounds the number of entries.
const ENTRY_BYTES: u64 = 4096;
/// The limit on an entry's header, because its long names and attributes are read into memory.
const HEADER_BYTES: u64 = MEGABYTE;

/// Writes the files, folders and links of a `.tar.zst` into `folder`, and nothing outside it.
pub fn unpack(
    snapshot: &Path,
    folder: &Path,
    max_bytes: u64,
    cancel: &CancellationToken,
) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let allowance = Cell::new(HEADER_BYTES);
    let mut archive = Archive::new(LimitedReader {
        stream: zstd::Decoder::new(File::open(snapshot)?)?,
        allowance: &allowance,
    });
    let mut bytes = 0_u64;
    let mut windows = cfg!(windows).then(WindowsSource::default);
    for entry in archive.entries()? {
        launch::check(cancel)?;
        let mut entry = entry?;
        let path = folder.join(entry.path()?);
        let new_folders = path.ancestors().skip(1).take_while(|above| !above.exists());
        let overhead = ENTRY_BYTES * (1 + new_folders.count() as u64);
        let header = HEADER_BYTES.saturating_sub(allowance.get());
        bytes = bytes.saturating_add(entry.size().saturating_add(overhead.max(header)));
        if bytes > max_bytes {
            let megabytes = max_bytes / MEGABYTE;
            return Err(io::Error::other(format!("it is over {megabytes} MB")));
        }
        allowance.set(entry.size());
        let is_wanted = matches!(
            entry.header().entry_type(),
            EntryType::Regular | EntryType::Directory | EntryType::Symlink | EntryType::Link
        );
        let is_wanted = match &mut windows {
            Some(windows) if is_wanted => windows.admit(&entry)?,
            _ => is_wanted,
        };
        if is_wanted && !entry.unpack_in(folder)? {
            let path = entry.path()?.display().to_string();
            return Err(io::Error::other(format!("`{path}` leads out of it")));
        }
        io::copy(&mut entry, &mut io::sink())?;
        allowance.set(HEADER_BYTES);
    }
    windows.map_or(Ok(()), |it| it.copy_links(folder, max_bytes - bytes))
}

/// Fails once `allowance` bytes have been read. Unlike that of `Take`, the limit can be changed
/// while the archive owns the reader.
struct LimitedReader<'a, R> {
    stream: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for LimitedReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let allowance = self.allowance.get();
        if allowance == 0 && !buffer.is_empty() {
            return Err(io::Error::other("an entry's header is too long"));
        }
        let count = (&mut self.stream).take(allowance).read(buffer)?;
        self.allowance.set(allowance - count as u64);
        Ok(count)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// A snapshot of these paths and contents. A content of `-> path` makes a symbolic link,
    /// `=> path` a hard link, and `/` a folder.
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
            } else if let Some(target) = content.strip_prefix("=> ") {
                header.set_entry_type(EntryType::Link);
                header.set_link_name(target).unwrap();
                content = "";
            } else if content == "/" {
                header.set_entry_type(EntryType::Directory);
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
            // Windows makes no link, so there `up` is a plain folder.
            let is_harmless = cfg!(windows) && files.len() > 1;
            assert_eq!(unpack_in(root.path(), files).is_ok(), is_harmless);
            assert!(!root.path().join("escaped").exists());
        }
    }

    #[test]
    fn links_give_no_hold_on_what_is_outside() {
        for files in [
            &[("hard", "=> ../outside/file")][..],
            &[("up", "-> ../outside"), ("hard", "=> up/file")],
            &[("file", "-> ../outside/file"), ("file", "overwritten")],
            &[("folder", "-> ../outside"), ("folder", "/")],
        ] {
            let root = tempfile::tempdir().unwrap();
            let outside = root.path().join("outside");
            fs::create_dir(&outside).unwrap();
            fs::write(outside.join("file"), "kept").unwrap();
            let mode = || fs::metadata(&outside).unwrap().permissions();
            let before = mode();
            let _ = unpack_in(root.path(), files);
            assert_eq!(fs::read(outside.join("file")).unwrap(), b"kept");
            assert_eq!(mode(), before, "{files:?}");
            assert!(!root.path().join("source/hard").exists(), "{files:?}");
        }
    }

    #[test]
    fn a_long_name_is_read_but_an_endless_one_is_not() {
        let unpack_named = |name: &str| {
            let root = tempfile::tempdir().unwrap();
            let mut builder = tar::Builder::new(Vec::new());
            let mut header = tar::Header::new_gnu();
            header.set_size(0);
            builder.append_data(&mut header, name, io::empty()).unwrap();
            let packed = zstd::encode_all(&*builder.into_inner().unwrap(), 1).unwrap();
            let [snapshot, source] = ["snapshot", "source"].map(|name| root.path().join(name));
            fs::write(&snapshot, packed).unwrap();
            let outcome = unpack(&snapshot, &source, MEGABYTE, &CancellationToken::new());
            outcome.map_err(|error| error.to_string())
        };
        assert_eq!(unpack_named(&"n".repeat(200)), Ok(()));
        let endless = unpack_named(&"n".repeat(2 << 20));
        assert_eq!(endless.unwrap_err(), "an entry's header is too long");
        let deep = unpack_named(&("d/".repeat(300) + "file"));
        assert_eq!(deep.unwrap_err(), "it is over 1 MB");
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
