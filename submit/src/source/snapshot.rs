//! Packing a source into an archive that depends on nothing but its files.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::Stdio;

use elomill_proto::{BlobStore, Digest};
use tar::{Archive, Builder, EntryType, Header};

use super::git::Git;
use super::tree::{Kind, Tree};
use crate::{SubmitError, os};

pub(super) const MIB: u64 = 1 << 20;
/// The most that a source's files may take together.
pub(super) const MAX_SOURCE_BYTES: u64 = 512 * MIB;
const LARGEST_FILES_NAMED: usize = 5;
const COMPRESSION_LEVEL: i32 = 3;

/// Refuses files that are too large together.
pub fn check_size<'a>(files: impl Iterator<Item = (&'a Path, u64)>) -> Result<(), SubmitError> {
    let mut files: Vec<_> = files.collect();
    let total = (files.iter()).fold(0, |total: u64, (_, size)| total.saturating_add(*size));
    if total <= MAX_SOURCE_BYTES {
        return Ok(());
    }
    files.sort_by_key(|&(_, size)| Reverse(size));
    let largest: Vec<String> = (files.iter().take(LARGEST_FILES_NAMED))
        .map(|(path, size)| format!("{} ({} MiB)", path.display(), size.div_ceil(MIB)))
        .collect();
    Err(SubmitError::TooLarge {
        total_mib: total.div_ceil(MIB),
        limit_mib: MAX_SOURCE_BYTES / MIB,
        largest: largest.join(", "),
    })
}

/// Stores `tree` as a zstd-compressed tar archive: in order of path, with no times or owners.
pub fn store(git: &Git, tree: &Tree, blobs: &BlobStore) -> Result<Digest, SubmitError> {
    check_size(git.sizes(tree)?.into_iter())?;
    let mut command = git.command(&["cat-file", "--batch"], &object_list(tree))?;
    command.stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(SubmitError::NoGit)?;
    let contents = child
        .stdout
        .take()
        .ok_or(io::Error::other("git has no output"))?;
    let mut encoder = zstd::Encoder::new(blobs.writer()?, COMPRESSION_LEVEL)?;
    let written = write_archive(tree, BufReader::new(contents), &mut encoder);
    child.wait()?;
    written?;
    Ok(encoder.finish()?.finish()?)
}

/// Copies the file at `path` in a stored snapshot to `to`, and says whether there is one.
pub fn extract(snapshot: &Path, path: &Path, to: &Path) -> io::Result<bool> {
    let unpacked = zstd::Decoder::new(File::open(snapshot)?)?;
    // An uploaded archive may unpack to any size. Headers take room besides the files. Raw
    // entries keep a name of any length out of memory, and so only paths up to 100 bytes are found.
    for entry in Archive::new(unpacked.take(2 * MAX_SOURCE_BYTES))
        .entries()?
        .raw(true)
    {
        let mut entry = entry?;
        if entry.header().entry_type().is_file() && entry.path()? == path {
            return io::copy(&mut entry, &mut File::create(to)?).map(|_| true);
        }
    }
    Ok(false)
}

impl Git {
    /// The size of each file of `tree`.
    pub(super) fn sizes<'t>(&self, tree: &'t Tree) -> Result<Vec<(&'t Path, u64)>, SubmitError> {
        let headers = self.feed(&["cat-file", "--batch-check"], &object_list(tree))?;
        (tree.keys().zip(String::from_utf8_lossy(&headers).lines()))
            .map(|(path, header)| Ok((path.as_path(), size_in(header, path)?)))
            .collect()
    }
}

fn object_list(tree: &Tree) -> Vec<u8> {
    let lines = tree.values().flat_map(|file| [&file.object, "\n"]);
    lines.collect::<String>().into_bytes()
}

fn write_archive(
    tree: &Tree,
    mut contents: impl BufRead,
    to: impl Write,
) -> Result<(), SubmitError> {
    let mut archive = Builder::new(to);
    for (path, file) in tree {
        let mut line = String::new();
        contents.read_line(&mut line)?;
        let size = size_in(&line, path)?;
        let mut content = contents.by_ref().take(size);
        if file.kind == Kind::Symlink {
            let mut target = Vec::new();
            content.read_to_end(&mut target)?;
            let mut header = header(EntryType::Symlink, 0o777, 0);
            archive.append_link(&mut header, path, os::path_from_bytes(&target))?;
        } else {
            let mode = if file.kind == Kind::Executable {
                0o755
            } else {
                0o644
            };
            archive.append_data(&mut header(EntryType::Regular, mode, size), path, content)?;
        }
        // The line break after each file also shows that git did not stop short.
        contents.read_exact(&mut [0])?;
    }
    Ok(archive.finish()?)
}

fn header(kind: EntryType, mode: u32, size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size);
    header.set_mtime(0);
    header.set_uid(0);
    header.set_gid(0);
    header
}

/// The size in a line of the form `<object> blob <size>`.
fn size_in(header: &str, path: &Path) -> Result<u64, SubmitError> {
    let size = header.split_whitespace().nth(2);
    size.and_then(|size| size.parse().ok())
        .ok_or_else(|| SubmitError::Git {
            command: "cat-file".to_owned(),
            message: format!(
                "the repository lacks the content of {}; run `git fsck`, or clone it again",
                path.display()
            ),
        })
}
