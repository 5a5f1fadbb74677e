//! How much text a file may yield.

use std::fs::File;
use std::io::Seek;

use super::error::{InputError, MAX_EXPANSION};

/// The size up to which any expansion is harmless.
const HARMLESS_BYTES: u64 = 16 << 20;

pub(super) struct Budget {
    /// Shares its position with the file being read, so that a decompression bomb is known by its
    /// first part.
    file: File,
    max_bytes: u64,
    earned: u64,
    spent: u64,
}

impl Budget {
    pub(super) fn new(file: &File, max_bytes: u64) -> Result<Self, InputError> {
        if file.metadata()?.len() > max_bytes {
            return Err(InputError::TooLarge(max_bytes));
        }
        Ok(Self {
            file: file.try_clone()?,
            max_bytes,
            earned: HARMLESS_BYTES,
            spent: 0,
        })
    }

    pub(super) fn spend(&mut self, bytes: usize) -> Result<(), InputError> {
        self.spent += bytes as u64;
        if self.spent > self.earned {
            // A pipe has no position, and so only the limit on size.
            let bytes_read = self.file.stream_position().unwrap_or(u64::MAX);
            self.earned = bytes_read.saturating_mul(MAX_EXPANSION);
        }
        if self.spent > self.max_bytes {
            Err(InputError::TooLarge(self.max_bytes))
        } else if self.spent > self.earned {
            Err(InputError::Expansion)
        } else {
            Ok(())
        }
    }
}
