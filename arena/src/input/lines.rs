//! Numbered lines of bounded length.

use std::borrow::Cow;
use std::io::BufRead;

use super::error::{InputError, MAX_LINE_BYTES};
use super::size_limit::SizeLimit;
use crate::text::decode;

const BYTE_ORDER_MARK: char = '\u{FEFF}';
/// What old Windows tools put at the end of a file.
const END_OF_FILE_MARK: char = '\u{1A}';

/// The lines of a text, which may end in LF, CRLF or CR.
pub(crate) struct Lines<'a> {
    source: Box<dyn BufRead + 'a>,
    size_limit: SizeLimit,
    number: u64,
    after_carriage_return: bool,
    buffer: Vec<u8>,
}

pub(crate) struct Line<'a> {
    /// Counted from 1.
    pub(crate) number: u64,
    pub(super) text: Cow<'a, str>,
}

impl Line<'_> {
    /// The line without white space around it. Byte order marks and end-of-file marks go too,
    /// because files that were concatenated have them in the middle.
    pub(crate) fn text(&self) -> &str {
        self.text.trim_matches(|c: char| {
            c.is_whitespace() || c == BYTE_ORDER_MARK || c == END_OF_FILE_MARK
        })
    }
}

impl<'a> Lines<'a> {
    pub(super) fn new(source: Box<dyn BufRead + 'a>, size_limit: SizeLimit) -> Self {
        Self {
            source,
            size_limit,
            number: 0,
            after_carriage_return: false,
            buffer: Vec::new(),
        }
    }

    pub(crate) fn next_line(&mut self) -> Result<Option<Line<'_>>, InputError> {
        if self.after_carriage_return && self.source.fill_buf()?.starts_with(b"\n") {
            self.source.consume(1);
        }
        self.number += 1;
        if !self.fill()? {
            return Ok(None);
        }
        self.size_limit.add(self.buffer.len())?;
        Ok(Some(Line {
            number: self.number,
            text: decode(&self.buffer),
        }))
    }

    /// Reads up to and including the next line break. False at the end of the text.
    fn fill(&mut self) -> Result<bool, InputError> {
        self.buffer.clear();
        loop {
            let available = self.source.fill_buf()?;
            let line_break = memchr::memchr2(b'\n', b'\r', available);
            let taken = line_break.map_or(available.len(), |at| at + 1);
            self.buffer.extend_from_slice(&available[..taken]);
            self.source.consume(taken);
            if self.buffer.len() > MAX_LINE_BYTES {
                return Err(InputError::LongLine(self.number));
            }
            if line_break.is_some() || taken == 0 {
                self.after_carriage_return = self.buffer.ends_with(b"\r");
                return Ok(!self.buffer.is_empty());
            }
        }
    }
}
