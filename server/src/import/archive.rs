//! The games of an imported test: a tar of PGN files, each compressed with bzip2.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bzip2::read::MultiBzDecoder;
use elomill_proto::{BlobStore, Digest};

use crate::ExportPage;

/// Well inside the size of a message.
const PAGE_BYTES: u64 = 2 << 20;
const MAX_LINE_BYTES: u64 = 1 << 20;
const BLOCK_BYTES: u64 = 512;
/// A position is the block at which a member starts, and in this many low bits, the bytes of its
/// text that have been read.
const TEXT_BITS: u32 = 32;

/// The files with games, by their tests: `PGNs/TEST.pgn.tar`, and the `TEST.*.pgn.bz2` that have not
/// been moved into that yet.
pub(super) fn files(media: &Path) -> HashMap<u64, Vec<PathBuf>> {
    let mut files = HashMap::<_, Vec<_>>::new();
    for (folder, ending) in [
        (media.join("PGNs"), ".pgn.tar"),
        (media.to_owned(), ".pgn.bz2"),
    ] {
        let mut names: Vec<_> = fs::read_dir(&folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.file_name())
            .collect();
        names.sort();
        for name in names
            .iter()
            .filter_map(|it| it.to_str())
            .filter(|it| it.ends_with(ending))
        {
            if let Some(Ok(test)) = name.split('.').next().map(str::parse) {
                files.entry(test).or_default().push(folder.join(name));
            }
        }
    }
    files
}

/// Stores them as one tar, whose members have one block of header each.
pub(super) fn store(files: &[PathBuf], blobs: &BlobStore) -> io::Result<Digest> {
    let mut archive = tar::Builder::new(BufWriter::new(blobs.writer()?));
    let mut add = |size, content: &mut dyn Read| {
        let mut header = tar::Header::new_gnu();
        header.set_size(size);
        let mut content = content.take(size);
        archive.append_data(&mut header, "games.pgn.bz2", &mut content)?;
        match content.limit() {
            0 => Ok(()),
            _ => Err(io::Error::other("it is cut short")),
        }
    };
    for path in files {
        let mut file = File::open(path)?;
        if path.extension().is_some_and(|it| it == "bz2") {
            add(file.metadata()?.len(), &mut file)?;
            continue;
        }
        for member in tar::Archive::new(BufReader::new(file)).entries()? {
            let mut member = member?;
            add(member.size(), &mut member)?;
        }
    }
    archive.into_inner()?.into_inner()?.finish()
}

/// The text from `position` on. A member that cannot be read is named as damage, and passed over.
pub(crate) fn page(path: &Path, position: u64) -> ExportPage {
    let (block, mut skipped) = (position >> TEXT_BITS, position % (1 << TEXT_BITS));
    let mut page = ExportPage::default();
    let mut read = || {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(block * BLOCK_BYTES))?;
        for member in tar::Archive::new(file).entries()? {
            let member = member?;
            let start = block + member.raw_header_position() / BLOCK_BYTES;
            let before = page.data.len();
            match read_member(member, skipped, &mut page.data) {
                Ok(true) => page.data.push(b'\n'),
                Ok(false) => {
                    page.next_pair =
                        Some((start << TEXT_BITS) + skipped + (page.data.len() - before) as u64);
                    break;
                }
                Err(cause) => {
                    page.data.truncate(before);
                    page.damage.push(format!(
                        "the games at byte {} of its archive: {cause}",
                        start * BLOCK_BYTES
                    ));
                }
            }
            skipped = 0;
        }
        io::Result::Ok(())
    };
    if let Err(cause) = read() {
        page.damage
            .push(format!("the archive of its games: {cause}"));
    }
    page.records = page
        .data
        .split(|&byte| byte == b'\n')
        .filter(|line| line.starts_with(b"[Event "))
        .count() as u64;
    page
}

/// Adds whole lines while the page has room, and says whether those were all.
fn read_member(member: impl Read, skipped: u64, page: &mut Vec<u8>) -> io::Result<bool> {
    let mut text = BufReader::new(MultiBzDecoder::new(member).take((1 << TEXT_BITS) - 1));
    io::copy(&mut (&mut text).take(skipped), &mut io::sink())?;
    (&mut text)
        .take(PAGE_BYTES.saturating_sub(page.len() as u64))
        .read_to_end(page)?;
    (&mut text).take(MAX_LINE_BYTES).read_until(b'\n', page)?;
    Ok(text.fill_buf()?.is_empty())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use bzip2::{Compression, write::BzEncoder};

    use super::*;

    #[test]
    fn pages_join_to_all_sound_members_however_large() {
        let folder = tempfile::tempdir().unwrap();
        let large = "[Event \"é\"]\n\ne4 e5 1-0\n\n".repeat(200_000);
        for (name, text) in [
            ("7.1.pgn.bz2", "first\n"),
            ("7.2.pgn.bz2", &large),
            ("7.4.pgn.bz2", "last\n"),
        ] {
            let mut file = BzEncoder::new(
                File::create(folder.path().join(name)).unwrap(),
                Compression::fast(),
            );
            file.write_all(text.as_bytes()).unwrap();
        }
        fs::write(folder.path().join("7.3.pgn.bz2"), "not bzip2").unwrap();
        let blobs = BlobStore::open(&folder.path().join("blobs")).unwrap();
        let path = blobs.path(store(&files(folder.path())[&7], &blobs).unwrap());

        let (mut text, mut games, mut damage, mut pages, mut next) =
            (String::new(), 0, 0, 0, Some(0));
        while let Some(position) = next {
            let page = page(&path, position);
            text += str::from_utf8(&page.data).unwrap();
            (games, damage, pages, next) = (
                games + page.records,
                damage + page.damage.len(),
                pages + 1,
                page.next_pair,
            );
        }
        assert!(text == format!("first\n\n{large}\nlast\n\n"));
        assert_eq!((games, damage, pages), (200_000, 1, 3));
    }
}
