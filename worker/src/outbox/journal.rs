//! The outbox's file: records one after another, each with its length and checksum.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;

use elomill_proto::v1::PlayedPair;
use prost::Message;

/// An append-only file of pairs. It is not synced, since a pair that a power cut takes is only
/// played again.
pub struct Journal {
    path: PathBuf,
    /// `None` while the file cannot be added to, and must be written anew.
    file: Option<File>,
    bytes: usize,
}

impl Journal {
    /// Reads the pairs that are whole. Nothing can be appended before a [`Self::rewrite`].
    pub fn open(path: PathBuf) -> io::Result<(Self, Vec<PlayedPair>)> {
        let content = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            content => content?,
        };
        let mut rest = content.as_slice();
        let pairs = std::iter::from_fn(|| take_record(&mut rest)).collect();
        let (file, bytes) = (None, content.len());
        Ok((Self { path, file, bytes }, pairs))
    }

    /// Whether the file holds all that it was given.
    pub fn is_sound(&self) -> bool {
        self.file.is_some()
    }

    /// The file's size.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Adds a pair, unless the file must be rewritten first, as it must after a failure.
    pub fn append(&mut self, pair: &PlayedPair) -> io::Result<()> {
        if let Some(mut file) = self.file.take() {
            let record = record(pair)?;
            file.write_all(&record)?;
            self.bytes += record.len();
            self.file = Some(file);
        }
        Ok(())
    }

    /// Empties the file. It needs no free space for that.
    pub fn clear(&mut self) -> io::Result<()> {
        let mut file = self.file.take().map_or_else(|| self.open_to_append(), Ok)?;
        file.set_len(0)?;
        file.rewind()?;
        (self.file, self.bytes) = (Some(file), 0);
        Ok(())
    }

    /// Replaces the file's content with `pairs`, all at once or not at all.
    pub fn rewrite<'a>(&mut self, pairs: impl Iterator<Item = &'a PlayedPair>) -> io::Result<()> {
        let content = pairs.map(record).collect::<io::Result<Vec<_>>>()?.concat();
        if content.is_empty() {
            return self.clear();
        }
        let draft = self.path.with_extension("new");
        fs::write(&draft, &content)?;
        // Windows does not replace a file that is open.
        self.file = None;
        fs::rename(&draft, &self.path)?;
        self.bytes = content.len();
        self.file = Some(self.open_to_append()?);
        Ok(())
    }

    /// Deletes the file.
    pub fn remove(&mut self) -> io::Result<()> {
        self.file = None;
        fs::remove_file(&self.path)
    }

    /// Not in append mode, in which Windows does not let a file be emptied.
    fn open_to_append(&self) -> io::Result<File> {
        let mut options = File::options();
        let mut file = options.write(true).create(true).open(&self.path)?;
        file.seek(SeekFrom::End(0)).map(|_| file)
    }
}

fn record(pair: &PlayedPair) -> io::Result<Vec<u8>> {
    let body = pair.to_bytes();
    let length = u32::try_from(body.len()).map_err(io::Error::other)?;
    let checksum = crc32fast::hash(&body);
    Ok([&length.to_le_bytes()[..], &checksum.to_le_bytes(), &body].concat())
}

fn take_record(content: &mut &[u8]) -> Option<PlayedPair> {
    let (length, rest) = content.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*length).try_into().ok()?)?;
    // A crash can leave zeros, which would pass for an empty record.
    if body.is_empty() || crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
        return None;
    }
    *content = rest;
    PlayedPair::decode(body).ok()
}
