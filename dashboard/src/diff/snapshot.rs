//! Reading a source snapshot without unpacking it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use elomill_proto::Digest;
use tar::EntryType;

const MAX_UNPACKED_BYTES: u64 = 512 << 20;
const MAX_FILES: usize = 100_000;
const MAX_PATH_BYTES: usize = 1024;
const MAX_TEXT_BYTES: u64 = 512 << 10;

/// The digest of each file, by its path.
pub fn digests(snapshot: &Path) -> io::Result<BTreeMap<String, Digest>> {
    let mut digests = BTreeMap::new();
    visit(snapshot, |path, content| {
        digests.insert(path, Digest::of_stream(content)?);
        Ok(())
    })?;
    Ok(digests)
}

/// The text of each wanted file that the snapshot has; `None` for one that is binary or large.
pub fn texts(snapshot: &Path, wanted: &[&String]) -> io::Result<BTreeMap<String, Option<String>>> {
    let mut texts = BTreeMap::new();
    visit(snapshot, |path, content| {
        if wanted.contains(&&path) {
            let mut bytes = Vec::new();
            content.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)?;
            let is_text = bytes.len() as u64 <= MAX_TEXT_BYTES && !bytes.contains(&0);
            let text = is_text.then(|| String::from_utf8_lossy(&bytes).into_owned());
            texts.insert(path, text);
        }
        Ok(())
    })?;
    Ok(texts)
}

/// Visits each file. The content of a link is where it points, as in git.
fn visit(
    snapshot: &Path,
    mut each: impl FnMut(String, &mut dyn Read) -> io::Result<()>,
) -> io::Result<()> {
    let too_large = || io::Error::other("a snapshot is too large");
    let unpacked = zstd::Decoder::new(File::open(snapshot)?)?.take(MAX_UNPACKED_BYTES);
    let mut archive = tar::Archive::new(unpacked);
    let read = archive
        .entries()?
        .enumerate()
        .try_for_each(|(seen, entry)| {
            let mut entry = entry?;
            if seen >= MAX_FILES || entry.path_bytes().len() > MAX_PATH_BYTES {
                return Err(too_large());
            }
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            // A regular file's header can name a link target too. The type decides, as it does
            // when a worker unpacks it, so that the diff shows what is built.
            match entry.header().entry_type() {
                EntryType::Regular => each(path, &mut entry),
                EntryType::Symlink | EntryType::Link => {
                    each(path, &mut &*entry.link_name_bytes().unwrap_or_default())
                }
                _ => Ok(()),
            }
        });
    if archive.into_inner().limit() == 0 {
        return Err(too_large());
    }
    read
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_cannot_hide_its_content_behind_a_links_target() {
        let mut archive = tar::Builder::new(Vec::new());
        for (name, kind, content) in [
            ("file", EntryType::Regular, "built"),
            ("link", EntryType::Symlink, ""),
        ] {
            let mut header = tar::Header::new_gnu();
            header.set_entry_type(kind);
            header.set_link_name("target").unwrap();
            header.set_size(content.len() as u64);
            let content = content.as_bytes();
            archive.append_data(&mut header, name, content).unwrap();
        }
        let snapshot = tempfile::NamedTempFile::new().unwrap();
        zstd::stream::copy_encode(&*archive.into_inner().unwrap(), &snapshot, 1).unwrap();
        let digests = digests(snapshot.path()).unwrap();
        assert_eq!(digests["file"], Digest::of("built"));
        assert_eq!(digests["link"], Digest::of("target"));
    }
}
