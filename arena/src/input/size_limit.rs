//! Limits the size of a file's text, to stop decompression bombs.

use std::fs::File;
use std::io::Seek;

use super::error::{InputError, MAX_EXPANSION};

/// Up to this size, the ratio of text to compressed bytes is not checked.
const HARMLESS_BYTES: u64 = 16 << 20;

pub(super) struct SizeLimit {
    /// A clone of the file being read, which shares its offset. The ratio is checked against the
    /// bytes read so far, so a bomb is stopped early.
    file: File,
    max_bytes: u64,
    allowed: u64,
    total: u64,
}

impl SizeLimit {
    pub(super) fn new(file: &File, max_bytes: u64) -> Result<Self, InputError> {
        if file.metadata()?.len() > max_bytes {
            return Err(InputError::TooLarge(max_bytes));
        }
        Ok(Self {
            file: file.try_clone()?,
            max_bytes,
            allowed: HARMLESS_BYTES,
            total: 0,
        })
    }

    pub(super) fn add(&mut self, bytes: usize) -> Result<(), InputError> {
        self.total += bytes as u64;
        if self.total > self.allowed {
            // A pipe has no position, and so only the limit on size.
            let bytes_read = self.file.stream_position().unwrap_or(u64::MAX);
            self.allowed = bytes_read.saturating_mul(MAX_EXPANSION);
        }
        if self.total > self.max_bytes {
            Err(InputError::TooLarge(self.max_bytes))
        } else if self.total > self.allowed {
            Err(InputError::Expansion)
        } else {
            Ok(())
        }
    }
}
