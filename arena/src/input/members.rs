//! The files of a tar archive as one text, as `OpenBench` keeps the games of a test.

use std::io::{self, BufReader, Read};

use super::unpack::{as_text, decompress, is_content, peek};

/// Each file is decompressed and decoded, and followed by a line break.
pub(super) struct Members<'a, R: Read> {
    entries: tar::Entries<'a, R>,
    current: Box<dyn Read + 'a>,
}

impl<'a, R: Read> Members<'a, R> {
    pub(super) fn new(entries: tar::Entries<'a, R>) -> Self {
        Self {
            entries,
            current: Box::new(io::empty()),
        }
    }
}

impl<R: Read> Read for Members<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.current.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let Some(entry) = self.entries.next().transpose()? else {
                return Ok(0);
            };
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            if entry.header().entry_type().is_file() && is_content(&name) {
                let text = decompress(BufReader::new(entry))
                    .and_then(|bytes| as_text(peek(bytes)?))
                    .map_err(|error| io::Error::other(format!("{name}: {error}")))?;
                self.current = Box::new(text.chain(&b"\n"[..]));
            }
        }
    }
}
