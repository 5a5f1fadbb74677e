//! Cutting an engine's output into lines, in fixed memory.

use std::io::{self, Read};

/// What a line holds beyond this many bytes is dropped.
const MAX_LINE_BYTES: usize = 8 * 1024;

/// The capacity of a pipe, so that one read takes in all that an engine has written.
const READ_BYTES: usize = 64 * 1024;

/// Output that has been read: whole lines, then the start of the next one.
#[derive(Debug)]
pub(super) struct LineBuffer {
    bytes: Box<[u8]>,
    whole: usize,
    filled: usize,
}

impl LineBuffer {
    pub fn new() -> Self {
        Self {
            bytes: vec![0; MAX_LINE_BYTES + READ_BYTES].into(),
            whole: 0,
            filled: 0,
        }
    }

    /// The lines that the last read completed.
    pub fn whole_lines(&self) -> &[u8] {
        &self.bytes[..self.whole]
    }

    /// The start of a line whose end has not come yet.
    pub fn unfinished_line(&self) -> &[u8] {
        &self.bytes[self.whole..self.filled]
    }

    /// The last `count` bytes that were read.
    pub fn latest(&self, count: usize) -> &[u8] {
        &self.bytes[self.filled - count..self.filled]
    }

    /// Forgets the whole lines.
    pub fn consume(&mut self) {
        let kept = (self.filled - self.whole).min(MAX_LINE_BYTES);
        self.bytes.copy_within(self.whole..self.whole + kept, 0);
        self.whole = 0;
        self.filled = kept;
    }

    /// Replaces the whole lines by those that one read from `source` completes.
    pub fn read_from(&mut self, source: &mut impl Read) -> io::Result<usize> {
        self.consume();
        let room = &mut self.bytes[self.filled..];
        let count = source.read(room)?;
        if let Some(end) = memchr::memrchr2(b'\n', b'\r', &room[..count]) {
            self.whole = self.filled + end + 1;
        }
        self.filled += count;
        Ok(count)
    }
}

/// The lines of a text that are not blank, trimmed and cut to length. CR or LF ends a line.
#[derive(Clone, Debug)]
pub(super) struct Lines<'a>(pub &'a [u8]);

impl<'a> Iterator for Lines<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let text = self.0.trim_ascii_start();
        let end = memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len());
        self.0 = &text[end..];
        truncate_line(&text[..end])
    }
}

impl<'a> DoubleEndedIterator for Lines<'a> {
    fn next_back(&mut self) -> Option<&'a [u8]> {
        let text = self.0.trim_ascii_end();
        let start = memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1);
        self.0 = &text[..start];
        truncate_line(text[start..].trim_ascii_start())
    }
}

fn truncate_line(line: &[u8]) -> Option<&[u8]> {
    let cut = &line[..line.len().min(MAX_LINE_BYTES)];
    (!cut.is_empty()).then(|| cut.trim_ascii_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_in_pieces(mut text: &[u8], mut size: impl FnMut() -> u64) -> Vec<Vec<u8>> {
        let (mut buffer, mut lines) = (LineBuffer::new(), Vec::new());
        while buffer.read_from(&mut (&mut text).take(size())).unwrap() > 0 {
            lines.extend(Lines(buffer.whole_lines()).map(<[u8]>::to_vec));
        }
        lines
    }

    #[test]
    fn any_line_end_will_do() {
        let lines = read_in_pieces(b"a\r\n\n b c\t\rd\n\runfinished", || 3);
        assert_eq!(lines, [&b"a"[..], b"b c", b"d"]);
    }

    #[test]
    fn the_rest_of_an_overlong_line_is_not_a_line() {
        let text = format!("{} bestmove a1a1\nnext\n", "x".repeat(5 * READ_BYTES));
        for size in [1000, u64::MAX] {
            let lines = read_in_pieces(text.as_bytes(), || size);
            assert_eq!(lines, [&[b'x'; MAX_LINE_BYTES][..], b"next"]);
        }
    }

    #[test]
    fn lines_are_the_same_in_any_pieces_and_from_either_end() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..500 {
            let bytes = (0..rng.usize(..60)).filter_map(|_| rng.choice(*b"ab \t\r\n\xff\0"));
            let text: Vec<u8> = bytes.chain(*b"\n").collect();
            let mut backwards: Vec<_> = Lines(&text).rev().collect();
            backwards.reverse();
            assert_eq!(read_in_pieces(&text, || rng.u64(1..9)), backwards);
        }
    }
}
