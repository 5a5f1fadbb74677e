//! UTF-16 as a stream of UTF-8.

use std::io::{self, Cursor, Read};

use crate::text::ByteOrder;

const CHUNK_BYTES: u64 = 16 << 10;

pub(super) struct Utf16Reader<R> {
    source: R,
    order: ByteOrder,
    decoded: Cursor<String>,
}

impl<R: Read> Utf16Reader<R> {
    pub(super) fn new(source: R, order: ByteOrder) -> Self {
        Self {
            source,
            order,
            decoded: Cursor::default(),
        }
    }

    fn decode_chunk(&mut self) -> io::Result<String> {
        let mut chunk = Vec::new();
        (self.source.by_ref().take(CHUNK_BYTES)).read_to_end(&mut chunk)?;
        let last_unit = chunk.last_chunk().map(|&bytes| self.order.unit(bytes));
        // The first half of a surrogate pair needs its second.
        if matches!(last_unit, Some(0xD800..0xDC00)) {
            self.source.by_ref().take(2).read_to_end(&mut chunk)?;
        }
        Ok(self.order.decode(&chunk))
    }
}

impl<R: Read> Read for Utf16Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded.position() == self.decoded.get_ref().len() as u64 {
            self.decoded = Cursor::new(self.decode_chunk()?);
        }
        self.decoded.read(buffer)
    }
}
